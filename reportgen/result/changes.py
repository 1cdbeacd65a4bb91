"""Records of how the scores have changed since earlier runs, and of what a run keeps for later ones."""

from collections.abc import Iterable

from reportgen.result.base import Code, Interval, Outcome, Part, Range, Record
from reportgen.result.digits import decimals_for
from reportgen.result.drift import Distribution
from reportgen.result.verdicts import Finding
from reportgen.wording import _

STALE_DATA = Code("stale-data")
PERFORMANCE_DROP = Code("performance-drop")


class Relation(Record):
    """How the truth went with the predictions, in groups of labelled rows."""

    levels: list[float] = []
    """These are the groups' mean outputs, as log odds for a probability. For several classes they are the
    cuts of the highest probability."""
    rows: list[float]
    """Each group is worth this many independent rows."""
    outcomes: list[list[float]]
    """Each group has the share of each class, or for numbers the mean, absolute and squared error."""
    is_probability: bool = False
    correlation: float | None = None
    """With clusters, the outcomes of two rows in one correlate this much, given their predictions."""
    of_classes: list["Relation"] = []
    """For the scores of several classes, this is the relation of each class against the rest."""
    own_scores: dict[str, float] = {}
    """`of_classes` implies these scores for the run's own rows. Their gap to the real ones is its bias."""


class Stratum(Record):
    """The labelled rows in some bins of a watched column."""

    bins: list[int]
    """These are places among the column's bins, of which the last two are for other values and for gaps."""
    share: float
    surprises: list[float]
    """Its outcomes differ from those of like predictions by these means, in standard deviations."""
    relation: Relation
    centre: float | None = None
    """For predicted numbers, this is the column's mean in the stratum, if that is one range of a number."""


class Strata(Record):
    """How the truth went with the predictions within each part of one watched column."""

    column: str
    edges: list[float] | None = None
    """For numbers, these replace the edges of the column's distribution. They cut its tails finer."""
    strata: list[Stratum]


class Sketch(Record):
    """A few resamples of each metric, by which two runs on the same cases are paired."""

    cases: str
    """This is a hash of the truth in a fixed order, and of how it was resampled."""
    steps: dict[str, float]
    """Each metric's resamples are rounded to multiples of its step."""
    resamples: dict[str, list[int]]
    """These are the resamples' distances from the estimate, in steps."""


class Profile(Record):
    """What a run keeps of its rows, so that later runs can be compared with it. It holds no single row."""

    output: Distribution | None = None
    """This is the distribution of the reviewed model's output, or of its first training run's."""
    other_runs: list[Distribution] = []
    """These are the distributions of its other training runs' outputs. Each `column` is the run's name."""
    watched: list[Distribution] = []
    """These are the distributions of the columns of --watch."""
    relation: Relation | None = None
    strata: list[Strata] = []
    """These are kept for the few watched columns on which the outcomes depend most."""
    sketch: Sketch | None = None
    signature: list[int] = []
    """These are sums of signs that the cases' ids give. Two runs' sums agree as far as their cases do."""


class Expected(Interval):
    """An estimate of the score that these predictions would have, had only the population changed.

    It rests on the fixed point, which is the reference or else the first runs of the history.
    """

    metric: str
    allows_for: str | None = None
    """The earlier rows were reweighted to today's values of this watched column."""


class Change(Interval):
    """This run's metric less the earlier one. The interval is adjusted for `family` metrics."""

    metric: str
    before: float
    now: float
    outcome: Outcome | None
    """It says whether the interval shows a clear difference, and is None where that cannot be judged."""
    family: int = 1
    unadjusted: Range | None = None
    """These ends are for this metric alone. A requirement is judged on them."""
    population: float | None = None
    """The change in the cases explains this part."""
    model: Interval | None = None
    """This is the rest, on which a drop is judged. It is None where this metric's change cannot be split."""
    is_unsplit: bool = False
    """The earlier run says what today's outputs imply, but not for this metric, so `model` is the whole."""


