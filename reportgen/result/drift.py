"""Records of how the cases have shifted since earlier runs, and of those that still lack an outcome."""

from typing import Literal

from reportgen.result.base import Code, Part, Record
from reportgen.wording import _, quoted

POPULATION_SHIFT = Code("population-shift")
PENDING_LABELS = Code("pending-labels")

PENDING_WORTH_NOTING = 0.05

DRIFT_ERROR_RATE = 0.01
"""The chance that any of a run's columns is taken to have moved when none has."""


class Distribution(Record):
    """A column in bins of ten rows or more: ranges between `edges`, or else `labels`."""

    column: str
    edges: list[float] | None = None
    labels: list[str] = []
    shares: list[float | None]
    """Of each bin; then of other labels, and of gaps. None stands for one to nine rows, and the other shares
    are then of the remaining rows."""
    rows: float
    """Independent ones."""
    count: int | None = None
    """All rows, independent or not."""
    usual: float | str | None = None
    """The value that `rest` leaves out, beside the gaps."""
    rest: "Distribution | None" = None
    """Where gaps and one value fill most of the column, the distribution of its other values alone."""

    @property
    def can_show_change(self) -> bool:
        """False if the rows were too few for any bin, so that every later column would look the same."""
        return bool(self.edges or self.labels or (self.shares[-1] or 0) > 0.5)


class Drift(Record):
    """The population stability index of a column, against the fixed point."""

    column: str
    is_output: bool = False
    psi: float
    low: float
    high: float
    noise: float
    """What chance alone gives on average."""
    p_value: float
    bins: list[str]
    before: list[float | None]
    now: list[float | None]
    """Each bin's share. None stands for one to nine rows. If such bins hold under ten rows in all, the other
    shares are of the remaining rows, so that they do not give these away."""
    new_labels: list[str] = []
    apart_from: str | None = None
    """If set, all figures are of the rows that have a value other than this one, or any value if it is ""."""
    newly_holds: Literal["numbers", "labels"] | None = None
    """What a column that was empty holds now."""
    against: str | None = None
    """The earlier run's period, source or date."""

    @property
    def part(self) -> str | None:
        """The words for the rows that the figures are of, unless they are of all."""
        if self.apart_from is None:
            return None
        return (
            _("where not {usual}", usual=quoted(self.apart_from)) if self.apart_from else _("where not empty")
        )


class Uncompared(Record):
    """A watched column, or the model's output, whose drift could not be measured."""

    column: str
    is_output: bool = False
    reason: str
    """A whole sentence that names the column."""


class Pending(Record):
    """Rows that have a prediction and no truth yet."""

    rows: int
    share: float
    contrasts: list[Drift] = []
    """The labelled rows, as `before`, against the others."""


class DriftPart(Part):
    drift: list[Drift] = []
    """The largest first."""
    uncompared: list[Uncompared] = []
    pending: Pending | None = None
