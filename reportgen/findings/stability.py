"""Findings about what refits show: is a recipe weak, unsteady, or fooled by its training rows?"""

import math
from collections.abc import Callable, Iterator

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.sizes import plain_name
from reportgen.result.audit import Result
from reportgen.result.base import Severity
from reportgen.result.data import DEPENDENT_ROWS
from reportgen.result.digits import decimals_for, number, percent, span, with_span
from reportgen.result.leakage import LEAKING_FEATURE, TRAIN_TEST_OVERLAP
from reportgen.result.phrases import LOSS_NAMES
from reportgen.result.stability import (
    FAILED_REFITS,
    HIGH_BIAS,
    HIGH_VARIANCE,
    OVERFITTING,
    REFITS_CUT_SHORT,
    Overfit,
    RecipeStudy,
    Saving,
)
from reportgen.wording import N_, _, listed, sentences

LEAST_OF_TRIVIAL, LEAST_OF_OWN, ROUNDING = 0.05, 0.3, 1e-6
"""A saving in bias matters from either share: of a guess's loss, or of the recipe's own."""
BIAS_NOTE, BIAS_WARNING = 0.15, 0.3
VARIANCE_NOTE, VARIANCE_WARNING = 0.2, 0.33
LOST_LEAD, NEARLY_ALL, LEAST_GAP = 0.5, 0.85, 0.25
FEWEST_ROWS = 30
FAILED_WARNING = 0.05

Judge = Callable[[Result, RecipeStudy], Concern | None]


def each_recipe(judge: Judge) -> Callable[[Result], Iterator[Concern]]:
    """Each recipe can raise a finding, but whether the check passed is about the model under review."""

    def check(result: Result) -> Iterator[Concern]:
        unsettled: Exception | None = CannotCheck(_("The model under review is not refitted."))
        for study in result.stability.recipes if result.stability else []:
            reason = None
            try:
                if concern := judge(result, study):
                    yield concern
            except (CannotCheck, Undecided) as raised:
                reason = raised
            if study.model == result.reviewed:
                unsettled = reason
        if unsettled:
            raise unsettled

    return check


def has_recipes(result: Result) -> bool:
    return result.stability is not None and not any(study.from_folds for study in result.stability.recipes)


def _share(saving: Saving) -> float:
    return (saving.before - saving.after) / saving.before if saving.before > 0 else 0.0


def _least(saving: Saving, study: RecipeStudy | None) -> float:
    """With `study`, for its bias: a small part of a small error is no concern, though it may be halved."""
    if study is None:
        return ROUNDING * saving.trivial
    whole = next((one.before for one in study.bagging if one.loss == saving.loss), math.inf)
    return max(min(LEAST_OF_TRIVIAL * saving.trivial, LEAST_OF_OWN * whole), ROUNDING * saving.trivial)


def _saves(saving: Saving, share: float, study: RecipeStudy | None = None) -> bool:
    """At least `share` of the loss by the estimate; half that, and enough to matter, by the interval."""
    least = max(share / 2 * saving.before, _least(saving, study))
    return _share(saving) >= share and (saving.saved.low or 0) >= least


def _rule_out(savings: list[Saving], share: float, sentence: str, study: RecipeStudy | None = None) -> None:
    for saving in savings:
        most = saving.saved.high if saving.saved.ends else saving.saved.value
        if most is None or (most > 0 and most >= max(share * saving.before, _least(saving, study))):
            raise Undecided(_(sentence, change=_figures(saving)))


def _figures(saving: Saving) -> str:
    loss, decimals = _(LOSS_NAMES[saving.loss]), decimals_for(saving.saved)
    return _(
        "the {loss} from {before} to {after} (saving {range})",
        loss=loss,
        before=number(saving.before, decimals),
        after=number(saving.after, decimals),
        range=span(saving.saved),
    )


def _severity(result: Result, study: RecipeStudy, is_large: bool) -> Severity:
    """A recipe that is there only for comparison is no reason to hold up the one under review."""
    return "warning" if is_large and study.model == result.reviewed else "note"


def _on_more_data(result: Result, study: RecipeStudy) -> str | None:
    """Only what was measured."""
    outcome = next((one.outcome for one in result.more_data if one.model == study.model), "unclear")
    return {"helps": _("More data would help too."), "little": _("More data would help little.")}.get(outcome)


