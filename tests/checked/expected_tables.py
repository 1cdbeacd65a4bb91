"""What the table on a checked judge should hold, and an audit that prints it."""

import reportgen
from tests.checked.planted_faults import marks
from tests.tables.expected import rows_of


def a_lenient_judge():
    judge, people = marks()
    return reportgen.audit(item_score=judge, checked=people, resamples=100)


AUDITS = [a_lenient_judge]


@rows_of("checked", "judges")
def judges(result):
    return [[j.model, j.checked, j.uncorrected, j.people_alone, j.corrected, j.bias] for j in result.judges]
