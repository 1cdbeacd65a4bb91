"""Splits a recipe's loss into bias, the loss of its average prediction, and variance, the rest."""

import numpy as np

from reportgen.analysis.refits.moments import Moments, losses_for
from reportgen.analysis.refits.scores import histogram
from reportgen.result.base import Histogram
from reportgen.result.stability import Decomposition, Loss, MeasuredOn
from reportgen.wording import _

_FLIP_BINS = 10


def decomposition_of(model: str, moments: Moments, loss: Loss, on: MeasuredOn) -> Decomposition:
    """Returns the mean loss with its bias and variance, or the reason why it cannot be split."""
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
    # Under the zero-one loss, variance helps on the rows whose usual label is wrong (Domingos 2000).
    net = total - bias if loss == "zero_one" else variance
    return Decomposition(
        model=model, loss=loss, total=total, bias=bias, variance=variance, net_variance=net, measured_on=on
    )


def instability(moments: Moments) -> Histogram | None:
    """Returns a histogram of how much each row's prediction varies between refits.

    For numbers that is the standard deviation. For classes it is the share of refits that do not give the
    row's most frequent label.
    """
    loss = losses_for(moments.like)[0]
    parts = moments.parts(loss) if len(moments.rows) else None
    if parts is None:
        return None
    if loss == "squared":
        return histogram(np.sqrt(parts.variance))
    counts, edges = np.histogram(parts.variance, _FLIP_BINS, (0, max(0.5, parts.variance.max())))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())
