"""What the table of rating grades should hold, and an audit that prints it."""

import numpy as np

import reportgen
from benchmarks.grades import loans
from tests.tables.expected import rows_of


def graded_loans():
    book = loans(np.random.default_rng(2), 1500)
    return reportgen.audit(book, "bad", score="pd", grade="grade", resamples=100, quiet=True)


AUDITS = [graded_loans]


@rows_of("grades", "grades")
def grades(result):
    lines = {grade.grade: grade for grade in result.grades} | {"Total": result.grading.total}
    return [
        [name, line.n, line.share, line.events, line.predicted, line.rate, ..., line.p_value]
        for name, line in lines.items()
    ]
