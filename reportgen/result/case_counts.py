"""Records of who was audited: the table of cases that opens a paper."""

from reportgen.result.base import Part, Record


class CaseCount(Record):
    """The scored rows with one value of a --by column."""

    column: str
    value: str
    """Each column ends with its gaps, as "(missing)", even if it has none."""
    n: int
    events: int | None = None
    """This many of them were seen to have the event. It is None for under ten rows."""
    censored: int | None = None
    """This many of them left before the horizon. It is None for under ten rows, and without follow-up."""


class CaseCountsPart(Part):
    """The result's fields on the cases."""

    case_counts: list[CaseCount] = []
