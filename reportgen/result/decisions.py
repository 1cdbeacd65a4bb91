"""Records of what acting on a binary score does: at each cut-off, and for each protected group."""

from typing import Literal

from reportgen.result.base import Curve, Interval, Range, Record
from reportgen.wording import N_

FairnessMeasure = Literal["selection_ratio", "recall_gap", "false_positive_gap", "precision_gap"]
Favourable = Literal["flagged", "unflagged"]
MEASURE_NAMES: dict[str, str] = {
    "selection_ratio": N_("selection ratio"),
    "recall_gap": N_("recall gap"),
    "false_positive_gap": N_("false-positive gap"),
    "precision_gap": N_("precision gap"),
}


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


class Disparity(Interval):
    """A group's rate over, or less, that of the reference group. The interval allows for `family` groups."""

    column: str
    group: str
    against: str
    measure: FairnessMeasure
    rate: Interval
    reference_rate: Interval
    n: int
    family: int

    @property
    def is_ratio(self) -> bool:
        return self.measure == "selection_ratio"


class ProtectedColumn(Record):
    column: str
    reference: str
    reference_rows: int
    is_named: bool = True
    """Else the reference is only the largest group."""
    favourable: Favourable
    too_small: int = 0
    """Groups with too few scored rows for any figure."""
