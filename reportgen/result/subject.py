"""Words for what a model predicts."""

from reportgen.result.data import DataSummary
from reportgen.wording import _, quoted


def is_unnamed(truth: str) -> bool:
    """Returns whether the truth has only the name that a bare array gets, which tells a reader nothing."""
    return truth == "truth"


def positive_outcome(data: DataSummary) -> str:
    """Returns the condition that makes a row positive, such as '“defaulted” = 1'."""
    label = str(data.positive)
    if is_unnamed(data.truth):
        return _("the class {label}", label=quoted(label))
    return f"{quoted(data.truth)} = {label if label.isdecimal() else quoted(label)}"


def predicts(model: str | None, outcome: str) -> str:
    """Returns the sentence on what is predicted. `model` is the one under review, if there are several."""
    if model is None:
        return _("The model predicts {truth}.", truth=outcome)
    return _("The model under review, {model}, predicts {truth}.", model=quoted(model), truth=outcome)
