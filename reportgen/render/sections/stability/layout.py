"""Arranges the records of the refits as the rows and columns of the section's tables."""

from dataclasses import dataclass

from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for
from reportgen.result.stability import (
    LOSS_NAMES,
    TRAINING_ROWS,
    BiasVarianceCurve,
    Decomposition,
    RecipeStudy,
    RefitScore,
    Saving,
    Stability,
)
from reportgen.wording import N_, _

LOSSES = {
    "squared": N_("Squared error"),
    "zero_one": N_("Error rate"),
    "brier": N_("Brier score"),
    "log": N_("Log loss"),
    "ranking": N_("1 − ROC AUC"),
}
"""The heading of each loss, in the order of the tables."""


def studies(result: Result) -> list[RecipeStudy]:
    """Returns the study of each recipe, or none if nothing was refitted."""
    return result.stability.recipes if result.stability else []


def is_of_runs(result: Result) -> bool:
    """Returns whether the studies are of the user's training runs, and not of refits."""
    return any(study.from_runs for study in studies(result))


def curves(result: Result) -> list[tuple[RecipeStudy, BiasVarianceCurve]]:
    """Returns every curve of bias and variance that has points, with its recipe."""
    return [(study, curve) for study in studies(result) for curve in study.curves if curve.points]


def curve_heading(curve: BiasVarianceCurve) -> str:
    """Returns the name of what the curve varies: the number of training rows, or a setting."""
    return _("Training rows") if curve.over == TRAINING_ROWS else curve.over


@dataclass(frozen=True)
class ScoreTable:
    """One recipe's scores across its refits."""

    scores: list[RefitScore]
    leading: RefitScore
    """That of the report's first metric, of which the footnote gives more figures."""
    headings: dict[str, str]
    """By the field of a score that each column shows."""


def _score_headings() -> dict[str, str]:
    """Returns the heading of each field of a `RefitScore` that has a column."""
    return {
        "apparent": _("Training rows"),
        "point632": ".632",
        "point632_plus": ".632+",
        "oob_mean": _("Out of bag"),
        "oob_range": _("Range across refits"),
        "bagged": _("Bagged"),
        "holdout_mean": _("Held out"),
        "holdout_range": _("Range across refits"),
    }


def score_table(result: Result, model: str) -> ScoreTable | None:
    """Returns the recipe's table with only the columns that hold a figure, or None if it has no scores."""
    scores = [score for score in result.refits if score.model == model]
    if not scores:
        return None
    headings = {
        field: heading
        for field, heading in _score_headings().items()
        if any(getattr(score, field) is not None for score in scores)
    }
    if "oob_range" in headings:  # there is room for one range, and the footnote gives the other
        headings.pop("holdout_range", None)
    return ScoreTable(scores, scores[0], headings)


def refit_decimals(score: RefitScore) -> int:
    """Returns the decimals of a score's row, from how far the score varies between refits."""
    low, high = score.oob_range or score.holdout_range or (None, None)
    return decimals_for(
        Interval(value=score.oob_mean or score.holdout_mean or score.apparent, low=low, high=high)
    )


def largest_total(decompositions: list[Decomposition]) -> float:
    """Returns the error whose bar fills the column. It is never zero."""
    return max((parts.total or 0 for parts in decompositions), default=0) or 1.0


def bias_width(parts: Decomposition) -> float:
    """Returns the per cent of a bar that is bias. With a negative net variance, that is the whole bar."""
    total = parts.total or 0
    bias = min(max(parts.bias or 0, 0), total)
    return round(100 * bias / (total or 1), 1)


def savings(stability: Stability) -> list[tuple[str, str, Saving]]:
    """Returns each recipe's name, with each change to it and what that change would save."""
    rows = []
    for study in stability.recipes:
        if study.bagging_over_one_fit:
            change = _("More members") if study.is_bagged else _("Bagging")
            rows.append((study.model, change, study.bagging_over_one_fit))
        elif study.from_runs:
            rows += [(study.model, _("Averaging many runs"), saving) for saving in study.bagging]
        elif not study.is_bagged:
            rows += [(study.model, _("Bagging, over single refits"), saving) for saving in study.bagging]
        reference = study.reference
        if reference:
            if reference.over_total:
                rows.append((study.model, _("A flexible model"), reference.over_total))
            rows += [
                (study.model, _("A flexible model, over bagging"), saving) for saving in reference.over_bias
            ]
    return rows


def savings_measured_on(result: Result) -> str | None:
    """Returns on which rows the savings were measured, which is the same for every recipe."""
    return next((study.savings_on for study in studies(result)), None)


def remedies_loss(result: Result, model: str) -> str:
    """Returns the name of the loss of which a recipe's remedies save a share: the last, and finest, one."""
    bagging = next((study.bagging for study in studies(result) if study.model == model), [])
    return _(LOSS_NAMES[bagging[-1].loss]) if bagging else _("loss")
