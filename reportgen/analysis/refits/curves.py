"""Bias and variance of one series of refits, and curves of them over a parameter or the training size."""

import numpy as np

from reportgen.analysis.refits.bias_variance import decomposition_of
from reportgen.analysis.refits.moments import Moments, Parts, losses_for
from reportgen.analysis.refits.results import SeriesResults
from reportgen.analysis.refits.scores import mean_and_range
from reportgen.result.stability import BiasVarianceCurve, CurvePoint, Decomposition, Loss
from reportgen.stats.arrays import Floats


def decompose(model: str, result: SeriesResults, loss: Loss) -> Decomposition:
    """Returns the series' bias and variance. With twin fits, the variance is split between data and seed.

    Twins are two fits on the same training set that differ only in their seed.
    """
    moments = result.side.moments
    decomposition = decomposition_of(
        model, moments, loss, "held-out rows" if result.held_out else "out-of-bag rows"
    )
    if decomposition.variance is None or loss not in result.twin_distance:
        return decomposition
    if result.series.reseed == "none":
        if result.is_repeatable is False:  # no seed was fixed, so the variance hides nothing
            return decomposition
        return decomposition.model_copy(update={"fixed_seed_variance": _variance_of_twins(result, loss)})
    parts = moments.parts(loss)
    if parts is None:
        return decomposition
    from_seed = decomposition.variance * _seed_share(result.twin_distance[loss], moments, loss, parts)
    return decomposition.model_copy(
        update={"data_variance": decomposition.variance - from_seed, "seed_variance": from_seed}
    )


def _variance_of_twins(result: SeriesResults, loss: Loss) -> float | None:
    """Returns the variance between fits that differ only in their seed, which is half their mean distance."""
    rows = np.flatnonzero(result.twin_count)
    if not len(rows):
        return None
    mean_distance = result.twin_distance[loss][rows] / result.twin_count[rows]
    return result.side.moments.over_rows(mean_distance, rows) / 2


def _seed_share(twin_distance: Floats, moments: Moments, loss: Loss, parts: Parts) -> float:
    """Returns the share of the variance that the model's seed causes.

    That is the distance between two fits on the same rows, over the distance between any two fits.
    """
    rows = moments.rows
    twins = moments.over_rows(twin_distance[rows] / moments.count[rows], rows)
    # The mean squared distance between two independent draws is twice their variance.
    distance = moments.disagreement() if loss == "zero_one" else 2 * parts.variance
    any_two = moments.over_rows(distance, rows)
    return min(twins / any_two, 1.0) if any_two else 0.0


def curve(over: str, results: dict[str, SeriesResults]) -> BiasVarianceCurve | None:
    """Returns a point for each series, or None if fewer than two can be decomposed."""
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
