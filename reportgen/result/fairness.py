"""Records of how the model's decisions fall on protected groups."""

from typing import Literal

from reportgen.result.base import Code, Interval, Part, Record
from reportgen.wording import N_

GROUP_DISPARITY = Code("group-disparity")

FairnessMeasure = Literal["selection_ratio", "recall_gap", "false_positive_gap", "precision_gap"]

Favourable = Literal["flagged", "unflagged"]

MEASURE_NAMES: dict[str, str] = {
    "selection_ratio": N_("selection ratio"),
    "recall_gap": N_("recall gap"),
    "false_positive_gap": N_("false-positive gap"),
    "precision_gap": N_("precision gap"),
}

UNTESTED_DECISIONS = N_(
    "Nobody chose a threshold, and the default gives nearly all {cases} the same decision, so it cannot show "
    "that the protected groups are treated alike."
)
NEEDS_A_THRESHOLD = N_("It needs the threshold at which the model will be used (--threshold).")


class Disparity(Interval):
    """A group's rate over, or less, that of the reference group. The interval allows for `family` groups."""

    column: str
    group: str
    against: str
    """This is the reference group."""
    measure: FairnessMeasure
    rate: Interval
    reference_rate: Interval
    n: int
    """The group has this many scored rows."""
    family: int

    @property
    def is_ratio(self) -> bool:
        """Returns whether the value is a ratio of the two rates, and not their difference."""
        return self.measure == "selection_ratio"


class ProtectedColumn(Record):
    """A column of --protected, and the group that its other groups are compared with."""

    column: str
    reference: str
    reference_rows: int
    is_named: bool = True
    """The user named the reference group. Otherwise it is merely the largest."""
    favourable: Favourable
    """This decision is the one that people want."""
    too_small: int = 0
    """This many groups have too few scored rows for any figure."""


class FairnessPart(Part):
    """The result's fields on protected groups."""

    protected: list[ProtectedColumn] = []
    fairness: list[Disparity] = []
