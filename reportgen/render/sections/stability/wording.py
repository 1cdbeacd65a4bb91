"""The sentences on whether a recipe is weak or unsteady, and on what would improve it."""

from collections.abc import Iterator, Sequence

from reportgen.render.sections.stability.layout import remedies_loss, studies
from reportgen.render.shared import lookup
from reportgen.result.audit import Result
from reportgen.result.digits import percent, two_figures
from reportgen.result.stability import HIGH_BIAS, HIGH_VARIANCE, OVERFITTING, Decomposition, MoreData, Remedy
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, listed, quoted, sentences

_DIAGNOSES = {
    HIGH_BIAS: N_("The recipe {model} underfits these data."),
    HIGH_VARIANCE: N_("The recipe {model} is unstable."),
    OVERFITTING: N_("The recipe {model} is much better on its training rows than on new ones."),
}
_CHANGES = {
    "more data": N_("more data"),
    "bagging": N_("averaging many such models (bagging)"),
    "a flexible model": N_("a flexible model such as a forest"),
    "more members": N_("more members in the ensemble"),
}
_MOST_PROJECTED = 0.5
"""Where a learning curve points at no error at all, no more than this share of it is promised."""
_SEED_THAT_MATTERS = 0.005
"""A smaller share of the error would be printed as none."""


def conclusion(result: Result) -> str | None:
    """Returns the diagnosis of the model under review, or of the first recipe if that was not refitted."""
    names = [study.model for study in studies(result)]
    if not names:
        return None
    model = result.reviewed if result.reviewed in names else names[0]
    diagnosis = " ".join(filter(None, _diagnosis(result, model)))
    return diagnosis or _("The refits of {model} gave no usable score.", model=quoted(model))


def details_conclusion(result: Result) -> str | None:
    """Returns the opening of the appendix, or None if nothing was refitted."""
    return _("The figures behind the section on stability.") if studies(result) else None


def _diagnosis(result: Result, model: str) -> Iterator[str | None]:
    """Yields what is wrong with a recipe, what would help, and how much of its error is luck."""
    codes = {finding.code for finding in result.findings if finding.model == model}
    yield from (_(text, model=quoted(model)) for code, text in _DIAGNOSES.items() if code in codes)
    yield _what_would_help(result, model)
    metric = lookup.leading_metric(result, (score.metric for score in result.refits if score.model == model))
    if metric:
        yield _if_retrained(result, model, metric)
    parts = result.finest_decomposition(model)
    if parts:
        yield _luck_of_training(parts)
        yield _fixed_seed(parts)


