"""The sections, in order. A new one is a line here, a conclusion and templates/sections/NAME.html."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.render import (
    change_conclusions,
    choice_conclusions,
    conclusions,
    group_conclusions,
    output_conclusions,
    refit_conclusions,
)
from reportgen.result.audit import Result
from reportgen.wording import N_, _

_SECTIONS: tuple[tuple[str, Callable[[Result], str | None]], ...] = (
    (N_("Requirements"), conclusions.requirements),
    (N_("Findings and checks"), conclusions.findings),
    (N_("Changes"), change_conclusions.changes),
    (N_("Shift in the cases"), change_conclusions.drift),
    (N_("Data"), conclusions.data),
    (N_("Performance"), conclusions.performance),
    (N_("Items"), output_conclusions.items),
    (N_("Labels"), output_conclusions.labels),
    (N_("Ranges"), output_conclusions.ranges),
    (N_("Calibration"), conclusions.calibration),
    (N_("Thresholds"), conclusions.thresholds),
    (N_("Residuals"), conclusions.residuals),
    (N_("Comparison"), choice_conclusions.comparison),
    (N_("Folds"), choice_conclusions.folds),
    (N_("Slices"), group_conclusions.slices),
    (N_("Search for weak slices"), group_conclusions.search),
    (N_("Protected groups"), group_conclusions.fairness),
    (N_("Performance over time"), conclusions.timeline),
    (N_("Stability"), refit_conclusions.stability),
    (N_("Leakage"), refit_conclusions.leakage),
    (N_("Error overlap"), refit_conclusions.overlap),
    (N_("Boosting rounds"), refit_conclusions.boosting),
    (N_("Limits"), conclusions.limits),
    (N_("Methods"), conclusions.methods),
    (N_("Reproducibility"), conclusions.reproducibility),
    (N_("Review and sign-off"), conclusions.review),
)


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    conclusion: str


def sections_of(result: Result) -> list[Section]:
    """Those that apply. Each has the name of the function that concludes it."""
    return [
        Section(conclude.__name__, _(title), text)
        for title, conclude in _SECTIONS
        if (text := conclude(result))
    ]
