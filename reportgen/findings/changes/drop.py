"""The rule on scores that have fallen since earlier runs."""

from collections.abc import Iterator, Sequence

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import in_both_runs, to_settle
from reportgen.findings.common.sizes import plain_name
from reportgen.findings.drift import shifts_of_cases
from reportgen.metrics.catalogue import traits_of
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.changes import (
    PERFORMANCE_DROP,
    Change,
    SinceLastRun,
    change_decimals,
    earlier_run,
    has_drop,
)
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.scores import MetricInfo
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _, sentences

DROP_THAT_MATTERS = 0.05
"""A drop matters from this share of the earlier distance from a perfect score."""


def _model_part(change: Change) -> Interval | None:
    """Returns the part of a change that the mix of cases does not explain, if its interval is reliable."""
    return change.model if change.model and change.outcome and not change.model.unreliable else None


def _worst_end(interval: Interval, metric: MetricInfo, *, is_at_least: bool = False) -> float:
    """Returns the largest drop that the interval allows, or with `is_at_least` the drop that it proves."""
    drops_at_ends = [-metric.sign * end for end in interval.ends or (0,)]
    return min(drops_at_ends) if is_at_least else max(drops_at_ends)


def leading_metric(metrics: Sequence[MetricInfo]) -> MetricInfo:
    """Returns the headline, or if that is neither better high nor low, the first metric that is."""
    return next((metric for metric in metrics if metric.direction), metrics[0])


def _tolerated(result: Result) -> float | None:
    """Returns the X of `no performance-drop beyond X`, if that is required."""
    return result.drop_criteria.beyond if result.drop_criteria else None


def _counts(change: Change, result: Result) -> bool:
    """Returns whether a fall in this metric can be a drop."""
    criteria = result.drop_criteria
    if criteria is None or change.metric == leading_metric(result.metrics).name:
        return True
    return criteria.beyond is None and change.metric in criteria.metrics


def _is_sizeable(fall: float, change: Change, metric: MetricInfo) -> bool:
    """Returns whether a fall is worth a word, given the score that the mix of cases would explain."""
    return fall > 0 and fall >= DROP_THAT_MATTERS * metric.shortfall(change.before + (change.population or 0))


def _matters(fall: float, change: Change, result: Result) -> bool:
    """Returns whether a fall of this size in this metric would be a drop."""
    if not _counts(change, result):
        return False
    tolerated = _tolerated(result)
    return _is_sizeable(fall, change, result.metric(change.metric)) if tolerated is None else fall > tolerated


def _falls(since: SinceLastRun, result: Result) -> Iterator[tuple[Change, float, float]]:
    """Yields each change whose model's part is clearly a fall, with its estimated and its proven size."""
    for change in since.changes:
        part = _model_part(change)
        proven = _worst_end(part, result.metric(change.metric), is_at_least=True) if part else 0
        if part and proven > 0:
            yield change, abs(part.value or 0), proven


def _drops(since: SinceLastRun, result: Result) -> list[Change]:
    """Returns the falls that are drops. A size that the user has set must be proven, as any bound must."""
    return [
        change
        for change, estimated, proven in _falls(since, result)
        if _matters(estimated, change, result)
        and proven > (_tolerated(result) or 0)
        and not _may_be_the_cases(change, since, result)
    ]


def _may_be_the_cases(change: Change, since: SinceLastRun, result: Result) -> bool:
    """Returns whether a change that cannot be split may come from a clear shift in a watched column.

    It may unless one of the metrics that can be split shows that the model has got worse.
    """
    if not change.is_unsplit:
        return False
    has_shifted = since.shifted or any(not drift.is_output for drift in shifts_of_cases(result))
    return bool(has_shifted) and not any(
        other.population is not None and _is_sizeable(size, other, result.metric(other.metric))
        for other, size, _proven in _falls(since, result)
    )


