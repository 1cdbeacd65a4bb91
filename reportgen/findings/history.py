"""Findings about this run beside the last one."""

from collections.abc import Iterator

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.sizes import plain_name
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.performance import MetricInfo
from reportgen.result.verdicts import Change
from reportgen.wording import N_, _, sentences

DROP_THAT_MATTERS = 0.05


def _has_history(result: Result) -> bool:
    return result.since_last_run is not None


def _stale_data(result: Result) -> Iterator[Concern]:
    since = result.since_last_run
    if since is None or not since.same_data:
        return
    evidence = _(
        "Both runs have the same rows, in some order; the data hash is {data_hash}.",
        data_hash=result.provenance.data_hash[:16],
    )
    if since.repeated:
        yield Concern(
            "warning",
            None,
            _("The data is the same as in the last run, so this audit says nothing new."),
            _("Check that the job delivering the data still runs, and that the audit reads its newest file."),
            evidence,
        )
    else:
        yield Concern(
            "note",
            None,
            _("The data is the same as in the last run; only the model or the settings have changed."),
            _("Confirm on new data: choosing among models on the same rows flatters the one chosen."),
            evidence,
        )


def _performance_drop(result: Result) -> Iterator[Concern]:
    since = result.since_last_run
    assert since is not None
    if since.repeated and not since.changes and not since.incomparable:
        raise Undecided(_("All earlier runs had these same data, so there is nothing to compare with."))
    if since.incomparable:
        raise CannotCheck(sentences(_("The last run cannot be compared with this one."), since.incomparable))
    usable = [change for change in since.changes if change.outcome and not change.unreliable]
    if not usable:
        raise CannotCheck(_("No metric has a reliable interval in both runs."))
    drops = [
        c
        for c in usable
        if c.outcome == "worse" and _matters(abs(c.now - c.before), c, result.metric(c.metric))
    ]
    if drops:
        first, decimals = drops[0], decimals_for(drops[0])
        metric = result.metric(first.metric)
        changes = "; ".join(f"{result.metric(c.metric).label} {with_span(c, signed=True)}" for c in drops)
        what = (
            plain_name(metric) if metric == result.headline else _("figure for “{plain}”", plain=metric.plain)
        )
        yield Concern(
            "warning",
            result.reviewed,
            _(
                "The model does worse than on {previous_created}, by more than chance explains: its {what} "
                "went from {before} to {now}.",
                previous_created=since.previous_created[:10],
                what=what,
                before=number(first.before, decimals),
                now=number(first.now, decimals),
            ),
            _("Look for what changed between the two runs: the cases, the data feed or the model."),
            _("Changes, allowing for the number of metrics: {changes}.", changes=changes),
        )
        return
    for change in usable:
        metric = result.metric(change.metric)
        drop = max(-metric.sign * end for end in change.unadjusted or change.ends or (0,))
        if drop > 0 and _matters(drop, change, metric):
            size = number(drop, decimals_for(change))
            raise Undecided(
                _(
                    "No drop is proven, but {label} could have worsened by up to {size}.",
                    label=metric.label,
                    size=size,
                )
            )


def _matters(drop: float, change: Change, metric: MetricInfo) -> bool:
    return drop >= DROP_THAT_MATTERS * metric.shortfall(change.before)


RULES: tuple[Rule, ...] = (
    Rule(
        "stale-data",
        N_("Is the data new since the last run?"),
        "The data has the same hash as in the latest stored run. A warning when the figures are the same "
        "too; a note when the model or the settings changed them.",
        _stale_data,
        _has_history,
        doubts_audit=True,
    ),
    Rule(
        "performance-drop",
        N_("Has performance held since the last run?"),
        "The interval of a metric's change lies wholly on the worse side of zero, and the metric's distance "
        f"from a perfect score has grown by {DROP_THAT_MATTERS:.0%} or more. The headline is judged at the "
        "audit's confidence; the other metrics share half that error rate. "
        "Unreliable intervals do not count.",
        _performance_drop,
        _has_history,
        undecided_when="The worse end of a change is of that size. `no performance-drop` still passes, and "
        "says how large a drop is possible.",
        passes_undecided=True,
    ),
)
HISTORY_CODES = tuple(rule.code for rule in RULES)
