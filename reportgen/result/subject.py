"""Words for what a binary model predicts."""

from reportgen.result.data import DataSummary
from reportgen.wording import _, quoted


def positive_outcome(data: DataSummary) -> str:
    """Returns the condition that makes a row positive, such as '“defaulted” = 1'."""
    label = str(data.positive)
    return f"{quoted(data.truth)} = {label if label.isdecimal() else quoted(label)}"


def predicts(model: str | None, outcome: str) -> str:
    """Returns the sentence on what is predicted. `model` is the one under review, if there are several."""
    if model is None:
        return _("The model predicts {truth}.", truth=outcome)
    return _("The model under review, {model}, predicts {truth}.", model=quoted(model), truth=outcome)
