"""The sections, in order. A new one is a line here, a conclusion and templates/sections/NAME.html."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from string import ascii_uppercase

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

Listed = tuple[tuple[str, Callable[[Result], str | None]], ...]

_BODY: Listed = (
    (N_("Requirements"), conclusions.requirements),
    (N_("Findings"), conclusions.findings),
    (N_("Changes"), change_conclusions.changes),
    (N_("Shift in the cases"), change_conclusions.drift),
    (N_("Performance"), conclusions.performance),
    (N_("Items"), output_conclusions.items),
    (N_("Labels"), output_conclusions.labels),
    (N_("Ranges"), output_conclusions.ranges),
    (N_("Calibration"), conclusions.calibration),
    (N_("Thresholds"), conclusions.thresholds),
    (N_("Residuals"), conclusions.residuals),
    (N_("Comparison"), choice_conclusions.comparison),
    (N_("Slices"), group_conclusions.slices),
    (N_("Search for weak slices"), group_conclusions.search),
    (N_("Protected groups"), group_conclusions.fairness),
    (N_("Performance over time"), conclusions.timeline),
    (N_("Stability"), refit_conclusions.stability),
    (N_("Error overlap"), refit_conclusions.overlap),
    (N_("Boosting rounds"), refit_conclusions.boosting),
    (N_("Limits"), conclusions.limits),
    (N_("Review and sign-off"), conclusions.review),
)
_APPENDIX: Listed = (
    (N_("All checks"), conclusions.checks),
    (N_("Data"), conclusions.data),
    (N_("More charts"), conclusions.more_charts),
    (N_("Rivals in detail"), conclusions.comparison_details),
    (N_("Every metric by slice"), conclusions.slice_details),
    (N_("Folds"), choice_conclusions.folds),
    (N_("Refits"), conclusions.refits),
    (N_("Leakage"), refit_conclusions.leakage),
    (N_("Diversity"), conclusions.diversity),
    (N_("Methods"), conclusions.methods),
    (N_("Index to standards"), conclusions.standards),
    (N_("Reproducibility"), conclusions.reproducibility),
)


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    conclusion: str
    number: str
    is_appendix: bool


def sections_of(result: Result) -> list[Section]:
    """Those that apply. Each has the name of the function that concludes it."""
    sections = []
    for part, numbers in ((_BODY, map(str, count(1))), (_APPENDIX, iter(ascii_uppercase))):
        sections += [
            Section(conclude.__name__, _(title), text, next(numbers), part is _APPENDIX)
            for title, conclude in part
            if (text := conclude(result))
        ]
    return sections
