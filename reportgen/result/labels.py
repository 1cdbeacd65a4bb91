"""Records of a task with several labels a row."""

from reportgen.result.base import Interval, Part, Record


class LabelScores(Record):
    label: str
    n: int
    """The rows that have it."""
    precision: Interval
    recall: Interval
    f1: Interval
    auc: Interval | None = None


class LabelsPart(Part):
    per_label: list[LabelScores] = []
    """The worst first."""
