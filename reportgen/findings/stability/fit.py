"""The rules on how well a recipe fits: high bias, high variance and overfitting."""

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import rows_of_the_table, times_the_rows, to_settle
from reportgen.findings.common.sizes import plain_name
from reportgen.findings.stability.recipes import each_recipe, has_recipes, on_more_data, severity_for
from reportgen.findings.stability.savings import (
    LEAST_OF_OWN,
    LEAST_OF_TRIVIAL,
    clearly_saves,
    describe_saving,
    rule_out_savings,
    share_saved,
)
from reportgen.result.audit import Result
from reportgen.result.data import DEPENDENT_ROWS
from reportgen.result.digits import decimals_for, number, percent, with_span
from reportgen.result.leakage import LEAKING_FEATURE, TRAIN_TEST_OVERLAP
from reportgen.result.stability import HIGH_BIAS, HIGH_VARIANCE, LOSS_NAMES, OVERFITTING, Overfit, RecipeStudy
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _, listed, sentences

BIAS_NOTE, BIAS_WARNING = 0.15, 0.3
"""The shares of the bias that a reference model must save for a note, and for a warning."""
VARIANCE_NOTE, VARIANCE_WARNING = 0.2, 0.33
"""The shares of the loss that net variance must make up for a note, and for a warning."""
LOST_LEAD, NEARLY_ALL, LEAST_GAP = 0.5, 0.85, 0.25
"""Overfitting loses the first share of the training score's lead over guessing, and is grave from the second.
The gap must also be the third share of the way from guessing to perfect."""
FEWEST_ROWS = 30


def _high_bias(result: Result, study: RecipeStudy) -> Concern | None:
    """Returns a concern if a flexible reference model clearly beats the average of the recipe's refits."""
    reference = study.reference
    if reference is None or not reference.over_bias:
        why = reference.reason if reference else _("none was fitted")
        raise CannotCheck(_("Bias cannot be told from noise without a reference model, and {why}.", why=why))
    clear = [saving for saving in reference.over_bias if clearly_saves(saving, BIAS_NOTE, study)]
    if not clear:
        rule_out_savings(
            result,
            reference.over_bias,
            BIAS_NOTE,
            N_("Against the average of its refits, a flexible model takes {change}."),
            study,
        )
        return None
    large = [saving for saving in clear if clearly_saves(saving, BIAS_WARNING, study)]
    return Concern(
        severity=severity_for(result, study, bool(large)),
        model=study.model,
        message=_(
            "The model misses patterns that are in the data: a forest of deep trees, given the same "
            "columns, takes about {share} off its {loss}.",
            loss=_(LOSS_NAMES[(large or clear)[0].loss]),
            share=percent(round(share_saved((large or clear)[0]), 2)),
        ),
        advice=sentences(
            _("Let its members be more flexible, try boosting, or give it better columns.")
            if study.is_bagged
            else _("Try a forest or boosting, or give it better columns."),
            on_more_data(result, study),
        ),
        evidence=_(
            "Against the average of the recipe's refits, {description} takes {items}. Boosting lowers bias; "
            "bagging does not.",
            description=reference.description,
            items=listed(map(describe_saving, clear)),
        ),
        # The reference model would gain from a leak, or from knowing the scored rows' twins.
        explained_by=(LEAKING_FEATURE, TRAIN_TEST_OVERLAP, DEPENDENT_ROWS),
    )


def _high_variance(result: Result, study: RecipeStudy) -> Concern | None:
    """Returns a concern if net variance is clearly a large part of the recipe's loss."""
    if not study.bagging:
        raise CannotCheck(_("Too few fits predicted each row."))
    finest = study.bagging[-1]  # a few rows decide the net variance of an error rate, so it is noisy
    parts = result.finest_decomposition(study.model)
    if not clearly_saves(finest, VARIANCE_NOTE):
        if parts and parts.hidden_by_fixed_seed >= VARIANCE_NOTE / 2:
            raise Undecided(
                _("The audit fixed the recipe's seed, which hides much variance."),
                Needs(other=_("It needs refits with other seeds (--vary-model-seed).")),
            )
        rule_out_savings(
            result, [finest], VARIANCE_NOTE, N_("Without their net variance, the refits would take {change}.")
        )
        if study.from_runs:
            raise CannotCheck(
                _("The runs show the variance from the seed, and not that from the training data.")
            )
        if study.from_folds:
            raise Undecided(
                _("Folds share most of their training rows, so they show only part of the variance."),
                Needs(other=_("It needs the recipe itself (--estimator), to refit it on other {cases}.")),
            )
        return None
    is_large = clearly_saves(finest, VARIANCE_WARNING)
    message = N_(
        "The model's predictions depend much on the training sample: that causes about {share} of its "
        "{error}."
    )
    if study.from_runs:
        message = N_(
            "The model's predictions depend much on its random seed: that causes about {share} of its "
            "{error}."
        )
    elif parts and parts.is_mostly_from_seed:
        message = N_(
            "The model's predictions vary much from one training to another, mostly with its random seed: "
            "that causes about {share} of its {error}."
        )
    return Concern(
        severity=severity_for(result, study, is_large and not _learns_only_noise(result, study)),
        model=study.model,
        message=_(message, share=percent(round(share_saved(finest), 2)), error=_(LOSS_NAMES[finest.loss])),
        advice=sentences(_against_variance(result, study), on_more_data(result, study)),
        evidence=_variance_evidence(study),
    )


