"""Where a recipe's error comes from: its average prediction, or the refits' scatter around it."""

import numpy as np

from reportgen.analysis.refits.moments import Moments, losses_for
from reportgen.analysis.refits.scores import histogram
from reportgen.result.base import Histogram
from reportgen.result.stability import Decomposition, Loss, MeasuredOn
from reportgen.wording import _

_FLIP_BINS = 10


def decomposition_of(model: str, moments: Moments, loss: Loss, on: MeasuredOn) -> Decomposition:
    rows = moments.rows
    parts = moments.parts(loss) if len(rows) else None
    if parts is None:
        reason = _("no row was predicted by two refits")
        if len(rows):
            reason = _("some refits give probabilities of exactly 0 or 1, so it would measure their clipping")
        return Decomposition(
            model=model, loss=loss, total=None, bias=None, variance=None, net_variance=None, reason=reason
        )
    total, bias, variance = (
        moments.over_rows(part, rows) for part in (parts.total, parts.bias, parts.variance)
    )
    net = total - bias if loss == "zero_one" else variance
    return Decomposition(
        model=model, loss=loss, total=total, bias=bias, variance=variance, net_variance=net, measured_on=on
    )


def instability(moments: Moments) -> Histogram | None:
    """Rows by how often their label differs from their usual one, or by their predictions' deviation."""
    loss = losses_for(moments.like)[0]
    parts = moments.parts(loss) if len(moments.rows) else None
    if parts is None:
        return None
    if loss == "squared":
        return histogram(np.sqrt(parts.variance))
    counts, edges = np.histogram(parts.variance, _FLIP_BINS, (0, max(0.5, parts.variance.max())))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())
