"""Shows the table of cases by the --by columns, with their gaps, as a paper's first table does."""

from reportgen.render.display import Display, Section
from reportgen.render.table import records_table
from reportgen.result.audit import Result
from reportgen.result.case_counts import CaseCount
from reportgen.result.scores import MISSING
from reportgen.wording import N_, _, listed, quoted, sentences


def conclusion(result: Result) -> str | None:
    """Returns what the table counts, and which columns have gaps."""
    if not result.case_counts:
        return None
    with_gaps = [quoted(count.column) for count in result.case_counts if count.value == MISSING and count.n]
    return sentences(
        _("These are the scored {cases}, counted without weights."),
        _("Values are missing in {columns}.", columns=listed(with_gaps, 8))
        if with_gaps
        else _("No value is missing in these columns."),
    )


def listed_counts(result: Result) -> list[CaseCount]:
    """Returns the counts to print, which leave out the gaps of a column that has none."""
    return [count for count in result.case_counts if count.n]


DISPLAY = Display(
    appendix=Section("case_counts", N_("Sample composition"), conclusion),
    tables=[records_table("case_counts", CaseCount, lambda result: result.case_counts)],
)