def _against_variance(result: Result, study: RecipeStudy) -> str:
    """Returns the advice for an unsteady recipe. Averaging is advised unless it was not seen to help."""
    helpful = {remedy.change for remedy in result.remedies if remedy.model == study.model}
    if study.bagging_over_one_fit and not helpful & {"bagging", "more members"}:
        return _("Make the model simpler. Averaging many such models is not sure to help much.")
    if study.from_runs:
        return _("Average the predictions of several runs, or train so that the runs agree more.")
    if study.is_bagged:
        return _("Give it more members, or make each of them simpler.")
    return _("Average many such models, as a forest does, or make the model simpler.")


def _variance_evidence(study: RecipeStudy) -> str:
    """Returns how large the variance of the refits is, and how much of the loss bagging would really save."""
    variance = _(
        "Without their net variance, the {made:,} refits would take {items}.",
        made=study.made,
        items=listed(map(describe_saving, study.bagging)),
    )
    over_one_fit = study.bagging_over_one_fit
    if over_one_fit is None:
        return variance
    return sentences(
        variance, _("Against one fit, bagging takes {change}.", change=describe_saving(over_one_fit))
    )


def _gap_that_matters(result: Result, overfit: Overfit) -> float:
    """Returns the smallest gap between the scores on training rows and on new rows that is overfitting."""
    metric = result.metric(overfit.metric)
    lead = metric.sign * (overfit.training - overfit.no_information)
    return max(LOST_LEAD * lead, LEAST_GAP * metric.shortfall(overfit.no_information))


def _lost_lead(result: Result, overfit: Overfit) -> float | None:
    """Returns the share of the training score's lead over guessing that new rows lose.

    It is None unless the gap is large by the estimate, and the interval proves at least a third of it.
    """
    metric, unseen = result.metric(overfit.metric), overfit.unseen
    if unseen.value is None or unseen.ends is None:
        return None
    sign = metric.sign
    lead, gap = sign * (overfit.training - overfit.no_information), sign * (overfit.training - unseen.value)
    least_gap = min(sign * (overfit.training - end) for end in unseen.ends)
    is_large = gap >= _gap_that_matters(result, overfit)
    return min(gap / lead, 1.0) if lead > 0 and is_large and least_gap >= gap / 3 else None


def _learns_only_noise(result: Result, study: RecipeStudy) -> bool:
    """Returns whether new rows lose nearly all of the training score's lead over guessing."""
    return study.overfit is not None and (_lost_lead(result, study.overfit) or 0) >= NEARLY_ALL


def _overfitting(result: Result, study: RecipeStudy) -> Concern | None:
    """Returns a concern if new rows lose most of the lead over guessing that the training rows show."""
    overfit = study.overfit
    if overfit is None:
        raise CannotCheck(_("No metric has an interval for the recipe's score on new {cases}."))
    if (result.data.training_rows or result.rows) < FEWEST_ROWS:
        growth = FEWEST_ROWS / (result.data.training_rows or result.rows)
        raise Undecided(
            _(
                "Below {fewest_rows} training rows, the score on new {cases} is too uncertain.",
                fewest_rows=FEWEST_ROWS,
            ),
            times_the_rows(growth, result, rows_of_the_table(result)),
        )
    lost = _lost_lead(result, overfit)
    if lost is None:
        _rule_out_gap(result, overfit)
        return None

    by_reference = study.reference.over_total if study.reference else None
    if by_reference and not clearly_saves(by_reference, BIAS_NOTE):
        by_reference = None
    # A forest also knows its training rows by heart, and is none the worse for it.
    does_harm = by_reference is not None or lost >= NEARLY_ALL
    if does_harm:
        remedy = sentences(_("Make it follow single {cases} less closely."), on_more_data(result, study))
    else:
        remedy = _("Nothing here shows that a simpler model would do better.")
    metric, decimals = result.metric(overfit.metric), decimals_for(overfit.unseen)
    is_timed = result.data.time is not None
    return Concern(
        severity=severity_for(result, study, does_harm and not _warns_of_variance(result, study)),
        model=study.model,
        message=sentences(
            _(
                "The model does far better on the {cases} it was trained on than on new ones: its {what} is "
                "{training} against {value}.",
                what=plain_name(metric),
                training=number(overfit.training, decimals),
                value=number(overfit.unseen.value, decimals),
            ),
            _not_from_the_test_set(result),
        ),
        advice=sentences(
            _("Never quote its training score."),
            remedy,
            is_timed and _("The new {cases} are also later ones, so look for a change over time."),
        ),
        evidence=sentences(
            _(
                "{label} on new {cases} is {estimate}, and the no-information score is {no_information}: "
                "{share} of the training score's lead is lost.",
                label=metric.label,
                estimate=with_span(overfit.unseen),
                no_information=number(overfit.no_information, decimals),
                share=percent(lost),
            ),
            not is_timed and _("The score on new {cases} is an average over several fits."),
            by_reference and _("The reference model takes {change}.", change=describe_saving(by_reference)),
        ),
    )


