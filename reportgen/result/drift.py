"""Records of how the cases have shifted since earlier runs, and of those that still lack an outcome."""

from typing import Literal

from reportgen.result.base import Code, Part, Record
from reportgen.wording import _, quoted, sentences

POPULATION_SHIFT = Code("population-shift")
PENDING_LABELS = Code("pending-labels")

PENDING_WORTH_NOTING = 0.05
"""From this share of the rows, those that lack an outcome are compared with the others."""

PSI_THAT_MATTERS = 0.1
"""A column has moved from this PSI above its noise."""

DRIFT_ERROR_RATE = 0.01
"""The chance that any of a run's columns is taken to have moved when none has."""


class Distribution(Record):
    """A column in bins of ten rows or more: ranges between `edges`, or else `labels`."""

    column: str
    edges: list[float] | None = None
    labels: list[str] = []
    shares: list[float | None]
    """These are the shares of each bin, then of other labels, and then of gaps. None stands for one to nine
    rows, and the other shares are then of the remaining rows."""
    rows: float
    """The column is worth this many independent rows."""
    count: int | None = None
    """It has this many rows, independent or not."""
    usual: float | str | None = None
    """`rest` leaves out this value, and the gaps."""
    rest: "Distribution | None" = None
    """Where gaps and one value fill most of the column, this is the distribution of its other values
    alone."""

    @property
    def can_show_change(self) -> bool:
        """Returns False if the rows were too few for any bin, so that every later column would look alike."""
        return bool(self.edges or self.labels or (self.shares[-1] or 0) > 0.5)  # the last is that of gaps


class Drift(Record):
    """The population stability index (PSI) of a column, against the reference or the history's first runs."""

    column: str
    is_output: bool = False
    """The column is the reviewed model's output."""
    run: str | None = None
    """Of a group of training runs, the output of this one has moved furthest, and the figures are its own."""
    psi: float
    low: float
    high: float
    noise: float
    """Chance alone gives this PSI on average."""
    p_value: float
    bins: list[str]
    before: list[float | None]
    """These are the bins' earlier shares, written as in `now`."""
    now: list[float | None]
    """These are the bins' shares now. None stands for one to nine rows. If such bins hold under ten rows in
    all, the other shares are of the remaining rows, so that they do not give these away."""
    new_labels: list[str] = []
    """These values did not occur before."""
    apart_from: str | None = None
    """If set, all figures are of the rows that have a value other than this one, or any value if it is ""."""
    newly_holds: Literal["numbers", "labels"] | None = None
    """If the column was empty before, it now holds this."""
    against: str | None = None
    """This is the earlier run's period, source or date."""
    last_psi: float | None = None
    """The last run found this PSI above its noise, if it compared the column."""
    added_loss: float | None = None
    """The shift accounts for this share of the model's mean loss. Without outcomes, that is the loss which
    its probabilities lead one to expect."""

    @property
    def part(self) -> str | None:
        """Returns the words for the run and the rows that the figures are of, or None if they are of all."""
        run = None if self.run is None else _("in the run {run}", run=quoted(self.run))
        if self.apart_from is None:
            return run
        if self.apart_from:
            return sentences(run, _("where not {usual}", usual=quoted(self.apart_from)))
        return sentences(run, _("where not empty"))


class Uncompared(Record):
    """A watched column, or the model's output, whose drift could not be measured."""

    column: str
    is_output: bool = False
    reason: str
    """This is a whole sentence that names the column."""


class Pending(Record):
    """Rows that have a prediction and no truth yet."""

    rows: int
    share: float
    contrasts: list[Drift] = []
    """These compare the labelled rows, as `before`, with the others, as `now`."""


class DriftPart(Part):
    """The result's fields on shifts in the cases."""

    drift: list[Drift] = []
    """The largest shift comes first."""
    uncompared: list[Uncompared] = []
    pending: Pending | None = None
