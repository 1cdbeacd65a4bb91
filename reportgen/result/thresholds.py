"""Records of what acting on a binary score does at each threshold."""

from reportgen.result.base import Code, Curve, Interval, Part, Range, Record

TUNED_THRESHOLD = Code("tuned-threshold")


class Costs(Record):
    """The costs of a missed case (fn), a false alarm (fp), a case found (tp) and a row rightly cleared
    (tn)."""

    fn: float = 0.0
    fp: float = 0.0
    tp: float = 0.0
    tn: float = 0.0

    @property
    def break_even(self) -> float:
        """Returns the risk above which flagging a row is the cheaper choice."""
        return (self.fp - self.tn) / (self.fp - self.tn + self.fn - self.tp)


class CutOff(Record):
    """What flagging the rows from one threshold up would do."""

    threshold: float
    flagged: Interval
    """This share of the rows is flagged."""
    precision: Interval
    recall: Interval
    net_benefit: Interval | None = None
    cost: Interval | None = None
    """This is the mean cost of a row."""


class BestCutOff(Record):
    """The threshold that is cheapest on the scored rows."""

    threshold: float | None
    """This is None where it is cheapest to flag no row."""
    flags_all: bool = False
    """It is cheapest to flag every row."""
    apparent: float
    """It has this cost on the rows that chose it."""
    cost: Interval
    """It will have this cost on new rows, as estimated by choosing on nine tenths and scoring on the
    other."""
    saving: Interval | None = None
    """This is the cost at the threshold in use, less `cost`."""


class Thresholds(Record):
    """What acting on the score does at each threshold. Each curve runs over the threshold."""

    precision: Curve
    recall: Curve
    specificity: Curve
    net_benefit: Curve | None = None
    """This is the decision curve, which needs probabilities."""
    treat_all: Curve | None = None
    """This is the net benefit of flagging every row."""
    useful_range: Range | None = None
    """At these thresholds the model clearly beats treating all and treating none."""
    rivals: dict[str, Curve] = {}
    """These give the net benefit of the first few other models, by name."""
    table: list[CutOff] = []
    costs: Costs | None = None
    best: BestCutOff | None = None


class TunedThreshold(Record):
    """The sign that the threshold in use was chosen on the scored rows: it is the best one for them."""

    threshold: float | None
    """This is None where the model gave its own labels."""
    best_for: str
    """The threshold maximises the metric of this name."""
    is_from_these_rows: bool
    """It is also, to its last digit, one of their scores or midway between two."""
    optimism: dict[str, float]
    """Such a choice makes each metric this much better here than on new rows."""


class ThresholdsPart(Part):
    """The result's fields on thresholds."""

    thresholds: Thresholds | None = None
    tuned_threshold: TunedThreshold | None = None