def _not_from_the_test_set(result: Result) -> str | None:
    """Returns a sentence on where the score on new rows comes from, if the report's is a test set's."""
    if result.data.scored != "test" or result.data.time is not None:
        return None
    return _("The second figure is from the refits, not from the test set.")


def _rule_out_gap(result: Result, overfit: Overfit) -> None:
    """Raises Undecided if the interval on new rows allows a gap to the training score that matters."""
    metric = result.metric(overfit.metric)
    widest = max(metric.sign * (overfit.training - end) for end in overfit.unseen.ends or [overfit.training])
    limit = _gap_that_matters(result, overfit)
    if widest > 0 and widest >= limit:
        doubt = Doubt(overfit.unseen, lambda score: metric.sign * (overfit.training - score) >= limit)
        raise Undecided(
            sentences(
                _(
                    "{label} is {training} on the training rows and {estimate} on new ones.",
                    label=metric.label,
                    training=number(overfit.training, decimals_for(overfit.unseen)),
                    estimate=with_span(overfit.unseen),
                ),
                _not_from_the_test_set(result),
            ),
            to_settle([doubt], result, rows_of_the_table(result)),
        )


def _warns_of_variance(result: Result, study: RecipeStudy) -> bool:
    """Returns whether the rule on high variance already warns about this recipe."""
    if not (study.bagging and clearly_saves(study.bagging[-1], VARIANCE_NOTE)):
        return False
    concern = _high_variance(result, study)
    return concern is not None and concern.severity == "warning"


_COULD_SAVE = "The upper end of the saving is of that size."
_CLEAR = "by the estimate, while its interval shows half that"


RULES: tuple[Rule, ...] = (
    Rule(
        code=HIGH_BIAS,
        question=N_("Does the model find the patterns that a flexible one finds?"),
        fires_when=(
            f"A reference model saves {BIAS_NOTE:.0%} of the recipe's bias in squared error, error rate or "
            f"misranked pairs {_CLEAR}, and {LEAST_OF_TRIVIAL:.0%} of the loss of ignoring the input or "
            f"{LEAST_OF_OWN:.0%} of its own. A warning from {BIAS_WARNING:.0%}, for the model under review."
        ),
        check=each_recipe(_high_bias),
        applies=has_recipes,
        undecided_when=_COULD_SAVE,
        priority=Priority.BACKGROUND,
    ),
    Rule(
        code=HIGH_VARIANCE,
        question=N_("Does the model give much the same answers when trained on another sample?"),
        fires_when=(
            f"Net variance is {VARIANCE_NOTE:.0%} of the squared error or Brier score (without "
            f"probabilities, of the error rate) {_CLEAR}. A warning from {VARIANCE_WARNING:.0%}, for the "
            "model under review, unless it learns nothing but noise. Repeats under --fold serve in place "
            "of refits."
        ),
        check=each_recipe(_high_variance),
        applies=lambda result: result.stability is not None,
        undecided_when=(
            "The upper end of the saving is of that size, or it comes from folds, which understate it."
        ),
        priority=Priority.BACKGROUND,
    ),
    Rule(
        code=OVERFITTING,
        question=N_("Does what the model learns in training carry over to new {cases}?"),
        fires_when=(
            f"On new rows the recipe loses {LOST_LEAD:.0%} of its training score's lead over guessing, and "
            f"{LEAST_GAP:.0%} of the way from guessing to perfect; a third of that gap by the interval. A "
            "warning for the model under review if nearly all the lead is lost or the reference model "
            "clearly does better, unless high-variance already warns."
        ),
        check=each_recipe(_overfitting),
        applies=has_recipes,
        undecided_when=(
            f"The interval allows a gap of that size, or there are under {FEWEST_ROWS} training rows."
        ),
        priority=Priority.BACKGROUND,
    ),
)
