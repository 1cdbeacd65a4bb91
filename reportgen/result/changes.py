"""Records of how the scores have changed since earlier runs, and of what a run keeps for later ones."""

from reportgen.result.base import Code, Interval, Outcome, Part, Range, Record
from reportgen.result.drift import Distribution

STALE_DATA = Code("stale-data")
PERFORMANCE_DROP = Code("performance-drop")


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


class Expected(Interval):
    """What the fixed point implies for these predictions, had only the population changed. An estimate."""

    metric: str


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


class ChangesPart(Part):
    since_last_run: SinceLastRun | None = None
    since_reference: SinceLastRun | None = None
    """Against --reference, or else the first runs of the history where they are more than the last."""
    later_periods: int = 0
    """If the history has no run before this one's period: how many periods it has after it."""
    expected: list[Expected] = []
    profile: Profile | None = None
