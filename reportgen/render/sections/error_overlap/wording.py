"""The sentences on how often the members of an ensemble fail together, and on what that costs."""

from collections.abc import Iterator, Sequence

from reportgen.metrics.ranking import ROC_AUC
from reportgen.render.sections.error_overlap.ensembles import leading
from reportgen.render.shared import lookup
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, percent
from reportgen.result.error_overlap import ErrorOverlap
from reportgen.result.verdicts import Finding
from reportgen.tasks import task_of
from reportgen.wording import _, quoted, sentences


def conclusion(result: Result) -> str | None:
    """Returns how far the leading set of members fail together, and how many they are worth."""
    if not result.error_overlap:
        return None
    overlap = leading(result)
    size = len(overlap.members)
    if result.runs_of(overlap.model):
        members = _("The {size:,} runs of {model}", size=size, model=quoted(overlap.model))
    elif overlap.model:
        members = _("The {size:,} members of {model}", size=size, model=quoted(overlap.model))
    else:
        members = _("The {size:,} models", size=size)
    if overlap.distinct_members == 1 and result.has_idle_threshold:
        return _(
            "{who} make the same decisions at the default threshold, whatever their scores.", who=members
        )
    if overlap.distinct_members == 1:
        return _("{who} all make the same predictions, so together they are worth one.", who=members)
    if overlap.effective_members is None:
        return _("{who} give too little to tell how far their errors coincide.", who=members)
    if overlap.joint_error_ratio is None:
        likeness = _(
            "{who} have errors with a correlation of {mean_correlation}.",
            who=members,
            mean_correlation=number(overlap.mean_correlation, 2),
        )
    else:
        likeness = _(
            "{who} fail together {joint_error_ratio} times as often as they would if independent.",
            who=members,
            joint_error_ratio=_joint_error_ratio(overlap),
        )
    if overlap.judged_by:  # what their labels are worth says little of their scores
        return sentences(likeness, _gain_from_combining(result, overlap))
    return sentences(likeness, _what_they_are_worth(overlap))


def details_conclusion(result: Result) -> str | None:
    """Returns the opening of the appendix, or None if no members were compared."""
    return _("The figures behind the section on error overlap.") if result.error_overlap else None


def _joint_error_ratio(overlap: ErrorOverlap) -> str:
    """Returns the ratio with one decimal, or with none if its interval is too wide for that."""
    interval = overlap.joint_error_interval
    return number(overlap.joint_error_ratio, min(1, decimals_for(interval)) if interval else 1)


def _is_explained_by_class(overlap: ErrorOverlap) -> bool:
    """Returns whether the members fail together, but not clearly so among rows of one true class."""
    within_classes = overlap.excess_ratio
    fail_together = (overlap.joint_error_ratio or 0) > 1
    return fail_together and within_classes is not None and (within_classes.low or 0) <= 1


def _what_they_are_worth(overlap: ErrorOverlap) -> str:
    """Returns how many independent members they are worth, unless the true class explains their overlap."""
    if _is_explained_by_class(overlap):
        return _("The true class alone can explain that: they are all weaker on the same class.")
    if overlap.worth is None:
        return _("Only {distinct_members:,} of them are distinct.", distinct_members=overlap.distinct_members)
    return _("They are equivalent to about {worth} independent ones.", worth=number(overlap.worth, 1))


def joint_failures(result: Result, _shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields page one's sentences on the members of the model under review, if it is an ensemble."""
    overlap = next((overlap for overlap in result.error_overlap if overlap.model == result.reviewed), None)
    if overlap is None or result.runs_of(result.reviewed):
        return
    if overlap.distinct_members == 1:
        yield _(
            "Its {size:,} members all make the same predictions, so they are worth one.",
            size=len(overlap.members),
        )
    else:
        yield from _how_alike(overlap)
        yield lookup.of_one_fit(result, _gain_from_combining(result, overlap))


def _how_alike(overlap: ErrorOverlap) -> list[str]:
    """Returns how far the members' errors coincide, and that some overlap is normal if there is any."""
    size = len(overlap.members)
    if overlap.joint_error_ratio is not None:
        likeness = _(
            "On average, two of its {size:,} members are both wrong {times} times as often as if they erred "
            "independently.",
            size=size,
            times=_joint_error_ratio(overlap),
        )
        are_alike = overlap.joint_error_ratio > 1
    elif overlap.mean_correlation is not None:
        likeness = _(
            "The errors of its {size:,} members have a correlation of {correlation}, where 0 is unrelated "
            "and 1 is alike.",
            size=size,
            correlation=number(overlap.mean_correlation, 2),
        )
        are_alike = overlap.mean_correlation > 0
    else:
        return [_("Its {size:,} members make too few mistakes here to tell.", size=size)]
    if _is_explained_by_class(overlap):
        return [likeness, _what_they_are_worth(overlap)]
    return (
        [likeness, _("Some overlap is normal, since hard {cases} are hard for all.")]
        if are_alike
        else [likeness]
    )


def _gain_from_combining(result: Result, overlap: ErrorOverlap) -> str | None:
    """Returns how the ensemble does at its job beside its average member: whether the overlap matters."""
    judged = overlap.losses(is_number=task_of(result).predicts_numbers)[0]
    if judged.member == 0 or (overlap.ensemble_error is None and overlap.vote_is_hypothetical):
        return None
    if judged.loss == "squared":
        return _(
            "Combined, they have {share} of the squared error of the average member.",
            share=percent(round(judged.ensemble / judged.member, 2)),
        )
    if judged.loss == "zero_one":
        return _(
            "Combined, they are wrong on {together} of {cases}, against {alone} for the average member.",
            together=percent(judged.ensemble),
            alone=percent(judged.member),
        )
    if judged.loss == "ranking":
        headline = result.estimate(ROC_AUC.name, overlap.model)
        decimals = decimals_for(headline) if headline else 2
        return _(
            "Combined, they have a ROC AUC of {together}, against {alone} for the average member.",
            together=number(1 - judged.ensemble, decimals),
            alone=number(1 - judged.member, decimals),
        )
    return _(
        "Combined, they have a Brier score of {together}, against {alone} for the average member.",
        together=number(judged.ensemble),
        alone=number(judged.member),
    )
