"""Records of what a model relies on: the importance of its inputs, their effects, and their direction."""

from typing import Literal

from reportgen.result.base import SMALLEST_GROUP, Code, Interval, Part, Record
from reportgen.result.scores import MetricInfo
from reportgen.wording import _, listed, quoted

WRONG_DIRECTION = Code("wrong-direction")

Direction = Literal["up", "down"]
Output = Literal["number", "probability", "score", "label"]
"""What an effect is measured in: a predicted number, a probability, a ranking score, or a label's share."""

MOST_LEADERS = 3


class Importance(Interval):
    """How much worse a model scores when an input is shuffled among the rows. Above zero is worse."""

    model: str
    features: list[str]
    """These are the user's own columns. Several are near copies, which were shuffled together."""
    metric: str
    matters: bool = False
    """The loss is clearly above zero, even after allowing for the number of inputs."""
    leads_in: float | None = None
    """For a recipe, it was among the leading inputs in this share of the refits."""

    @property
    def is_spare(self) -> bool:
        """Returns whether the interval leaves open that the model loses nothing without it."""
        return self.low is not None and self.low <= 0

    @property
    def name(self) -> str:
        """Returns the input's name for a sentence, with its near copies."""
        first, *copies = map(quoted, self.features)
        return _("{input} (with {copies})", input=first, copies=listed(copies, 2)) if copies else first


class ProtectedReliance(Record):
    """Whether a model is given a protected column. If so, its importance is among the others."""

    column: str
    is_read: bool | None
    """This is None if the model's inputs have no names to tell by."""
    stand_ins: list[str] = []
    """If it is not known to be read, each of these inputs alone all but names a row's group."""


class Reliance(Record):
    """How one model's importances were measured, and what was left out."""

    model: str
    inputs: int
    """The model reads this many columns."""
    metric: MetricInfo | None = None
    """This is the headline, unless that has no better side or the model cannot give it."""
    score: float | None = None
    """The model has this score on the same rows with nothing shuffled."""
    rows: int = 0
    shuffles: int = 0
    """Each input was shuffled this many times."""
    prediction_limit: int | None = None
    """The model was slow, so the work was planned for this many predictions. A verification does the same."""
    spare_together: Interval | None = None
    """This is the loss when all the inputs without a proven loss of their own are shuffled at once."""
    refits: int = 0
    """The shares in `leads_in` are of this many refits."""
    leaders: int = 0
    """This many inputs count as leading in each refit."""
    protected: list[ProtectedReliance] = []
    is_complete: bool = False
    """Every input was measured, or else was found to move the predictions less than those that were."""
    left_out: list[str] = []
    """These sentences say what was not measured, and why."""


class EffectCurve(Record):
    """One model's accumulated local effect (ALE) at each point of an input, about its mean prediction."""

    model: str
    values: list[float]


class Effect(Record):
    """How the prediction moves with one input while the others stay as they are."""

    feature: str
    output: Output
    label: str | None = None
    """With three or more classes, the curves are about this one, which the input moves most."""
    points: list[float] = []
    """A number has its effect at these values. They are rounded, or else shared by ten rows or more."""
    categories: list[str] = []
    """Any other input has its effect at these values."""
    is_binned: bool = False
    """`counts` are of the rows between each two points, and not of those at each point."""
    counts: list[int]
    curves: list[EffectCurve]
    """Rivals follow the first model, if they read the input and their output is on the same scale."""


class Stretch(Record):
    """A range of an input. An end that is None is open."""

    low: float | None
    high: float | None


class DirectionCheck(Record):
    """Whether one model's prediction moves only in the direction that the user declared for an input."""

    model: str
    feature: str
    direction: Direction
    output: Output
    run: str | None = None
    """For a group of training runs, all were checked, and this one did worst."""
    rows: int = 0
    """The input of this many rows was moved a step down and a step up."""
    is_reversed: bool = False
    """The prediction went the wrong way for at least one of them."""
    share: Interval | None = None
    """It went the wrong way for this share. It is None for one to nine rows, and if there is a `reason`."""
    size: float | None = None
    """For those rows, it went this far the wrong way on average."""
    where: list[Stretch] = []
    """Most of the reversals lie in these ranges of the input."""
    reason: str | None = None
    """If set, this says why the check could not be made."""

    @property
    def share_at_most(self) -> float:
        """Returns the share of the rows that go the wrong way, or the most that it can be if withheld."""
        if self.share:
            return self.share.value or 0
        return (SMALLEST_GROUP - 1) / self.rows if self.is_reversed else 0

    @property
    def input_name(self) -> str:
        """Returns the input's name for a sentence, with the run if the outcome is that of one."""
        if self.run and (self.is_reversed or self.reason):
            return _("{input} (in the run {run})", input=quoted(self.feature), run=quoted(self.run))
        return quoted(self.feature)

    @property
    def why_unchecked(self) -> str | None:
        """Returns the reason as a sentence, if there is one."""
        if self.reason is None:
            return None
        return _("{input} was not checked, because {reason}.", input=self.input_name, reason=self.reason)


class ImportancePart(Part):
    """The result's fields on what the models rely on."""

    importance: list[Importance] = []
    """Each model's inputs come with the largest loss first, and the model under review comes first."""
    reliance: list[Reliance] = []
    effects: list[Effect] = []
    directions: list[DirectionCheck] = []


def stretches_in_words(stretches: list[Stretch]) -> str:
    """Returns ranges of an input in words, such as 'up to 20 and from 40 to 55'."""

    def in_words(stretch: Stretch) -> str:
        low, high = (None if end is None else f"{end:,.12g}".replace("-", "−") for _key, end in stretch)
        if low is None:
            return _("across its whole range") if high is None else _("up to {high}", high=high)
        return _("from {low} up", low=low) if high is None else _("from {low} to {high}", low=low, high=high)

    return listed(map(in_words, stretches))
