"""Records of a run beside earlier ones: what is kept for that, and what has changed."""

from typing import Literal

from reportgen.result.base import Interval, Outcome, Range, Record
from reportgen.wording import _, quoted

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


class Relation(Record):
    """How the truth went with the predictions, in groups of labelled rows."""

    levels: list[float] = []
    """Each group's mean output; log odds for a probability. For several classes, the cuts of the top one."""
    rows: list[float]
    """Independent ones."""
    outcomes: list[list[float]]
    """For each group the share of each class; for numbers the mean, absolute and squared error."""
    is_probability: bool = False


class Sketch(Record):
    """A few resamples of each metric, by which two runs on the same cases are paired."""

    cases: str
    """A hash of the truth in a fixed order, and of how it was resampled."""
    steps: dict[str, float]
    resamples: dict[str, list[int]]
    """Their distances from the estimate, in steps."""


class Profile(Record):
    output: Distribution | None = None
    watched: list[Distribution] = []
    relation: Relation | None = None
    sketch: Sketch | None = None
    signature: list[int] = []
    """Sums of signs that the cases' ids give. Two runs' sums agree as far as their cases do."""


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


class Expected(Interval):
    """What the fixed point implies for these predictions, had only the population changed. An estimate."""

    metric: str


class Pending(Record):
    """Rows that have a prediction and no truth yet."""

    rows: int
    share: float
    contrasts: list[Drift] = []
    """The labelled rows, as `before`, against the others."""


class Change(Interval):
    """This run's metric less the earlier one. The interval is adjusted for `family` metrics."""

    metric: str
    before: float
    now: float
    outcome: Outcome | None
    family: int = 1
    unadjusted: Range | None = None
    """The interval for this metric alone, on which a requirement is judged."""
    population: float | None = None
    """The part that the change in the predictions themselves explains."""
    model: Interval | None = None
    """The rest, on which a drop is judged. None where this metric's change cannot be split."""


class SinceLastRun(Record):
    """Also of the comparison with the fixed point."""

    previous_created: str
    """When the run that is compared with was made."""
    name: str | None = None
    """Its period, or the reference's source."""
    runs: int = 1
    is_reference: bool = False
    """It was given with --reference."""
    is_training: bool = False
    """The model was trained on the reference's rows."""
    incomparable: str | None = None
    """Why the two runs' metrics were not compared."""
    same_data: bool = False
    """The input is the same as in the latest stored run."""
    repeats_older: str | None = None
    """The period or date of a run before that one, which had this input and these figures."""
    repeated: bool = False
    """So are the figures. The comparison is then with the run before the repeats, if there is one."""
    had_dropped: bool = False
    """That run had the finding `performance-drop`."""
    is_paired: bool = False
    """Both scored the same cases."""
    damaged: list[str] = []
    """Later runs that could not be opened."""
    model_before: str | None = None
    """If it was another model or version."""
    notes: list[str] = []
    """Sentences that the reader needs beside the changes: another model, a damaged run passed over."""
    changes: list[Change] = []
    new_findings: list[str] = []
    gone_findings: list[str] = []
    prevalence_shift: Interval | None = None
    score_shift: float | None = None
    """The largest gap between the two runs' distribution functions of the score."""
    score_shift_floor: float | None = None
    """The gap that chance alone stays under."""
