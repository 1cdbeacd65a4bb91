"""What would another threshold give, and where is the model worth using?"""

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.operating_points import OperatingPoints, Share, banded, joined
from reportgen.analysis.thresholds.cut_offs import cut_offs
from reportgen.analysis.thresholds.tuned import tuned_threshold
from reportgen.metrics.decisions import price_of_a_false_alarm
from reportgen.result.base import Curve, Range
from reportgen.result.thresholds import Thresholds, ThresholdsPart
from reportgen.stats.arrays import Bools, Floats

_HIGHEST_RISK = 0.99  # the price of a false alarm grows without bound toward 1


def applies(context: Context) -> bool:
    """Returns whether the model has a binary score, and both classes occur."""
    return context.is_scored and context.operating_points is not None


def measure(context: Context) -> ThresholdsPart:
    """Returns the curves and the table over thresholds, and whether the one in use was tuned here."""
    points, costs = context.operating_points, context.target.costs
    assert points is not None
    curves = threshold_curves(points)
    table, best = cut_offs(context.scored, points, curves.net_benefit, costs)
    rivals = _net_benefit_of_rivals(context)
    return ThresholdsPart(
        thresholds=curves.model_copy(update={"rivals": rivals, "table": table, "costs": costs, "best": best}),
        tuned_threshold=tuned_threshold(context.scored),
    )


def _net_benefit_of_rivals(context: Context) -> dict[str, Curve]:
    """Returns the decision curves of the first few rivals, without bands."""
    curves = {}
    for name, rival in context.rivals_to_draw(need_probabilities=True).items():
        benefit = threshold_curves(OperatingPoints(rival, context.bootstrap)).net_benefit
        if benefit:
            curves[name] = Curve(x=benefit.x, y=benefit.y)
    return curves


def threshold_curves(points: OperatingPoints) -> Thresholds:
    """Returns precision, recall and specificity by threshold; for probabilities also net benefit.

    Net benefit is that of decision curve analysis (Vickers and Elkin 2006).
    """
    cuts, precision, recall, alarms = points.cuts, points.precision, points.recall, points.false_alarm_rate
    shown = points.far_apart.copy()

    def curve(value: Floats, low: Floats, high: Floats) -> Curve:
        return banded(cuts[shown], value[shown], low[shown], high[shown])

    curves = Thresholds(
        precision=curve(precision.value, precision.low, precision.high),
        recall=curve(recall.value, recall.low, recall.high),
        specificity=curve(1 - alarms.value, 1 - alarms.high, 1 - alarms.low),
    )
    is_risk = (cuts > 0) & (cuts <= _HIGHEST_RISK)
    shown &= is_risk
    if not points.is_probability or not shown.any():
        return curves

    odds = price_of_a_false_alarm(np.where(is_risk, cuts, 0))
    rows = points.positives + points.negatives
    true_positives, false_alarms, false_negatives, true_negatives = (
        points.share(cell, rows)
        for cell in (points.found, points.false_alarms, points.missed, points.cleared)
    )
    # Net benefit is TP − odds × FP, and its lead over flagging every row is odds × TN − FN.
    benefit, low, high = _balance(true_positives, 1.0, false_alarms, odds)
    lead_over_all, lead_low, _ = _balance(true_negatives, odds, false_negatives, 1.0)
    return curves.model_copy(
        update={
            "net_benefit": curve(benefit, low, high),
            "treat_all": Curve(x=cuts[shown].tolist(), y=(benefit - lead_over_all)[shown].tolist()),
            "useful_range": _widest_run(cuts, is_risk & (low > 0) & (lead_low > 0)),
        }
    )


def _balance(
    gain: Share, worth: Floats | float, loss: Share, cost: Floats | float
) -> tuple[Floats, Floats, Floats]:
    """Returns worth × gain − cost × loss at each cut, and the two ends of its interval.

    The two shares' margins are joined by their correlation (MOVER; Zou and Donner 2008).
    """
    value, correlation = worth * gain.value - cost * loss.value, -gain.correlation(loss)
    down, up = (
        joined(worth * gain.down, cost * loss.up, correlation),
        joined(worth * gain.up, cost * loss.down, correlation),
    )
    return value, value - down, value + up


def _widest_run(cuts: Floats, holds: Bools) -> Range | None:
    """Returns the widest unbroken range of cuts at which something holds, or None if there is none."""
    switches = np.flatnonzero(np.diff(np.r_[False, holds, False]))  # on, off, on, off, ...
    starts, stops = switches.reshape(-1, 2).T
    widths = cuts[stops - 1] - cuts[starts]
    if not widths.any():
        return None
    widest = widths.argmax()
    return float(cuts[starts[widest]]), float(cuts[stops[widest] - 1])
