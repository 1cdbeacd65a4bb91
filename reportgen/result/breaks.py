"""Records of watched columns that have changed as a data feed breaks, and not as a population does."""

from typing import Literal

from reportgen.result.base import Code, Part, Record
from reportgen.result.digits import percent
from reportgen.result.scores import Slice
from reportgen.wording import _, quoted

BROKEN_INPUT = Code("broken-input")

_PRINTS_AS_ALL = 0.995

BreakKind = Literal["empty", "constant", "piled", "rescaled", "renamed"]


class ColumnSummary(Record):
    """The few figures of a watched column by which a later run can tell that it broke.

    They count rows whatever their weights, are rounded, and tell of no fewer than ten rows. So a share with
    one to nine rows on one side is given as none or all.
    """

    column: str
    slice: Slice | None = None
    """If set, the figures are of these rows alone."""
    rows: int
    gaps: float = 0
    """This share of the rows has no value."""
    gaps_within: tuple[float, float] | None = None
    """If the rows are so few that `gaps` may be far from the true share, that share lies between these."""
    commonest: dict[str, float] = {}
    """These are the commonest values, each with its share of the rows that have a value."""
    commonest_at_least: float | None = None
    """If the rows are so few that a share of 1 in `commonest` may be far too large, it is at least this."""
    others_at_most: float = 0
    """No other value has a larger share than this."""
    quartiles: list[float] = []
    """These are the quartiles of the sizes of the numbers other than zero."""
    negative: float = 0
    """This share of the numbers other than zero is negative."""
    is_category: bool = False
    span: float | None = None
    """With --time, so much of it lies between the first row and the last."""
    spells: dict[str, float] = {}
    """Each of these values filled the column for so long at a stretch, after which others came again."""


class Break(Record):
    """A watched column that seems broken, overall or within one slice."""

    column: str
    kind: BreakKind
    slice: Slice | None = None
    value: str | None = None
    """The rows are now piled on this value, or it is the new name of a category."""
    old_value: str | None = None
    """This is the category that has gone."""
    before: float
    """This is the earlier share of gaps or of the value. For a rescaled column it is the median size."""
    now: float
    now_is_least: bool = False
    """Under ten rows lie on the other side, so `now` is the least that the share can be."""
    share: float
    """About this share of all the rows is affected."""
    against: str
    """This is the earlier run's period, source or date."""
    is_new: bool = True
    """The last run did not find this column broken."""
    may_be_population: bool = False
    """The column's one value was a common category before, so the cases may really all be of that kind."""
    may_be_intended: bool = False
    """New units or names have come with a new version, whose later runs are therefore held to them."""
    is_waived: bool = False
    """The user has waived `broken-input`, so the change counts as one of the population."""


class BreaksPart(Part):
    """The result's fields on broken inputs."""

    breaks: list[Break] = []
    """New ones come first, and among them those that affect most rows."""
    columns_checked: list[str] = []
    """These watched columns had earlier values, and so could be checked for a break."""
    column_summaries: list[ColumnSummary] = []


def named(found: Break) -> str:
    """Returns a sentence that says which input seems broken, and where."""
    if found.slice is None:
        return _("The input {column} seems broken.", column=quoted(found.column))
    return _(
        "The input {column} seems broken where {by} is {value}.",
        column=quoted(found.column),
        by=quoted(found.slice.column),
        value=quoted(found.slice.value),
    )


def amounts(found: Break) -> tuple[str, str]:
    """Returns a break's figures before and now, as text."""
    before, now = _amount(found, found.before), _amount(found, found.now)
    return before, _("at least {share}", share=now) if found.now_is_least else now


def _amount(found: Break, figure: float) -> str:
    """Returns one figure as text. A few rows may count as none, so it never says "all" or "0%"."""
    if found.kind == "rescaled":
        return f"{figure:,.12g}" if figure < 1 else f"{float(f'{figure:.2g}'):,.12g}"
    if figure >= _PRINTS_AS_ALL:
        return _("nearly all")
    return percent(max(round(figure, 2), 0.01))
