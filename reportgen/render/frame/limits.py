"""The section on what the audit cannot say."""

from reportgen.render.display import Display, Section
from reportgen.result.audit import Result
from reportgen.wording import N_, _


def conclusion(result: Result) -> str:
    """Returns the limit that holds for every audit."""
    return _("This audit says how the model does on data like these. It cannot say how the data will change.")


DISPLAY = Display(body=Section("limits", N_("Limits"), conclusion))
