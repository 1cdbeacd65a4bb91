"""The sections, in order. A new one is a line here, a conclusion and templates/sections/NAME.html."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.render import conclusions, refit_conclusions
from reportgen.result.audit import Result

_SECTIONS: tuple[tuple[str, Callable[[Result], str | None]], ...] = (
    ("Requirements", conclusions.requirements),
    ("Findings and checks", conclusions.findings),
    ("Since the last run", conclusions.changes),
    ("Data", conclusions.data),
    ("Performance", conclusions.performance),
    ("Calibration", conclusions.calibration),
    ("Thresholds", conclusions.thresholds),
    ("Residuals", conclusions.residuals),
    ("Comparison", conclusions.comparison),
    ("Slices", conclusions.slices),
    ("Performance over time", conclusions.timeline),
    ("Stability", refit_conclusions.stability),
    ("Leakage", refit_conclusions.leakage),
    ("Error overlap", refit_conclusions.overlap),
    ("Boosting rounds", refit_conclusions.boosting),
    ("Limits", conclusions.limits),
    ("Methods", conclusions.methods),
    ("Reproducibility", conclusions.reproducibility),
    ("Review and sign-off", conclusions.review),
)


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    conclusion: str


def sections_of(result: Result) -> list[Section]:
    """Those that apply. Each has the name of the function that concludes it."""
    return [
        Section(conclude.__name__, title, text) for title, conclude in _SECTIONS if (text := conclude(result))
    ]