def _comparisons(result: Result) -> list[SinceLastRun]:
    """Returns the comparisons that were made. A reference comes first, as on page one."""
    made = filter(None, (result.since_last_run, result.since_reference))
    return sorted(made, key=lambda since: not since.is_reference)


def _drop_of(result: Result) -> tuple[SinceLastRun, list[Change]] | None:
    """Returns the first comparison that shows a drop, with the changes that are drops; None if none does."""
    for since in _comparisons(result):
        if not since.is_training and (drops := _drops(since, result)):
            return since, drops
    return None


def with_dropped_metrics(result: Result) -> Result:
    """Returns the result with the metrics that dropped, which the history page names."""
    drop = _drop_of(result) if has_drop(result.findings) else None
    if drop is None:
        return result
    since, drops = drop
    field = "since_last_run" if since is result.since_last_run else "since_reference"
    return result.model_copy(
        update={field: since.model_copy(update={"dropped": [each.metric for each in drops]})}
    )


def _trade(since: SinceLastRun, fall: Change, result: Result) -> str | None:
    """Returns that the fall bought a gain at the threshold, or None if it did not.

    It did if another metric of the decisions has risen, and no metric of the scores themselves has fallen.
    """

    def is_of_decisions(change: Change) -> bool:
        metric = result.metric(change.metric)
        return (metric.given or traits_of(metric).needs) == "labels"

    def gain(change: Change) -> float:
        """Returns the gain that both the change and its model's part show, in widths of its interval."""
        low, high = change.unadjusted or (0, 0)
        sign = result.metric(change.metric).sign
        least = min(sign * (each.value or 0) for each in (change, change.model or change))
        return least / (high - low) if high > low else 0

    fallen = [change for change, _estimated, _proven in _falls(since, result)]
    rivals = [change for change in since.changes if change.outcome and is_of_decisions(change)]
    best = max(rivals, key=gain, default=None)
    if (
        result.data.positive is None
        or best is None
        or gain(best) <= 0
        or not all(map(is_of_decisions, fallen))
    ):
        return None
    decimals = change_decimals(best, result.score(best.metric))
    return _(
        "That is a trade at the threshold: its {what} went from {before} to {now}.",
        what=plain_name(result.metric(best.metric)),
        before=number(best.before, decimals),
        now=number(best.now, decimals),
    )


def _parts(falls: list[Change], result: Result) -> str:
    """Returns the evidence: the model's part of each fall."""
    changes = (
        f"{result.metric(fall.metric).label} {with_span(fall.model or fall, signed=True)}" for fall in falls
    )
    return _(
        "The model's part of each change, allowing for the number of metrics: {changes}.",
        changes=_("; ").join(changes),
    )


def _figures(change: Change, result: Result) -> tuple[str, str | None]:
    """Returns a sentence with the two scores, and one on what the cases alone would have given, if any."""
    decimals = change_decimals(change, result.score(change.metric))
    population = round(change.population or 0, decimals)
    before, now, implied = (
        number(score, decimals) for score in (change.before, change.now, change.before + population)
    )
    of_cases = _("The change in the cases alone would have given {implied}.", implied=implied)
    return _("It went from {before} to {now}.", before=before, now=now), of_cases if population else None


def _dropped(since: SinceLastRun, drops: list[Change], result: Result) -> Concern:
    """Returns the warning about the drops, which leads with the first."""
    first, metric = drops[0], result.metric(drops[0].metric)
    figures, of_cases = _figures(first, result)
    # A favourable change in the cases can hide the model's drop from the plain comparison.
    is_hidden = bool(of_cases) and first.outcome != "worse" and metric.sign * (first.population or 0) > 0
    are_figures_first = is_hidden or metric != result.headline
    message = (
        N_(
            "Allowing for the change in the cases, the model does worse than in {earlier}, by more than "
            "chance explains, in its {what}."
        )
        if is_hidden
        else N_("The model does worse than in {earlier}, by more than chance explains, in its {what}.")
    )
    return Concern(
        severity="warning",
        model=result.reviewed,
        message=sentences(
            _(message, earlier=earlier_run(since), what=plain_name(metric)),
            are_figures_first and figures,
            of_cases,
            metric != result.headline and _trade(since, first, result),
        ),
        advice=sentences(
            _("Look for what changed: the model, the data feed, or what the outcome means."),
            since.is_reference
            and not since.is_paired
            and _("But if the model was trained on the reference's rows, the gap is optimism and no change."),
        ),
        evidence=sentences(not are_figures_first and figures, _parts(drops, result)),
    )


