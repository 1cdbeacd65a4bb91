"""How have the scores changed since the last run, and since the fixed point?

The fixed point is the --reference, or else the first runs in the history.
"""

from reportgen.analysis.changes.metric_changes import MetricChanges
from reportgen.analysis.changes.profile import profile_of
from reportgen.analysis.changes.since import since_fixed_point, since_last_run
from reportgen.analysis.shared.context import Context
from reportgen.history.earlier import Earlier
from reportgen.result.audit import Result
from reportgen.result.changes import ChangesPart


def applies(context: Context) -> bool:
    """Returns True: any run may be compared with a reference or a history, and with later runs."""
    return True


def measure(context: Context) -> ChangesPart:
    """Returns what this run keeps for later ones to compare with."""
    profile = profile_of(context) if context.has_predictions else None
    return ChangesPart(drop_criteria=context.drop_criteria, profile=profile)


def compare(context: Context, now: Result, earlier: Earlier) -> ChangesPart:
    """Returns the changes since the earlier runs, and the scores that those runs imply for these rows."""
    last = earlier.run_to_compare(now)
    baseline_runs = earlier.baseline_for(now)
    expected = []
    # Earlier scores imply nothing here if the runs differ in what they measure.
    if context.has_predictions and baseline_runs and not baseline_runs[0].differences_from(now):
        outputs = context.outputs
        broken = {found.column for found in now.breaks if not (found.is_waived or found.may_be_population)}
        sound = {name: values for name, values in outputs.rows.watched.items() if name not in broken}
        comparison = MetricChanges(now, baseline_runs, context.metrics)
        expected = comparison.allowing_for(sound, outputs.bootstrap).expected(outputs)
    since_last = since_last_run(context, now, earlier, last)
    return ChangesPart(
        drop_criteria=now.drop_criteria,
        since_last_run=since_last,
        since_reference=since_fixed_point(context, now, earlier, last),
        expected=expected,
        profile=now.profile,
        later_periods=earlier.later_periods if since_last is None else 0,
    )
