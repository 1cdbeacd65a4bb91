"""An index from reporting standards to the sections that bear on them. The wording of the items is ours.

TRIPOD+AI is Collins and others, BMJ 2024;385:e078378. Annex IV is that of Regulation (EU) 2024/1689.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from reportgen.render.display import Display, Section
from reportgen.render.table import Row
from reportgen.result.audit import Result
from reportgen.result.provenance import StandardName
from reportgen.wording import N_, _, listed


@dataclass(frozen=True)
class Item:
    """A part of a standard that an audit can give evidence for."""

    number: str
    asks_for: str
    sections: tuple[str, ...]
    is_done: Callable[[Result], object] = lambda _result: True
    """Whether this audit did what the item asks. A section of the right name does not prove that."""

    def titles_in(self, result: Result, titles: Mapping[str, str]) -> list[str]:
        """Returns where to look, given the titles of the report's sections by their names."""
        return [title for name, title in titles.items() if name in self.sections and self.is_done(result)]


@dataclass(frozen=True)
class Standard:
    """A standard, with the items that an audit can bear on and those that it never does."""

    title: str
    items: Sequence[Item]
    not_covered: str


def _has_scores(result: Result) -> bool:
    return result.score(result.headline.name) is not None


def _has_subgroups(result: Result) -> bool:
    """Returns whether some slice has a score. Rating grades and other bands of the score are no subgroups."""
    bands = {gap.slice for gap in result.slice_gaps if gap.is_band}
    return any(estimate.slice and estimate.slice not in bands for estimate in result.estimates)


def _compares_groups(result: Result) -> bool:
    return bool(result.fairness)


def _compares_with_training_data(result: Result) -> bool:
    """Returns whether a column was compared with rows that are known to have trained the model."""
    since = result.since_reference
    if since is None or not since.is_training:
        return False
    return any(not drift.is_output and drift.against == since.name for drift in result.drift)


def _compares_runs(result: Result) -> bool:
    """Returns whether the scores were set against an earlier run. A reference may be any table."""
    earlier = (result.since_last_run, result.since_reference)
    return any(since and since.changes and not since.is_reference for since in earlier)


_TRIPOD = (
    Item("12e", N_("The measures and plots used"), ("performance", "methods"), _has_scores),
    Item("14", N_("How fairness was assessed"), ("fairness",), _compares_groups),
    Item("15", N_("The model's output and its thresholds"), ("thresholds", "grades", "data")),
    Item("20a", N_("A summary of the follow-up"), ("follow_up",)),
    Item("20b", N_("The participants by subgroup, with missing values"), ("case_counts",)),
    Item("20c", N_("The data against those of development"), ("drift",), _compares_with_training_data),
    Item("21", N_("The numbers of participants and events"), ("data", "follow_up", "case_counts")),
    Item("23a", N_("Performance with intervals"), ("performance", "calibration", "rates"), _has_scores),
    Item("23a", N_("Performance in subgroups"), ("slices",), _has_subgroups),
    Item("12d, 23b", N_("Heterogeneity between clusters"), ("slices",), lambda result: result.spreads),
    Item("26", N_("Limitations"), ("limits", "findings")),
)
_ANNEX_IV = (
    Item("1(a)", N_("Intended purpose"), ("review",), lambda result: result.review.intended_use),
    Item("1(a)", N_("Version"), ("review",), lambda result: result.review.model_version),
    Item("2(b)", N_("The relevance of the inputs"), ("importance",), lambda result: result.importance),
    Item("2(g)", N_("Test data and metrics"), ("data", "performance"), _has_scores),
    Item("2(g)", N_("Potentially discriminatory impacts"), ("fairness",), _compares_groups),
    Item("3", N_("Overall accuracy and its limits"), ("performance", "limits"), _has_scores),
    Item("3", N_("Accuracy for specific groups"), ("slices",), _has_subgroups),
    Item("9", N_("Monitoring of performance from run to run"), ("changes",), _compares_runs),
)
STANDARDS: dict[StandardName, Standard] = {
    "tripod": Standard(
        N_("TRIPOD+AI"),
        _TRIPOD,
        N_(
            "Not covered: the study's design, how participants were chosen, how the predictors were "
            "measured, how the model was built or updated, the reasons for its measures and thresholds, and "
            "its use in care."
        ),
    ),
    "ai-act": Standard(
        N_("EU AI Act, Annex IV"),
        _ANNEX_IV,
        N_(
            "Not covered: the provider, design and training data, human oversight, signatures, "
            "cybersecurity, why the metrics suit the purpose, risk management, the provider's changes to the "
            "system, standards applied, the declaration of conformity, and the post-market monitoring plan."
        ),
    ),
}


def asked_for(result: Result) -> list[Standard]:
    """Returns the standards that the user named, each once."""
    return [STANDARDS[name] for name in dict.fromkeys(result.review.standard)]


def conclusion(result: Result) -> str | None:
    """Returns the warning that the index is no claim of conformity, or None if none was asked for."""
    if not result.review.standard:
        return None
    return _("This index says where to look. It is no claim that a standard is met.")


def index_rows(result: Result, titles: Mapping[str, str]) -> Iterator[Row]:
    """Yields each item of the standards with the sections that bear on it, given their titles by name."""
    for standard in asked_for(result):
        for item in standard.items:
            yield {
                "standard": _(standard.title),
                "item": item.number,
                "asks_for": _(item.asks_for),
                "see": listed(item.titles_in(result, titles)) or None,
            }


DISPLAY = Display(appendix=Section("standards", N_("Index to standards"), conclusion))