def _high_bias(result: Result, study: RecipeStudy) -> Concern | None:
    reference = study.reference
    if reference is None or not reference.over_bias:
        why = reference.reason if reference else _("none was fitted")
        raise CannotCheck(_("Bias cannot be told from noise without a reference model, and {why}.", why=why))
    clear = [saving for saving in reference.over_bias if _saves(saving, BIAS_NOTE, study)]
    if not clear:
        _rule_out(reference.over_bias, BIAS_NOTE, N_("A flexible model takes {change}."), study)
        return None
    large = [saving for saving in clear if _saves(saving, BIAS_WARNING, study)]
    return Concern(
        _severity(result, study, bool(large)),
        study.model,
        _(
            "The model misses patterns that are in the data: a forest, given the same columns, takes about "
            "{share} off its {loss}.",
            loss=_(LOSS_NAMES[(large or clear)[0].loss]),
            share=percent(round(_share((large or clear)[0]), 2)),
        ),
        sentences(_("Try a forest or boosting, or give it better columns."), _on_more_data(result, study)),
        _(
            "Against the average of the recipe's refits, {description} takes {items}. Boosting lowers bias; "
            "bagging does not.",
            description=reference.description,
            items=listed(map(_figures, clear)),
        ),
        # The reference model would gain from a leak, or from knowing the scored rows' twins.
        explained_by=(LEAKING_FEATURE, TRAIN_TEST_OVERLAP, DEPENDENT_ROWS),
    )


def _high_variance(result: Result, study: RecipeStudy) -> Concern | None:
    if not study.bagging:
        raise CannotCheck(_("Too few fits predicted each row."))
    finest = study.bagging[-1]  # a few rows decide the net variance of an error rate, so it is noisy
    if not _saves(finest, VARIANCE_NOTE):
        _rule_out([finest], VARIANCE_NOTE, N_("Averaging the refits takes {change}."))
        if study.from_folds:
            raise Undecided(
                _("Folds share most of their training rows, so they show only part of the variance.")
            )
        return None
    is_large = _saves(finest, VARIANCE_WARNING)
    error = _(LOSS_NAMES[finest.loss])
    return Concern(
        _severity(result, study, is_large and not _learns_only_noise(result, study)),
        study.model,
        _(
            "The model's predictions depend much on which {cases} it happened to be trained on: that causes "
            "about {share} of its {error}.",
            share=percent(round(_share(finest), 2)),
            error=error,
        ),
        sentences(
            _("Give it more members, or make each of them simpler.")
            if study.is_bagged
            else _("Average many such models, as a forest does, or make the model simpler."),
            _on_more_data(result, study),
        ),
        _(
            "Averaging the {made:,} refits (bagging), which removes their net variance, takes {items}.",
            made=study.made,
            items=listed(map(_figures, study.bagging)),
        ),
    )


def _gap_that_matters(result: Result, overfit: Overfit) -> float:
    metric = result.metric(overfit.metric)
    lead = metric.sign * (overfit.training - overfit.no_information)
    return max(LOST_LEAD * lead, LEAST_GAP * metric.shortfall(overfit.no_information))


def _lost_lead(result: Result, overfit: Overfit) -> float | None:
    """The share of the training score's lead over guessing that new rows lose, if it is clear and large."""
    metric, unseen = result.metric(overfit.metric), overfit.unseen
    if unseen.value is None or unseen.ends is None:
        return None
    sign = metric.sign
    lead, gap = sign * (overfit.training - overfit.no_information), sign * (overfit.training - unseen.value)
    least_gap = min(sign * (overfit.training - end) for end in unseen.ends)
    is_large = gap >= _gap_that_matters(result, overfit)
    return min(gap / lead, 1.0) if lead > 0 and is_large and least_gap >= gap / 3 else None


def _learns_only_noise(result: Result, study: RecipeStudy) -> bool:
    return study.overfit is not None and (_lost_lead(result, study.overfit) or 0) >= NEARLY_ALL


def _overfitting(result: Result, study: RecipeStudy) -> Concern | None:
    overfit = study.overfit
    if overfit is None:
        raise CannotCheck(_("No metric has an interval for the recipe's score on new {cases}."))
    if (result.data.training_rows or result.rows) < FEWEST_ROWS:
        raise Undecided(
            _(
                "Below {fewest_rows} training rows, the score on new {cases} is too uncertain.",
                fewest_rows=FEWEST_ROWS,
            )
        )
    metric, decimals = result.metric(overfit.metric), decimals_for(overfit.unseen)
    if (lost := _lost_lead(result, overfit)) is None:
        widest = max(
            metric.sign * (overfit.training - end) for end in overfit.unseen.ends or [overfit.training]
        )
        if widest > 0 and widest >= _gap_that_matters(result, overfit):
            raise Undecided(
                _(
                    "{label} is {training} on the training rows and {estimate} on new ones.",
                    label=metric.label,
                    training=number(overfit.training, decimals),
                    estimate=with_span(overfit.unseen),
                )
            )
        return None
    over_total = study.reference.over_total if study.reference else None
    is_beaten = over_total is not None and _saves(over_total, BIAS_NOTE)
    # A forest also knows its training rows by heart, and is none the worse for it.
    does_harm = is_beaten or lost >= NEARLY_ALL
    unsteady = (
        _high_variance(result, study) if study.bagging and _saves(study.bagging[-1], VARIANCE_NOTE) else None
    )
    is_told = unsteady is not None and unsteady.severity == "warning"
    return Concern(
        _severity(result, study, does_harm and not is_told),
        study.model,
        _(
            "The model does far better on the {cases} it was trained on than on new ones: its {what} is "
            "{training} against {value}.",
            what=plain_name(metric),
            training=number(overfit.training, decimals),
            value=number(overfit.unseen.value, decimals),
        ),
        _("Never quote its training score.")
        + " "
        + (
            sentences(_("Make it follow single {cases} less closely."), _on_more_data(result, study))
            if does_harm
            else _("Nothing here shows that a simpler model would do better.")
        )
        + (
            " " + _("The new {cases} are also later ones, so look for a change over time.")
            if result.data.time
            else ""
        ),
        _(
            "{label} on new {cases} is {estimate}, and guessing gives {no_information}: {share} of the "
            "training score's lead is lost.",
            label=metric.label,
            estimate=with_span(overfit.unseen),
            no_information=number(overfit.no_information, decimals),
            share=percent(lost),
        )
        + (
            " " + _("The reference model takes {change}.", change=_figures(over_total))
            if over_total and is_beaten
            else ""
        ),
    )


