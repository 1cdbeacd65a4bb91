"""Page one's answers to two questions: is the model weak or unsteady, and do its parts fail together?"""

from collections.abc import Sequence

from reportgen.render import choice_conclusions, lookup
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, percent
from reportgen.result.error_overlap import ErrorOverlap
from reportgen.result.stability import HIGH_BIAS, HIGH_VARIANCE, Decomposition
from reportgen.result.verdicts import Finding
from reportgen.tasks import task_of
from reportgen.wording import _


def steadiness(result: Result, shown: Sequence[Finding]) -> list[str]:
    """Returns the sentences on bias and variance that the findings in `shown` do not already say.

    The list is empty unless the model under review was refitted.
    """
    retrained = choice_conclusions.retrained(result, result.reviewed, result.headline.name)
    if (parts := lookup.finest_decomposition(result, result.reviewed)) is None:
        is_refitted = any(one.model == result.reviewed for one in result.decompositions)
        unsplit = is_refitted and _("Its refits leave no error that could be split between the two.")
        return [text for text in (unsplit, retrained) if text]
    told = {finding.code for finding in shown if not result.is_about_rival(finding)}
    answer = (
        _diagnosis(result),
        HIGH_VARIANCE not in told and luck_of_training(parts),
        HIGH_BIAS not in told and _against_a_flexible_model(result),
        retrained,
    )
    return [text for text in answer if text]


def _diagnosis(result: Result) -> str:
    """Returns the short answer. Bias includes noise, so only a finding may call a model weak."""
    is_weak, is_unsteady = lookup.fired(result, HIGH_BIAS), lookup.fired(result, HIGH_VARIANCE)
    is_steady = lookup.is_cleared(result, HIGH_VARIANCE)
    if is_weak and is_unsteady:
        return _("It is both.")
    if is_weak:
        return _("It is steady, but weak.") if is_steady else _("It is weak.")
    if is_unsteady:
        return _("It is unsteady.")
    return _("It is steady.") if is_steady else _("Neither is proven.")


def luck_of_training(parts: Decomposition) -> str:
    """Returns the sentence that splits the error into net variance and bias."""
    share = percent(lookup.share_of_variance(parts))
    if parts.measured_on == "repeated folds":  # folds share most of their training rows
        return _("At least {share} of its error comes from the luck of training.", share=share)
    if lookup.share_of_variance(parts) == 0:
        return _(
            "Next to none of its error comes from the luck of training; the rest is systematic error or "
            "noise."
        )
    return _(
        "About {share} of its error comes from which {cases} it happened to be trained on. The rest "
        "is systematic error, or noise that no model could remove.",
        share=share,
    )


def _against_a_flexible_model(result: Result) -> str | None:
    """Returns what is known of the bias, which only a better model can tell from noise."""
    if lookup.fired(result, HIGH_BIAS):
        return _("A more flexible model finds patterns that it misses.")
    if any((one.model, one.change) == (result.reviewed, "a flexible model") for one in result.remedies):
        return _("A more flexible model does better, but that does not prove this one weak.")
    if lookup.passed(result, HIGH_BIAS):
        return _("A more flexible model removes too little of the systematic error to matter.")
    if lookup.undecided(result, HIGH_BIAS):
        return _("Whether a more flexible model would have less systematic error is not settled.")
    return next((check.reason for check in lookup.checks(result, "skipped") if check.code == HIGH_BIAS), None)


def joint_failures(result: Result) -> list[str]:
    """Returns the sentences on the members of the model under review, or none if it is no ensemble."""
    overlap = next((one for one in result.error_overlap if one.model == result.reviewed), None)
    if overlap is None:
        return []
    size = len(overlap.members)
    if overlap.distinct_members == 1:
        return [_("Its {size:,} parts all make the same predictions, so they are worth one.", size=size)]
    return [text for text in (*_how_alike(overlap), _gain_from_combining(result, overlap)) if text]


def _how_alike(overlap: ErrorOverlap) -> list[str]:
    size, ratio = len(overlap.members), overlap.joint_error_interval
    if overlap.joint_error_ratio is not None:
        told = _(
            "On average, two of its {size:,} parts are both wrong {times} times as often as if they erred "
            "independently.",
            size=size,
            times=number(overlap.joint_error_ratio, min(1, decimals_for(ratio)) if ratio else 1),
        )
        are_alike = overlap.joint_error_ratio > 1
    elif overlap.mean_correlation is not None:
        told = _(
            "The errors of its {size:,} parts have a correlation of {correlation}, where 0 is unrelated and "
            "1 is alike.",
            size=size,
            correlation=number(overlap.mean_correlation, 2),
        )
        are_alike = overlap.mean_correlation > 0
    else:
        return [_("Its {size:,} parts make too few mistakes here to tell.", size=size)]
    return [told, _("Some overlap is normal, since hard {cases} are hard for all.")] if are_alike else [told]


def _gain_from_combining(result: Result, overlap: ErrorOverlap) -> str | None:
    """Returns the ensemble's error beside its average member's, which shows whether the overlap matters."""
    together = overlap.ensemble_error
    if together is None and not overlap.vote_is_hypothetical:
        together = overlap.vote_error
    if together is None or overlap.member_error == 0:
        return None
    if task_of(result).predicts_numbers:
        return _(
            "Combined, they have {share} of the squared error of the average part.",
            share=percent(round(together / overlap.member_error, 2)),
        )
    return _(
        "Combined, they are wrong on {together} of {cases}, against {alone} for the average part.",
        together=percent(together),
        alone=percent(overlap.member_error),
    )
