"""Have the cases shifted since earlier runs, and do those with an outcome stand for those without?"""

from reportgen.analysis.drift.losses import Losses
from reportgen.analysis.drift.pending import pending_of
from reportgen.analysis.drift.since import drift_since
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.versions import columns_of_versions
from reportgen.history.earlier import Earlier
from reportgen.result.audit import Result
from reportgen.result.drift import DriftPart, Pending


def applies(context: Context) -> bool:
    """Returns whether the reviewed model has predictions. They need no outcomes."""
    return context.has_predictions


def measure(context: Context) -> DriftPart:
    """Returns the rows that still lack an outcome. Drift needs an earlier run, so `compare` adds it."""
    if not context.is_labelled:
        return DriftPart(pending=Pending(rows=context.outputs.rows.cases, share=1.0))
    by_weight = context.dataset.origin.is_weighted_sample
    return DriftPart(pending=pending_of(context.outputs, context.dataset.models, by_weight=by_weight))


def compare(context: Context, now: Result, earlier: Earlier) -> DriftPart:
    """Returns the drift of the model's output and of each watched column."""
    if not (earlier.reference or earlier.entries):
        return DriftPart(pending=now.pending)
    fixed = earlier.baseline_for(now)[:1]
    drift, uncompared = drift_since(now, earlier, fixed, context.outputs, Losses.of(context))
    versions = columns_of_versions(context.outputs.rows, now) if earlier.watches_all else []
    return DriftPart(
        drift=[one for one in drift if one.is_output or one.column not in versions],
        uncompared=[one for one in uncompared if one.is_output or one.column not in versions],
        pending=now.pending,
    )
