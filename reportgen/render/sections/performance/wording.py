"""The sentences on how the model's score compares with a guess."""

from collections.abc import Iterator, Sequence

from reportgen.metrics.confusion import RECALL
from reportgen.render.shared import lookup
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE, Baseline, against_last_value
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, quoted, sentence, sentences

_AGAINST_BASELINE = {
    "better": N_("The {metric} of {model} is {score}, clearly better than the baseline's {theirs}."),
    "worse": N_("The {metric} of {model} is {score}, clearly worse than the baseline's {theirs}."),
    "indistinguishable": N_(
        "The {metric} of {model} is {score}, not clearly different from the baseline's {theirs}."
    ),
    None: N_("The {metric} of {model} is {score}."),
}
_SEEMINGLY_AGAINST_BASELINE = _AGAINST_BASELINE | {
    "better": N_("The {metric} of {model} is {score}, which seems better than the baseline's {theirs}."),
    "worse": N_("The {metric} of {model} is {score}, which seems worse than the baseline's {theirs}."),
}
# By the outcome, and by whether the interval of the lead is reliable.
_AGAINST_A_GUESS = {
    ("better", True): N_("By {label} it does clearly better than the baseline, which ignores the input."),
    ("worse", True): N_("By {label} it does clearly worse than the baseline, which ignores the input."),
    ("better", False): N_("By {label} it seems to do better than the baseline, which ignores the input."),
    ("worse", False): N_("By {label} it seems to do worse than the baseline, which ignores the input."),
}
_AGAINST_THE_OPPONENT = {
    ("better", True): N_("It clearly wins more often than it loses."),
    ("worse", True): N_("It clearly loses more often than it wins."),
    ("better", False): N_("It seems to win more often than it loses."),
    ("worse", False): N_("It seems to lose more often than it wins."),
}


def conclusion(result: Result) -> str | None:
    """Returns the first metric that was estimated, set against its baseline."""
    estimates = (result.estimate(info.name) for info in result.metrics)
    estimate = next(filter(None, estimates), None)
    if estimate is None:
        return None
    label, baseline = lookup.label(result, estimate.metric), result.baseline(estimate.metric)
    if estimate.value is None:
        return sentences(
            _("The {label} cannot be given.", label=label),
            sentence(estimate.reason or _("it is undefined on these {cases}")),
        )
    messages = _SEEMINGLY_AGAINST_BASELINE if baseline and _is_unreliable(baseline) else _AGAINST_BASELINE
    comparison = _(
        messages[baseline.outcome if baseline else None],
        metric=label,
        model=quoted(result.reviewed),
        score=with_span(estimate),
        theirs=number(baseline.value, decimals_for(estimate)) if baseline else None,
    )
    return sentences(
        comparison,
        _("That interval may be too narrow.") if estimate.unreliable else None,
        against_last_value(result.last_value) if result.last_value else None,
    )


def details_conclusion(result: Result) -> str | None:
    """Returns the opening of the appendix, or None if nothing was scored."""
    if conclusion(result) is None:
        return None
    default = _(
        "Nobody chose a threshold, so the metrics that need one are at the default of {cut:g}.",
        cut=result.threshold or 0,
    )
    return sentences(
        _("These are all the scores of the model under review, against their baselines."),
        default if result.has_default_threshold else None,
    )


def _is_unreliable(baseline: Baseline) -> bool:
    """Returns whether the interval of the model's lead over the baseline may be too narrow."""
    return bool(baseline.lead and baseline.lead.unreliable)


def how_good(result: Result, _shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields page one's sentences on whether the headline is defined, and whether it beats a guess."""
    score, label = result.score(result.headline.name), lookup.label(result, result.headline.name)
    is_undefined = score is None or (score.value is None and not score.is_infinite)
    if is_undefined and result.data.scored != "unlabelled":
        yield _("Its {label} cannot be worked out from these data.", label=label)
    if lookup.status(result, NO_BETTER_THAN_BASELINE) == "skipped" and result.headline.direction is None:
        yield _(
            "It was not compared with a baseline, since {label} has no better direction. Add a metric that "
            "has one, or give yours a direction (--metric, reportgen.Metric).",
            label=label,
        )
    elif not (lookup.fired(result, NO_BETTER_THAN_BASELINE) or lookup.fired(result, INVERTED_SCORE)):
        yield _against_a_guess(result)


def names_the_headline(result: Result) -> bool:
    """Returns whether those sentences name the headline metric, so that the next need not repeat it."""
    return lookup.label(result, result.headline.name) in sentences(*how_good(result, ()))


def _against_a_guess(result: Result) -> str | None:
    """Returns how the headline compares with a guess, or with the previous value once it beats the guess."""
    baseline = result.baseline(result.headline.name)
    if baseline is None or baseline.outcome is None:
        return None
    if baseline.outcome == "better" and result.last_value:
        return against_last_value(result.last_value)
    if result.items:  # marks have no baseline but that of a contest
        undecided = N_("These data do not show whether it wins more often than it loses.")
        return _(_AGAINST_THE_OPPONENT.get((baseline.outcome, not _is_unreliable(baseline)), undecided))
    message = _AGAINST_A_GUESS.get(
        (baseline.outcome, not _is_unreliable(baseline)),
        N_("By {label}, these data do not show that it beats the baseline, which ignores the input."),
    )
    comparison = _(message, label=lookup.label(result, baseline.metric))
    score = result.score(baseline.metric)
    if baseline.outcome == "indistinguishable" or score is None or score.ends is None:
        return comparison
    low, high = score.ends
    if low <= baseline.value <= high:  # the table would seem to contradict the sentence
        return sentences(
            comparison,
            _(
                "The interval holds the baseline only because both rise and fall together from sample "
                "to sample."
            ),
        )
    return comparison


def finds_nothing(result: Result, _shown: Sequence[Finding]) -> Iterator[str]:
    """Yields that the model flags no event, unless a threshold that nobody chose is the cause."""
    recall = result.score(RECALL.name)
    if recall is not None and recall.value == 0 and not result.has_idle_threshold:
        yield _("It flags none of the {events}.")