def _failed_refits(result: Result, study: RecipeStudy) -> Concern | None:
    if not study.failed:
        return None
    tried = study.made + study.failed
    return Concern(
        "warning" if study.failed >= FAILED_WARNING * tried else "note",
        study.model,
        _(
            "The model could not be trained or used in {failed:,} of {tried:,} tries on samples of the data, "
            "and the figures describe only the others.",
            failed=study.failed,
            tried=tried,
        ),
        _(
            "Make the training cope with any sample of these {cases}. A rare category or class is the usual "
            "cause."
        ),
        _("The first error was {first_error}", first_error=study.first_error),
    )


def _refits_cut_short(result: Result, study: RecipeStudy) -> Concern | None:
    if not study.stopped_early:
        return None
    if study.fit_hung:
        return Concern(
            "warning",
            study.model,
            _("After {made:,} repeats, one training did not end and was stopped.", made=study.made),
            _("Find out what makes it hang on some samples, such as a limit on iterations that is not set."),
            _("It ran past --time-budget, and several times as long as the first fit."),
        )
    return Concern(
        "note",
        study.model,
        _(
            "Time ran out after {made:,} of {requested:,} repeats of the training.",
            made=study.made,
            requested=study.requested,
        ),
        _("For steadier figures raise --time-budget. To repeat a run exactly, set --refits in its place."),
        _("The splits, curves and reference model were cut short in the same proportion."),
    )


_COULD_SAVE = "The upper end of the saving is of that size."
_CLEAR = "by the estimate, while its interval shows half that"

RULES: tuple[Rule, ...] = (
    Rule(
        HIGH_BIAS,
        N_("Does the model find the patterns that a flexible one finds?"),
        f"A reference model saves {BIAS_NOTE:.0%} of the recipe's bias in squared error, error rate or "
        f"misranked pairs {_CLEAR}, and {LEAST_OF_TRIVIAL:.0%} of the loss of ignoring the input or "
        f"{LEAST_OF_OWN:.0%} of its own. A warning from {BIAS_WARNING:.0%}, for the model under review.",
        each_recipe(_high_bias),
        has_recipes,
        undecided_when=_COULD_SAVE,
    ),
    Rule(
        HIGH_VARIANCE,
        N_("Does the model give much the same answers when trained on another sample?"),
        f"Net variance is {VARIANCE_NOTE:.0%} of the squared error or Brier score (without probabilities, of "
        f"the error rate) {_CLEAR}. A warning from {VARIANCE_WARNING:.0%}, for the model under review, "
        "unless it learns nothing but noise. Repeats under --fold serve in place of refits.",
        each_recipe(_high_variance),
        lambda result: result.stability is not None,
        undecided_when="The upper end of the saving is of that size, or it comes from folds, which "
        "understate it.",
    ),
    Rule(
        OVERFITTING,
        N_("Does what the model learns in training carry over to new {cases}?"),
        f"On new rows the recipe loses {LOST_LEAD:.0%} of its training score's lead over guessing, and "
        f"{LEAST_GAP:.0%} of the way from guessing to perfect; a third of that gap by the interval. "
        "A warning for the model under review if nearly all the lead is lost or the reference model clearly "
        "does better, unless high-variance already warns.",
        each_recipe(_overfitting),
        has_recipes,
        undecided_when=f"The interval allows a gap of that size, or there are under {FEWEST_ROWS} training "
        "rows.",
    ),
    Rule(
        FAILED_REFITS,
        N_("Can the model be trained on any sample of the {cases}?"),
        f"A refit raised an error. A warning when {FAILED_WARNING:.0%} of them or more did.",
        each_recipe(_failed_refits),
        has_recipes,
    ),
    Rule(
        REFITS_CUT_SHORT,
        N_("Was all the retraining done in the time allowed?"),
        "--time-budget ended the refits early. A warning if it ended a fit that hung, else a note.",
        each_recipe(_refits_cut_short),
        lambda result: has_recipes(result) and "time_budget" in result.provenance.settings,
    ),
)
