"""The questions of page one. A new one is a line here, and every format then asks it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

from reportgen.result.audit import Result
from reportgen.wording import N_


@dataclass(frozen=True)
class Asking:
    """How page one asks a question. Its texts are marked with `N_`, since they are translated later."""

    wording: Callable[[Result], str]
    subject: str
    """Completes "Still open: ..." if one of the question's checks is undecided."""
    is_of_the_recipe: bool = False
    """It is about how the reviewed model is built. Even a busy page answers it, and a rival's finding does
    not stand under it, since that would read as the answer."""


def _on_calibration(result: Result) -> str:
    """Returns the question in the words that fit what the model predicts."""
    if result.ranges:
        return N_("Do its ranges hold?")
    return N_("Are the probabilities right?") if result.calibration else N_("Is it right on average?")


class Question(Enum):
    """The questions that topics answer, in the order of the page."""

    QUALITY = Asking(lambda _result: N_("How good is it?"), N_("some points about its scores"))
    CALIBRATION = Asking(_on_calibration, N_("whether its predictions are well calibrated"))
    FAILURES = Asking(lambda _result: N_("Where does it fail?"), N_("where or when it may fail"))
    STEADINESS = Asking(
        lambda _result: N_("Is it underfitted, or unstable?"),
        N_("whether it is underfitted or unstable"),
        is_of_the_recipe=True,
    )
    JOINT_FAILURES = Asking(
        lambda _result: N_("Do its members fail together?"),
        N_("whether its members or rivals fail together"),
        is_of_the_recipe=True,
    )
