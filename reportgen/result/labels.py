"""Records of a task with several labels a row."""

from reportgen.result.base import Interval, Part, Record


class LabelScores(Record):
    """How well the model under review predicts one label."""

    label: str
    n: int
    """This many rows truly have the label."""
    precision: Interval
    recall: Interval
    f1: Interval
    auc: Interval | None = None


class LabelsPart(Part):
    """The result's fields on single labels, where a row may have several."""

    per_label: list[LabelScores] = []
    """The label that is predicted worst comes first."""
