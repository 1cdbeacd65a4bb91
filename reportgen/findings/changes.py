"""The rules on this run beside earlier ones: is its data new, and have its scores held?"""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import in_both_runs, to_settle
from reportgen.findings.common.sizes import plain_name
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.changes import (
    PERFORMANCE_DROP,
    STALE_DATA,
    Change,
    SinceLastRun,
    change_decimals,
    earlier_run,
)
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.scores import MetricInfo
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _, sentences

DROP_THAT_MATTERS = 0.05
"""A drop matters from this share of the earlier distance from a perfect score."""


def _has_history(result: Result) -> bool:
    """Returns whether there is an earlier run to compare with."""
    return result.since_last_run is not None


def _stale_data(result: Result) -> Iterator[Concern]:
    """Yields a concern if an earlier run had the same data."""
    since = result.since_last_run
    assert since is not None
    if not (since.same_data or since.repeats_older):
        if since.damaged:
            raise CannotCheck(_("The last run, {name}, is damaged.", name=since.damaged[0]))
        return
    evidence = _(
        "Both runs have the same {cases}, in some order; the data hash is {data_hash}.",
        data_hash=result.provenance.data_hash[:16],
    )
    if since.repeated or since.repeats_older:
        yield Concern(
            severity="warning",
            model=None,
            message=_("The data is the same as in the last run, so this audit says nothing new.")
            if since.repeated
            else _(
                "The data is the same as in the run of {when}, so this audit says nothing new.",
                when=since.repeats_older,
            ),
            advice=_(
                "Check that the job delivering the data still runs, and that the audit reads its newest file."
            ),
            evidence=evidence,
        )
    else:
        yield Concern(
            severity="note",
            model=None,
            message=_(
                "The data is the same as in the last run; only the model or the settings have changed."
            ),
            advice=_(
                "Confirm on new data: choosing among models on the same {cases} flatters the one chosen."
            ),
            evidence=evidence,
        )


def _model_part(change: Change) -> Interval | None:
    """Returns the part of a change that the mix of cases does not explain, if its interval is reliable."""
    return change.model if change.model and change.outcome and not change.model.unreliable else None


def _worst_end(interval: Interval, metric: MetricInfo, *, is_at_least: bool = False) -> float:
    """Returns the largest drop that the interval allows, or with `is_at_least` the drop that it proves."""
    drops_at_ends = [-metric.sign * end for end in interval.ends or (0,)]
    return min(drops_at_ends) if is_at_least else max(drops_at_ends)


def _matters(drop: float, change: Change, metric: MetricInfo) -> bool:
    """Returns whether a drop of this size matters, given the score that the mix of cases would explain."""
    return drop > 0 and drop >= DROP_THAT_MATTERS * metric.shortfall(change.before + (change.population or 0))


def _drops(since: SinceLastRun, result: Result) -> list[Change]:
    """Returns the changes in which the model's part is clearly a drop, of a size that matters."""
    drops = []
    for change in since.changes:
        part = _model_part(change)
        if part is None:
            continue
        metric = result.metric(change.metric)
        is_proven = _worst_end(part, metric, is_at_least=True) > 0
        if is_proven and _matters(abs(part.value or 0), change, metric):
            drops.append(change)
    return drops


def _dropped(since: SinceLastRun, drops: list[Change], result: Result) -> Concern:
    """Returns the warning about the drops, which leads with the first."""
    first = drops[0]
    decimals = change_decimals(first, result.score(first.metric))
    metric, population = result.metric(first.metric), round(first.population or 0, decimals)
    before, now, implied = (
        number(score, decimals) for score in (first.before, first.now, first.before + population)
    )
    figures = _("It went from {before} to {now}.", before=before, now=now)
    changes = (
        f"{result.metric(drop.metric).label} {with_span(drop.model or drop, signed=True)}" for drop in drops
    )
    # A favourable change in the cases can hide the model's drop from the plain comparison.
    is_hidden = first.outcome != "worse" and metric.sign * population > 0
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
            population and _("The change in the cases alone would have given {implied}.", implied=implied),
        ),
        advice=sentences(
            _("Look for what changed: the model, the data feed, or what the outcome means."),
            since.is_reference
            and not since.is_paired
            and _("But if the model was trained on the reference's rows, the gap is optimism and no change."),
        ),
        evidence=sentences(
            not are_figures_first and figures,
            _(
                "The model's part of each change, allowing for the number of metrics: {changes}.",
                changes="; ".join(changes),
            ),
        ),
    )


