"""Findings about this run beside the last one."""

from collections.abc import Iterator

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.sizes import plain_name
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.monitoring import Change, SinceLastRun
from reportgen.result.performance import MetricInfo
from reportgen.result.phrases import change_decimals, earlier_run
from reportgen.wording import N_, _, sentences

DROP_THAT_MATTERS = 0.05


def _has_history(result: Result) -> bool:
    return result.since_last_run is not None


def _stale_data(result: Result) -> Iterator[Concern]:
    since = result.since_last_run
    if since is None or not (since.same_data or since.repeats_older):
        return
    evidence = _(
        "Both runs have the same {cases}, in some order; the data hash is {data_hash}.",
        data_hash=result.provenance.data_hash[:16],
    )
    if since.repeated or since.repeats_older:
        yield Concern(
            "warning",
            None,
            _("The data is the same as in the last run, so this audit says nothing new.")
            if since.repeated
            else _(
                "The data is the same as in the run of {when}, so this audit says nothing new.",
                when=since.repeats_older,
            ),
            _("Check that the job delivering the data still runs, and that the audit reads its newest file."),
            evidence,
        )
    else:
        yield Concern(
            "note",
            None,
            _("The data is the same as in the last run; only the model or the settings have changed."),
            _("Confirm on new data: choosing among models on the same {cases} flatters the one chosen."),
            evidence,
        )


def _model_part(change: Change) -> Interval | None:
    return change.model if change.model and change.outcome and not change.model.unreliable else None


def _worst_end(interval: Interval, metric: MetricInfo, *, is_at_least: bool = False) -> float:
    """How large a drop the interval allows, or with `is_at_least` proves."""
    drops = [-metric.sign * end for end in interval.ends or (0,)]
    return min(drops) if is_at_least else max(drops)


def _matters(drop: float, change: Change, metric: MetricInfo) -> bool:
    return drop > 0 and drop >= DROP_THAT_MATTERS * metric.shortfall(change.before + (change.population or 0))


def _drops(since: SinceLastRun, result: Result) -> list[Change]:
    return [
        change
        for change in since.changes
        if (part := _model_part(change))
        and _worst_end(part, metric := result.metric(change.metric), is_at_least=True) > 0
        and _matters(abs(part.value or 0), change, metric)
    ]


def _dropped(since: SinceLastRun, drops: list[Change], result: Result) -> Concern:
    first, decimals = drops[0], change_decimals(result, drops[0])
    metric, population = result.metric(first.metric), round(first.population or 0, decimals)
    before, now, implied = (number(x, decimals) for x in (first.before, first.now, first.before + population))
    figures = _("It went from {before} to {now}.", before=before, now=now)
    changes = (f"{result.metric(c.metric).label} {with_span(c.model or c, signed=True)}" for c in drops)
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
        "warning",
        result.reviewed,
        sentences(
            _(message, earlier=earlier_run(since), what=plain_name(metric)),
            are_figures_first and figures,
            population and _("The change in the cases alone would have given {implied}.", implied=implied),
        ),
        _("Look for what changed: the model, the data feed, or what the outcome means."),
        sentences(
            not are_figures_first and figures,
            _(
                "The model's part of each change, allowing for the number of metrics: {changes}.",
                changes="; ".join(changes),
            ),
        ),
    )


def _performance_drop(result: Result) -> Iterator[Concern]:
    both = [since for since in (result.since_last_run, result.since_reference) if since]
    for since in sorted(both, key=lambda one: not one.is_reference):  # as page one does
        if drops := _drops(since, result):
            yield _dropped(since, drops, result)
            return
    for since in both:
        if since.damaged:
            raise CannotCheck(_("The last run, {name}, is damaged.", name=since.damaged[0]))
        if since.incomparable:
            raise CannotCheck(
                sentences(
                    _("It cannot be compared with {earlier}.", earlier=earlier_run(since)), since.incomparable
                )
            )
    usable = [(change, part) for since in both for change in since.changes if (part := _model_part(change))]
    if not any(since.changes for since in both):
        raise Undecided(_("All earlier runs had these same data, so there is nothing to compare with."))
    if not usable:
        raise CannotCheck(_("No metric has a reliable interval in both runs."))
    for change, part in usable:
        metric = result.metric(change.metric)
        if _matters(drop := _worst_end(part, metric), change, metric):
            size = number(drop, decimals_for(change))
            if change.outcome == "worse" and _matters(abs(change.value or 0), change, metric):
                raise CannotCheck(
                    _(
                        "{label} has clearly worsened. The cases may explain that, but the model's part "
                        "could be as large as {size}.",
                        label=metric.label,
                        size=size,
                    )
                )
            raise Undecided(
                _(
                    "No drop is proven, but {label} could have worsened by up to {size}.",
                    label=metric.label,
                    size=size,
                )
            )


RULES: tuple[Rule, ...] = (
    Rule(
        "stale-data",
        N_("Is the data new since the last run?"),
        "The data has the same hash as in an earlier run. A warning when the figures are the same too; a "
        "note when it is the last run's, and the model or the settings changed them.",
        _stale_data,
        _has_history,
        labels="none",
        doubts_audit=True,
    ),
    Rule(
        "performance-drop",
        N_("Has performance held since earlier runs?"),
        "Against the last run or the fixed point, the interval of the model's part of a metric's change lies "
        f"wholly on the worse side of zero, and is {DROP_THAT_MATTERS:.0%} of its distance from a perfect "
        "score. The headline is judged at the audit's confidence; the other metrics share half that error "
        "rate, and the fixed point gets two fifths of both. Unreliable intervals do not count.",
        _performance_drop,
        lambda result: bool(result.since_last_run or result.since_reference),
        labels="all",
        undecided_when="The worse end of a change is of that size. `no performance-drop` still passes, and "
        "says how large a drop is possible, unless the whole change is proven: then it is inconclusive.",
        passes_undecided=True,
    ),
)
HISTORY_CODES = (*(rule.code for rule in RULES), "population-shift")
