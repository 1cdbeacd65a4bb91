"""Whether an audit judges recipes or single fits."""

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.refitted import Refits


def judged_recipes(context: Context) -> Refits | None:
    """Returns the refits if the audit judges recipes by their expected scores, and None if it judges fits."""
    refits = context.refits
    if refits is None or not refits.are_judged:
        return None
    if context.original:  # the audit is being read again, with a column's groups resampled
        return refits.for_new_groups(str(context.dataset.sampling.cluster_name))
    return refits