def weak_or_unsteady(result: Result, shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields page one's sentences on bias and variance that the findings in `shown` do not already say."""
    if result.runs_of(result.reviewed):  # the seed alone cannot answer the question
        return
    parts = result.finest_decomposition(result.reviewed)
    if parts:
        yield _short_answer(result)
        if not lookup.is_among(HIGH_VARIANCE, shown):
            yield _luck_of_training(parts)
        yield _fixed_seed(parts)
        if not lookup.is_among(HIGH_BIAS, shown):
            yield _against_a_flexible_model(result)
    elif any(decomposition.model == result.reviewed for decomposition in result.decompositions):
        yield _("Its refits leave no error that could be split between the two.")
    yield _if_retrained(result, result.reviewed, result.headline.name)


def remedies_to_try(result: Result) -> Iterator[str | None]:
    """Yields page one's next step, if some change was measured to help the model under review."""
    if any(remedy.model == result.reviewed for remedy in result.remedies):
        yield _what_would_help(result, result.reviewed)


def _short_answer(result: Result) -> str:
    """Returns the short answer. Bias includes noise, so only a finding may call a model weak."""
    is_weak, is_unsteady = lookup.fired(result, HIGH_BIAS), lookup.fired(result, HIGH_VARIANCE)
    is_steady = lookup.is_cleared(result, HIGH_VARIANCE)
    if is_weak and is_unsteady:
        return _("It is both.")
    if is_weak:
        return _("It is stable, but underfitted.") if is_steady else _("It is underfitted.")
    if is_unsteady:
        return _("It is unstable.")
    return _("It is stable.") if is_steady else _("Neither is proven.")


def _share_of_variance(parts: Decomposition) -> float:
    """Returns the net variance as a share of the error, rounded to two decimals and kept within 0 and 1."""
    share = round((parts.net_variance or 0) / (parts.total or 1), 2)
    return min(max(share, 0.0), 1.0)


def _luck_of_training(parts: Decomposition) -> str:
    """Returns the sentence that splits the error into net variance and bias."""
    share = percent(_share_of_variance(parts))
    if parts.measured_on == "training runs":
        return _(
            "About {share} of its error comes from the seed, and averaging many runs would remove that. "
            "Other training data would add variance of its own, which runs cannot show.",
            share=share,
        )
    if parts.measured_on == "repeated folds":  # folds share most of their training rows
        return _("At least {share} of its error is variance from training.", share=share)
    if _share_of_variance(parts) == 0:
        return _(
            "Next to none of its error is variance from training; the rest is systematic error or noise."
        )
    if parts.is_mostly_from_seed:
        return _(
            "About {share} of its error is variance from training, mostly from its random seed. The rest is "
            "systematic error, or noise that no model could remove.",
            share=share,
        )
    return _(
        "About {share} of its error is variance, which depends on the training sample. The rest is bias "
        "(systematic error), or noise that no model could remove.",
        share=share,
    )


def _fixed_seed(parts: Decomposition) -> str | None:
    """Returns that the audit fixed the recipe's seed, unless the seed makes next to no difference."""
    if parts.hidden_by_fixed_seed >= _SEED_THAT_MATTERS:
        return _(
            "It sets no random seed, so the audit fixed one. Another seed moves its predictions "
            "more than other {cases} do; an audit can count that too (--vary-model-seed)."
        )
    if (parts.fixed_seed_variance or 0) >= _SEED_THAT_MATTERS * (parts.total or 1):
        return _("It sets no random seed, so these figures are for one that the audit fixed.")
    return None


def _against_a_flexible_model(result: Result) -> str | None:
    """Returns what is known of the bias, which only a better model can tell from noise."""
    if lookup.fired(result, HIGH_BIAS):
        return _("A more flexible model finds patterns that it misses.")
    for remedy in result.remedies:
        if (remedy.model, remedy.change) == (result.reviewed, "a flexible model"):
            return _(
                "A more flexible model takes about {share} off its {loss}, but that does not prove this one "
                "underfitted.",
                share=percent(round(remedy.saves, 2)),
                loss=remedies_loss(result, remedy.model),
            )
    if lookup.passed(result, HIGH_BIAS):
        return _("A more flexible model removes too little of the systematic error to matter.")
    if lookup.undecided(result, HIGH_BIAS):
        return _("Whether a more flexible model would have less systematic error is not settled.")
    return next((check.reason for check in lookup.checks(result, "skipped") if check.code == HIGH_BIAS), None)


def _if_retrained(result: Result, model: str, metric: str) -> str | None:
    """Returns how far the score would move if the model were trained on another sample."""
    refit, score = result.refit(metric, model), result.estimate(metric, model)
    if refit is None or refit.moves is None or score is None:
        return None
    return _(
        "Trained on another sample, its {label} would mostly move by no more than {size} either way.",
        label=lookup.label(result, metric),
        size=two_figures(refit.moves),
    )


def name_of_change(result: Result, remedy: Remedy) -> str:
    """Returns the remedy in words.

    A bagged recipe may be a forest already, so for it the flexible model is described more exactly.
    """
    is_bagged = any(study.is_bagged for study in studies(result) if study.model == remedy.model)
    if is_bagged and remedy.change == "a flexible model":
        return _("a large ensemble of deep, extremely randomised trees")
    return _(_CHANGES[remedy.change])


def _what_would_help(result: Result, model: str) -> str | None:
    """Returns the changes that would help a recipe, best first, and what more data would do."""
    record = next((projection for projection in result.more_data if projection.model == model), None)
    changes = [name_of_change(result, remedy) for remedy in result.remedies if remedy.model == model]
    if record is None:
        return None
    if not changes:
        return sentences(_("No change that was tried is sure to help much."), more_data(record))
    ranking = (
        _("What would help most is {first}; then {others}.", first=changes[0], others=listed(changes[1:]))
        if len(changes) > 1
        else _("What would help most is {first}.", first=changes[0])
    )
    return sentences(ranking, more_data(record))


def more_data(record: MoreData) -> str:
    """Returns how much of the error four times the rows would remove, by the learning curve."""
    if record.gain.ends is None:
        return _("Whether more data would help is unclear: {reason}.", reason=record.gain.reason)
    low, high = (round(max(end, 0), 2) for end in record.gain.ends)
    message = {
        "helps": N_("More data would help: four times the {cases} should take {share} off its error."),
        "little": N_(
            "More data would help little: four times the {cases} should take {share} off its error."
        ),
        "unclear": N_(
            "Whether more data would help is unclear: four times the {cases} could take {share} off its "
            "error."
        ),
    }[record.outcome]
    return _(message, share=_projected_share(0 if record.outcome == "little" else low, high))


def _projected_share(low: float, high: float) -> str:
    """Returns in words the range of the share of the error that more data would remove.

    A projection is cut off at none and at all of the error. An end that lies there is no estimate, so it is
    not given as a figure.
    """
    if high == 0:
        return _("next to nothing")
    if high >= 1 and low > _MOST_PROJECTED:
        return _("more than {share}", share=percent(_MOST_PROJECTED))
    if high >= 1:
        return _("{share} or more", share=percent(low)) if low else _("any amount")
    if low == 0:
        return _("up to {value}", value=percent(high))
    if low == high:
        return _("about {share}", share=percent(low))
    return _("{low} to {high}", low=percent(low), high=percent(high))
