"""Records of what acting on a binary score does at each threshold."""

from reportgen.result.base import Code, Curve, Interval, Part, Range, Record

TUNED_THRESHOLD = Code("tuned-threshold")


class Costs(Record):
    """Of a missed case, a false alarm, a case found, and a row rightly cleared."""

    fn: float = 0.0
    fp: float = 0.0
    tp: float = 0.0
    tn: float = 0.0

    @property
    def break_even(self) -> float:
        """The risk above which flagging a row is the cheaper choice."""
        return (self.fp - self.tn) / (self.fp - self.tn + self.fn - self.tp)


class CutOff(Record):
    threshold: float
    flagged: Interval
    precision: Interval
    recall: Interval
    net_benefit: Interval | None = None
    cost: Interval | None = None
    """A row."""


class BestCutOff(Record):
    """The cheapest on the scored rows."""

    threshold: float | None
    """None where it is cheapest to flag no row."""
    flags_all: bool = False
    apparent: float
    """Its cost on the rows that chose it."""
    cost: Interval
    """What it will cost on new rows: corrected by choosing on nine tenths and scoring on the other."""
    saving: Interval | None = None
    """The cost at the threshold in use, less that."""


class Thresholds(Record):
    """Each curve runs over the threshold. Net benefit needs probabilities."""

    precision: Curve
    recall: Curve
    specificity: Curve
    net_benefit: Curve | None = None
    treat_all: Curve | None = None
    useful_range: Range | None = None
    """Thresholds at which the model clearly beats treating all and treating none."""
    rivals: dict[str, Curve] = {}
    """The net benefit of the first few other models."""
    table: list[CutOff] = []
    costs: Costs | None = None
    best: BestCutOff | None = None


class TunedThreshold(Record):
    """The threshold in use is the best on the scored rows, as if it had been chosen on them."""

    threshold: float | None
    """None where the model gave its own labels."""
    best_for: str
    """A metric's name."""
    is_from_these_rows: bool
    """It is also, to its last digit, one of their scores or midway between two."""
    optimism: dict[str, float]
    """For each metric, by how much such a choice makes it better here than on new rows."""


class ThresholdsPart(Part):
    thresholds: Thresholds | None = None
    tuned_threshold: TunedThreshold | None = None
