"""The ROC and precision-recall curves, with pointwise bands.

A point's height is uncertain twice: in its own share, and in where along the curve its cut falls. The two
Wilson margins are joined by their correlation (Zou and Donner 2008), so a band has width on any sample.
"""

from collections.abc import Mapping

import numpy as np

from reportgen.analysis.shared.operating_points import OperatingPoints, banded, joined
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Curve
from reportgen.stats.arrays import Floats
from reportgen.stats.resampling.bootstrap import Bootstrap


def _from_origin(at_rising_cuts: Floats) -> Floats:
    """Returns the values in the order in which a curve passes them: from 0, as the cut falls."""
    return np.concatenate([[0.0], at_rising_cuts[::-1]])


def roc_curve(points: OperatingPoints) -> Curve:
    """Returns recall against the false-alarm rate, with its band."""
    recall, alarms = points.recall, points.false_alarm_rate
    x, y = _from_origin(alarms.value), _from_origin(recall.value)
    correlation = -recall.correlation(alarms)
    # The margin of the false-alarm rate becomes one of height by reading the curve at its ends.
    down_by_cut = (recall.value - np.interp(alarms.low, x, y)).clip(0)
    up_by_cut = np.interp(alarms.high, x, y) - recall.value
    low = recall.value - joined(recall.down, down_by_cut, correlation)
    high = recall.value + joined(recall.up, up_by_cut, correlation)
    # The true curve never falls, so neither does its band.
    low = np.minimum.accumulate(_from_origin(low)[::-1])[::-1]
    high = np.maximum.accumulate(_from_origin(high))
    return banded(x, y, low.clip(0, 1), high.clip(0, 1))


def rival_roc_curves(rivals: Mapping[str, Predictions], bootstrap: Bootstrap) -> dict[str, Curve]:
    """Returns the ROC curve of each rival that has one, without a band."""
    curves = {}
    for name, rival in rivals.items():
        points = OperatingPoints.of(rival, bootstrap)
        if points:
            x, y = _from_origin(points.false_alarm_rate.value), _from_origin(points.recall.value)
            curves[name] = Curve(x=x.tolist(), y=y.tolist())
    return curves


def precision_recall_curve(points: OperatingPoints) -> Curve:
    """Returns precision against recall, with its band."""
    recall, precision = points.recall, points.precision.value
    # At a given recall, precision depends only on the false alarms that there are for each true case.
    cases = points.share(points.positives, points.positives + points.false_alarms)
    alarms_per_case = points.false_alarms.total / points.positives.total

    def precision_with(alarms: Floats) -> Floats:
        return np.asarray(recall.value / np.maximum(recall.value + alarms, np.finfo(float).tiny))

    def margin(share_of_cases: Floats, recall_limit: Floats) -> Floats:
        """Returns one margin of precision, from the error in the false alarms and that in the cut's place."""
        by_alarms = precision_with(1 / np.maximum(share_of_cases, 1e-12) - 1)
        by_cut = precision_with(
            np.interp(recall_limit, _from_origin(recall.value), _from_origin(alarms_per_case))
        )
        return joined(np.abs(by_alarms - precision), np.abs(by_cut - precision), cases.correlation(recall))

    low, high = precision - margin(cases.low, recall.high), precision + margin(cases.high, recall.low)
    shown = np.flatnonzero(recall.value > 0)[::-1]
    return banded(recall.value[shown], precision[shown], low[shown].clip(0, 1), high[shown].clip(0, 1))