def _noted(since: SinceLastRun, falls: list[Change], result: Result) -> Concern:
    """Returns the note about falls that are no drop, which leads with the first."""
    first, metric = falls[0], result.metric(falls[0].metric)
    if _counts(first, result):
        why = _("That is not clearly more than the requirements allow.")
        advice = _("Watch whether it goes on falling.")
    else:
        why = _trade(since, first, result) or _("That metric does not count towards a drop.")
        advice = _("If that metric matters, state a requirement on it.")
    return Concern(
        severity="note",
        model=result.reviewed,
        message=sentences(
            _(
                "The model's {what} is worse than expected from {earlier}.",
                what=plain_name(metric),
                earlier=earlier_run(since),
            ),
            *_figures(first, result),
            why,
        ),
        advice=advice,
        evidence=_parts(falls, result),
        is_expected=True,
    )


def _performance_drop(result: Result) -> Iterator[Concern]:
    """Yields a warning if the model has clearly got worse. It passes only if the headline was compared."""
    if drop := _drop_of(result):
        yield _dropped(*drop, result)
        return
    comparisons = _comparisons(result)
    for since in (since for since in comparisons if not since.is_training):
        falls = [
            change
            for change, size, _proven in _falls(since, result)
            if _is_sizeable(size, change, result.metric(change.metric))
            and not _may_be_the_cases(change, since, result)
        ]
        if falls:
            yield _noted(since, falls, result)
            break
    _rule_out_drop(comparisons, result)


def _needs_of(change: Change, result: Result) -> Needs:
    """Returns what would rule out a drop that matters in the model's part of this change."""
    assert change.model is not None
    metric = result.metric(change.metric)
    doubt = Doubt(
        change.model,
        matters=lambda value: _matters(-metric.sign * value, change, result),
        sound=0,
        family=change.family,
    )
    return in_both_runs(to_settle([doubt], result))


def _rule_out_drop(comparisons: list[SinceLastRun], result: Result) -> None:
    """Raises unless the comparisons, with the last run and with the reference, rule out a drop."""
    if not any(since.changes or since.damaged or since.incomparable for since in comparisons):
        raise Undecided(
            _("All earlier runs had these same data, so there is nothing to compare with."),
            Needs(other=_("It needs a run on other data.")),
        )
    for since in comparisons:
        reason = (
            _why_unchecked(since, result) or _unproven_size(since, result) or _unexplained_fall(since, result)
        )
        if reason:
            raise CannotCheck(reason)
    # Other metrics do not stand in for the headline. The first runs only add to the last, but a reference
    # was asked for.
    required = [since for since in comparisons if since.is_reference]
    for group in (comparisons, required or comparisons):
        reason = _why_no_headline(group, result)
        if reason:
            raise CannotCheck(reason)
    for change in (change for since in comparisons for change in since.changes):
        metric, part = result.metric(change.metric), _model_part(change)
        drop = _worst_end(part, metric) if part else 0
        if _matters(drop, change, result):
            raise Undecided(
                _(
                    "No drop is proven, but {label} could have worsened by up to {size}.",
                    label=metric.label,
                    size=number(drop, decimals_for(change)),
                ),
                _needs_of(change, result),
            )


