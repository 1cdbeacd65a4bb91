"""A table of cut-offs, and the cheapest one."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.shared.operating_points import OperatingPoints
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.decisions import cost_at
from reportgen.result.base import Curve, Interval
from reportgen.result.thresholds import BestCutOff, Costs, CutOff
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Draws, difference
from reportgen.stats.resampling.statistic import UNBOUNDED

_SHARES_FLAGGED = np.array([0.01, 0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 0.9])
_FEWEST_ROUND_CUTS = 8
_ROUNDEST = 2
"""The highest grade of `OperatingPoints.roundness`."""
_FOLDS, _REPEATS = 10, 20


def cut_offs(
    scored: ScoredModel, points: OperatingPoints, benefit: Curve | None, costs: Costs | None
) -> tuple[list[CutOff], BestCutOff | None]:
    """Returns the table, and with costs the cheapest cut-off.

    The table has round thresholds that flag from few rows to many, the one in use, and the cheapest.
    """
    cuts, shown = points.cuts, points.far_apart
    of_all = points
    if scored.bootstrap.design.follow_up:  # whether a row is flagged is known even if it is censored
        of_all = OperatingPoints(scored.predictions, scored.bootstrap.uncensored, is_fine=costs is not None)
    flagged = of_all.share(of_all.found + of_all.false_alarms, of_all.positives + of_all.negatives)
    choices = np.flatnonzero(shown & (points.roundness == _ROUNDEST) & (flagged.value < 1))
    choices = choices if len(choices) >= 3 else np.flatnonzero(shown)
    # Each wanted share gets the cut that comes nearest to it, on the square-root scale.
    distance = np.abs(np.sqrt(flagged.value[choices]) - np.sqrt(_SHARES_FLAGGED)[:, None])
    best = _cheapest(scored, points, costs) if costs else None
    always_listed = [scored.predictions.threshold, best.threshold if best else None]
    places = set(choices[distance.argmin(axis=1)].tolist())
    places.update(place for place, cut in enumerate(cuts) if cut in always_listed)
    benefits = {}
    if benefit and benefit.low and benefit.high:
        benefits = {
            cut: Interval(value=value, low=low, high=high, method="mover")
            for cut, value, low, high in zip(benefit.x, benefit.y, benefit.low, benefit.high, strict=True)
        }
    return [
        CutOff(
            threshold=cuts[place],
            flagged=flagged.at(place),
            precision=points.precision.at(place),
            recall=points.recall.at(place),
            net_benefit=benefits.get(cuts[place]),
            cost=interval_of(_cost_of(scored, cuts[place], costs)) if costs else None,
        )
        for place in sorted(places)
    ], best


def _cost_of(scored: ScoredModel, cut: float | None, costs: Costs) -> Draws:
    """Returns the draws of the cost a row at this cut; without a cut, of the decisions as they are."""
    model = scored.predictions
    assert model.score is not None
    model = model if cut is None else replace(model, pred=(model.score >= cut).astype(np.intp))
    return scored.bootstrap.run([cost_at(costs).formula(model, scored.bootstrap.design.weight)])[0]


def _cheapest(scored: ScoredModel, points: OperatingPoints, costs: Costs) -> BestCutOff:
    """Returns the cheapest cut-off, with its cost corrected for having been chosen on these rows.

    The optimism is the cross-validated cost of choosing a cut, less the apparent cost of the chosen one.
    """
    shown = points.far_apart & (points.roundness > 0)
    shown = shown if shown.sum() >= _FEWEST_ROUND_CUTS else points.far_apart.copy()
    shown[0] = True  # the lowest cut flags every row
    cells = (points.missed, points.false_alarms, points.found, points.cleared)
    prices = (costs.fn, costs.fp, costs.tp, costs.tn)
    spent = np.sum(
        [price * cell.by_group[:, shown] for price, cell in zip(prices, cells, strict=True)], axis=0
    )
    flagging_none = costs.fn * points.positives.by_group[:, :1] + costs.tn * points.negatives.by_group[:, :1]
    # (groups of rows, cuts): each group's part of the mean cost. The last column flags no row.
    spent = np.hstack([spent, flagging_none]) / (points.positives + points.negatives).total[0]
    place = int(spent.sum(axis=0).argmin())
    optimism = max(_cross_validated(spent, scored.bootstrap.plan.seed) - spent[:, place].sum(), 0)
    all_or_none = min((0, spent.shape[1] - 1), key=lambda end: spent[:, end].sum())
    gain_is_luck = spent[:, all_or_none].sum() <= spent[:, place].sum() + optimism
    if gain_is_luck:
        place, optimism = all_or_none, 0.0
    cut = float(np.r_[points.cuts[shown], np.inf][place])
    draws = _cost_of(scored, cut, costs)
    saving = None
    if scored.predictions.pred is not None:
        saving = interval_of(difference(_cost_of(scored, None, costs), draws))
    return BestCutOff(
        threshold=cut if np.isfinite(cut) else None,
        flags_all=place == 0,
        apparent=draws.value,
        cost=interval_of(draws).corrected(optimism, draws.statistic.bounds),
        saving=saving.corrected(-optimism, UNBOUNDED) if saving else None,
    )


def _cross_validated(spent: Floats, seed: int) -> float:
    """Returns the cost when each fold is scored at the cut that is cheapest on the others.

    `spent` is (groups of rows, cuts).
    """
    rng, folds, totals = np.random.default_rng([seed, 3]), min(_FOLDS, len(spent)), []
    for _repeat in range(_REPEATS):
        fold_of_group = rng.permutation(len(spent)) % folds
        by_fold = np.eye(folds)[fold_of_group].T @ spent
        cheapest_on_others = (by_fold.sum(axis=0) - by_fold).argmin(axis=1)
        totals.append(by_fold[np.arange(folds), cheapest_on_others].sum())
    return float(np.mean(totals))