def _performance_drop(result: Result) -> Iterator[Concern]:
    """Yields a warning if the model has clearly got worse. It passes only if the headline was compared."""
    comparisons = [since for since in (result.since_last_run, result.since_reference) if since]
    # The reference comes first, as on page one.
    for since in sorted(comparisons, key=lambda each: not each.is_reference):
        drops = [] if since.is_training else _drops(since, result)
        if drops:
            yield _dropped(since, drops, result)
            return
    _rule_out_drop(comparisons, result)


def _needs_of(change: Change, result: Result) -> Needs:
    """Returns what would rule out a drop that matters in the model's part of this change."""
    assert change.model is not None
    metric = result.metric(change.metric)
    doubt = Doubt(
        change.model,
        matters=lambda value: _matters(-metric.sign * value, change, metric),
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
        reason = _why_unchecked(since, result) or _unexplained_fall(since, result)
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
        if _matters(drop, change, metric):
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


def _leading_metric(result: Result) -> MetricInfo:
    """Returns the headline, or if that is neither better high nor low, the first metric that is."""
    return next((metric for metric in result.metrics if metric.direction), result.headline)


def _unexplained_fall(since: SinceLastRun, result: Result) -> str | None:
    """Returns a sentence on a metric that has clearly fallen, where the cases are not shown to explain it.

    For the headline, a part of the model's that matters must be ruled out. The other metrics move with the
    mix of cases as a matter of course, so they count only if most of their fall seems to be the model's.
    """
    for change in since.changes:
        metric, part = result.metric(change.metric), change.model
        if change.outcome != "worse" or part is None or not _matters(abs(change.value or 0), change, metric):
            continue
        worst, estimate = _worst_end(part, metric), -metric.sign * (part.value or 0)
        is_mostly_the_models = estimate > abs(change.value or 0) / 2 and _matters(estimate, change, metric)
        if _matters(worst, change, metric) and (metric == _leading_metric(result) or is_mostly_the_models):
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
    metric = _leading_metric(result)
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
        code=STALE_DATA,
        question=N_("Is the data new since the last run?"),
        fires_when=(
            "The data has the same hash as in an earlier run. A warning when the figures are the same too; "
            "a note when it is the last run's, and the model or the settings changed them."
        ),
        check=_stale_data,
        applies=_has_history,
        labels="none",
        doubts_audit=True,
        priority=Priority.OVERSIGHT,
    ),
    Rule(
        code=PERFORMANCE_DROP,
        question=N_("Has performance held since earlier runs?"),
        fires_when=(
            "Against the last run or the fixed point, the interval of the model's part of a metric's "
            f"change lies wholly on the worse side of zero, and is {DROP_THAT_MATTERS:.0%} of its distance "
            "from a perfect score. The headline is judged at the audit's confidence; the other metrics "
            "share half that error rate, and the fixed point gets two fifths of both. Unreliable intervals "
            "do not count."
        ),
        check=_performance_drop,
        applies=lambda result: bool(result.since_last_run or result.since_reference),
        labels="all",
        undecided_when=(
            "The worse end of a change is of that size. `no performance-drop` still passes, and says how "
            "large a drop is possible. It is inconclusive if the whole change is proven, or if the "
            "headline has no reliable interval in both runs."
        ),
        passes_undecided=True,
        priority=Priority.OVERSIGHT,
    ),
)