def _why_unchecked(since: SinceLastRun, result: Result) -> str | None:
    """Returns why this comparison cannot show a drop, or None if it can."""
    if since.damaged:
        return _("The last run, {name}, is damaged.", name=since.damaged[0])
    if since.incomparable:
        return sentences(
            _("It cannot be compared with {earlier}.", earlier=earlier_run(since)), since.incomparable
        )
    if since.is_training and (_drops(since, result) or _unexplained_fall(since, result)):
        return _(
            "The model was trained on the reference's rows, so the gap to them is optimism and no change. "
            "Give a reference that it has not seen."
        )
    return None


def _unproven_size(since: SinceLastRun, result: Result) -> str | None:
    """Returns a sentence on a clear fall that seems, but is not proven, larger than is tolerated."""
    for change, estimated, proven in _falls(since, result):
        if _may_be_the_cases(change, since, result):
            continue
        if _matters(min(estimated, -result.metric(change.metric).sign * (change.value or 0)), change, result):
            decimals = decimals_for(change)
            return _(
                "{label} seems to have worsened by {size}, but the true size could be as small as {least}.",
                label=result.metric(change.metric).label,
                size=number(estimated, decimals),
                least=number(proven, decimals),
            )
    return None


def _unexplained_fall(since: SinceLastRun, result: Result) -> str | None:
    """Returns a sentence on a metric that has clearly fallen, where the cases are not shown to explain it.

    For the headline, a part of the model's that matters must be ruled out. Required metrics move with the
    mix of cases as a matter of course, so they count only if most of their fall seems to be the model's.
    """
    for change in since.changes:
        metric, part = result.metric(change.metric), change.model
        if change.outcome != "worse" or part is None or not _matters(abs(change.value or 0), change, result):
            continue
        worst, estimate = _worst_end(part, metric), -metric.sign * (part.value or 0)
        is_mostly_the_models = estimate > abs(change.value or 0) / 2 and _matters(estimate, change, result)
        if _matters(worst, change, result) and (
            metric == leading_metric(result.metrics) or is_mostly_the_models
        ):
            if change.unreliable:
                return _(
                    "{label} seems to have worsened, but the evidence is unreliable.", label=metric.label
                )
            return _(
                "{label} has clearly worsened. The cases may explain that, but the model's part could be as "
                "large as {size}.",
                label=metric.label,
                size=number(worst, decimals_for(change)),
            )
    return None


def _why_no_headline(comparisons: list[SinceLastRun], result: Result) -> str | None:
    """Returns why none of the comparisons has a reliable change in the headline, or None if one has."""
    metric = leading_metric(result.metrics)
    changes = [change for since in comparisons for change in since.changes if change.metric == metric.name]
    if any(part and part.ends for part in map(_model_part, changes)):
        return None
    doubt = next((change.model.unreliable for change in changes if change.model), None)
    if doubt:
        return _(
            "The change in {label} has no reliable interval: {reason}.", label=metric.label, reason=doubt
        )
    return _("The change in {label} could not be measured.", label=metric.label)


RULES: tuple[Rule, ...] = (
    Rule(
        code=PERFORMANCE_DROP,
        question=N_("Has performance held since earlier runs?"),
        fires_when=(
            "Against the last run or the fixed point, the interval of the model's part of the change in the "
            "headline, or in a metric that a requirement names, lies wholly on the worse side of zero, and "
            f"the part is {DROP_THAT_MATTERS:.0%} of the distance from a perfect score. With `no "
            "performance-drop beyond X`, the headline's interval must lie wholly beyond X. Any other such "
            "fall is a note, which fails no `no performance-drop`. Unreliable intervals do not count."
        ),
        check=_performance_drop,
        applies=lambda result: bool(result.since_last_run or result.since_reference),
        labels="all",
        undecided_when=(
            "The worse end of a change is of that size. `no performance-drop` still passes, and says how "
            "large a drop is possible. It is inconclusive if the whole change is proven, if a clear "
            "fall seems to be beyond X, or if the headline has no reliable interval in both runs."
        ),
        passes_undecided=True,
        priority=Priority.OVERSIGHT,
    ),
)