class SinceLastRun(Record):
    """This run beside an earlier one: the last run, the first runs of the history, or a reference."""

    previous_created: str
    """The earlier run was made at this time."""
    name: str | None = None
    """This is the earlier run's period, or the reference's source."""
    runs: int = 1
    """This many earlier runs are pooled."""
    is_reference: bool = False
    """The earlier side was given with --reference."""
    is_training: bool = False
    """The model was trained on the reference's rows."""
    incomparable: str | None = None
    """If set, this says why the two runs' metrics were not compared."""
    same_data: bool = False
    """The input is the same as in the latest stored run."""
    repeats_older: str | None = None
    """If set, this is the period or date of an older run that had this input and these figures."""
    repeated: bool = False
    """The input and the figures are both the same as in the latest stored run. The comparison is then with
    the run before the repeats, if there is one."""
    had_dropped: bool = False
    """The earlier run had the warning `performance-drop`."""
    is_paired: bool = False
    """Both runs scored the same cases."""
    damaged: list[str] = []
    """These runs came after the one that is compared with, and could not be opened."""
    model_before: str | None = None
    """If the earlier run was of another model or version, this names it."""
    notes: list[str] = []
    """The reader needs these sentences beside the changes, as on a damaged run that was passed over."""
    changes: list[Change] = []
    allows_for: str | None = None
    """The population's part of each change also allows for the shift in this watched column."""
    shifted: str | None = None
    """This watched column has clearly shifted, whether or not any change could allow for it."""
    dropped: list[str] = []
    """If this is the comparison that `performance-drop` warns of, these metrics have dropped."""
    new_findings: list[Code] = []
    """This run has findings with these codes, and the earlier one had not."""
    gone_findings: list[Code] = []
    """The earlier run had findings with these codes, and this one has not."""
    prevalence_shift: Interval | None = None
    """This is the share of the positive class now, less that before."""
    score_shift: float | None = None
    """This is the largest gap between the two runs' distribution functions of the score."""
    score_shift_floor: float | None = None
    """Chance alone keeps that gap under this."""


class DropCriteria(Record):
    """Which falls count as a drop, by the audit's requirements. Any other fall is only noted."""

    metrics: list[str] = []
    """These count beside the headline, since requirements name them."""
    beyond: float | None = None
    """If set, only a fall of the headline by more than this counts."""


class ChangesPart(Part):
    """The result's fields on changes since earlier runs."""

    drop_criteria: DropCriteria | None = None
    """Before the sixth format there were none, and a fall in any metric counted."""
    since_last_run: SinceLastRun | None = None
    since_reference: SinceLastRun | None = None
    """This compares with --reference, or else with the first runs of the history where they are more than the
    last."""
    later_periods: int = 0
    """If the history has no run before this one's period: how many periods it has after it."""
    expected: list[Expected] = []
    profile: Profile | None = None


def has_drop(findings: Iterable[Finding]) -> bool:
    """Returns whether the findings warn of a drop. A note is about a fall that does not count as one."""
    return any(finding.code == PERFORMANCE_DROP and finding.severity != "note" for finding in findings)


def earlier_run(since: SinceLastRun) -> str:
    """Returns what a sentence calls the earlier side of a comparison, such as 'the run of 2027-03'."""
    if since.is_reference:
        return _("the reference, {name}", name=since.name)
    when = since.name or since.previous_created[:10]
    if since.runs > 1:
        return _("the first {runs} runs, from {when}", runs=since.runs, when=when)
    return _("the run of {when}", when=when)


def change_decimals(change: Change, score: Interval | None) -> int:
    """Returns the decimal places for a change and for its two scores, of which `score` is the later.

    A paired change may have no width, which must not round the scores themselves.
    """
    return max(decimals_for(change), decimals_for(score) if score else 0)
