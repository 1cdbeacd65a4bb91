"""Where a recipe's error comes from: its average prediction, or the refits' scatter around it."""

import numpy as np

from reportgen.analysis.refits.moments import Parts, losses_for
from reportgen.analysis.refits.results import SeriesResults, Side
from reportgen.analysis.refits.scores import histogram, mean_and_range
from reportgen.result.base import Histogram
from reportgen.result.stability import BiasVarianceCurve, CurvePoint, Decomposition, Loss
from reportgen.wording import _

_FLIP_BINS = 10


def decompose(model: str, result: SeriesResults, loss: Loss) -> Decomposition:
    side = result.side
    rows = side.moments.rows
    parts = side.moments.parts(loss) if len(rows) else None
    if parts is None:
        reason = _("no row was predicted by two refits")
        if len(rows):
            reason = _("some refits give probabilities of exactly 0 or 1, so it would measure their clipping")
        return Decomposition(
            model=model, loss=loss, total=None, bias=None, variance=None, net_variance=None, reason=reason
        )
    total, bias, variance = (side.mean(part, rows) for part in (parts.total, parts.bias, parts.variance))
    seed_share = _seed_share(result, loss, parts)
    return Decomposition(
        model=model,
        loss=loss,
        total=total,
        bias=bias,
        variance=variance,
        net_variance=total - bias if loss == "zero_one" else variance,
        data_variance=None if seed_share is None else variance * (1 - seed_share),
        seed_variance=None if seed_share is None else variance * seed_share,
        measured_on="held-out rows" if result.held_out else "out-of-bag rows",
    )


def _seed_share(result: SeriesResults, loss: Loss, parts: Parts) -> float | None:
    """How far apart two fits on the same rows are, as a share of how far apart any two are."""
    if loss not in result.twin_distance:
        return None
    side, moments = result.side, result.side.moments
    rows = moments.rows
    twins = side.mean(result.twin_distance[loss][rows] / moments.count[rows], rows)
    any_two = side.mean(moments.disagreement() if loss == "zero_one" else 2 * parts.variance, rows)
    return min(twins / any_two, 1.0) if any_two else 0.0


def instability(side: Side) -> Histogram | None:
    """Rows by how often their label differs from their usual one, or by their predictions' deviation."""
    loss = losses_for(side.moments.like)[0]
    parts = side.moments.parts(loss) if len(side.moments.rows) else None
    if parts is None:
        return None
    if loss == "squared":
        return histogram(np.sqrt(parts.variance))
    counts, edges = np.histogram(parts.variance, _FLIP_BINS, (0, max(0.5, parts.variance.max())))
    return Histogram(edges=edges.tolist(), counts=counts.tolist())


def curve(over: str, results: dict[str, SeriesResults]) -> BiasVarianceCurve | None:
    first = next(iter(results.values()))
    loss, points = losses_for(first.like)[0], []
    for label, result in results.items():
        parts = decompose(label, result, loss)
        if parts.total is not None and parts.bias is not None and parts.net_variance is not None:
            score = mean_and_range(result.side.scores[:, :1].ravel())[0]
            points.append(
                CurvePoint(
                    label=label,
                    total=parts.total,
                    bias=parts.bias,
                    net_variance=parts.net_variance,
                    score=score,
                )
            )
    if len(points) < 2:
        return None
    metric = first.series.metrics[0].name if first.series.metrics else loss
    return BiasVarianceCurve(over=over, loss=loss, metric=metric, points=points)
