"""Was the threshold chosen on the scored rows, and how much does that flatter the model?"""

from dataclasses import replace

import numpy as np

from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.agreement import MCC
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.confusion import ACCURACY, BALANCED_ACCURACY, F1_SCORE, ConfusionMetric
from reportgen.metrics.predictions import Predictions
from reportgen.result.thresholds import TunedThreshold
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Statistic, Tally
from reportgen.tasks import task_of

CRITERIA = (BALANCED_ACCURACY, F1_SCORE, ACCURACY, MCC)
"""What people maximise. Youden's index has its optimum where balanced accuracy has."""
Signed = tuple[int, Statistic]
"""A metric's statistic, after the sign that makes higher better."""
_MOST_CUTS = 200
_DIGITS_THAT_PROVE = 4
"""A cut that matches a score to this many digits is taken to have come from it."""
_MOST_RESAMPLES_FOR_OPTIMISM = 500


def tuned_threshold(scored: ScoredModel) -> TunedThreshold | None:
    """Returns how the threshold in use is the best on these rows, or None if it is not."""
    return next(filter(None, (_if_best(scored, cut) for cut in _cuts_in_use(scored.predictions))), None)


def _if_best(scored: ScoredModel, cut: float) -> TunedThreshold | None:
    """Returns the record for this cut if it is the best of all for some criterion, and else None."""
    model, weight = scored.predictions, scored.bootstrap.design.weight
    assert model.score is not None and model.pred is not None
    order = np.argsort(model.score)
    score, truth = model.score[order], model.truth[order]
    # Each distinct score is a possible cut. `negative` and `positive` are the classes' weights at each.
    starts = np.flatnonzero(np.r_[True, score[1:] != score[:-1]])
    scores, mass = score[starts], np.ones(len(score)) if weight is None else weight[order]
    negative, positive = (np.add.reduceat(mass * (truth == label), starts) for label in (0, 1))
    place = int(np.searchsorted(scores, cut))
    if not 0 < place < len(scores):
        return None

    usual = [
        metric
        for metric in METRICS.values()
        if metric.needs == "labels" and metric.is_default_for(model.task)
    ]
    audited = [
        metric
        for metric in scored.draws
        if metric.better and isinstance(scored.draws[metric].statistic, ConfusionMetric)
    ]
    statistics = {
        metric.name: (metric.info.sign, metric.formula(model, weight)) for metric in (*usual, *audited)
    }
    near = _near(place, len(scores))
    sums = _at_each_cut(negative, positive)
    of_costs = [metric for metric in audited if metric.needs_costs]
    for name in [metric.name for metric in (*of_costs, *CRITERIA)]:
        # Most thresholds are ruled out by a few cuts, at a fraction of the cost.
        if not _is_best(_scores(statistics[name], sums[near]), scores[near], cut, coarse=True):
            continue
        values = _scores(statistics[name], sums)
        if not _is_best(values, scores, cut):
            continue
        optimism = _optimism(scored, scores[near], statistics, name)
        is_from_these_rows = model.threshold is not None and _is_from(scores[place - 1 : place + 1], cut)
        return TunedThreshold(
            threshold=model.threshold, best_for=name, is_from_these_rows=is_from_these_rows, optimism=optimism
        )
    return None


def _cuts_in_use(model: Predictions) -> list[float]:
    """Returns the cuts that may have given the model's labels, which may come from >= or from >.

    There are none for the customary cut, or for labels that are no cut of the score.
    """
    score, pred = model.score, model.pred
    if (
        not task_of(model).has_positive_class
        or score is None
        or pred is None
        or not (np.ptp(pred) and np.ptp(model.truth))
    ):
        return []
    highest_cleared, lowest_flagged = float(score[pred == 0].max()), float(score[pred == 1].min())
    customary = 0.5 if model.is_probability else 0.0
    if highest_cleared >= lowest_flagged or highest_cleared <= customary <= lowest_flagged:
        return []
    return [lowest_flagged, highest_cleared] if model.threshold is None else [model.threshold]


def _near(place: int, cuts: int) -> Ints:
    """Returns the places of some of the cuts: dense around the one in use, and sparser further off."""
    if cuts <= _MOST_CUTS:
        return np.arange(cuts)
    steps = np.round(cuts * np.linspace(-1, 1, _MOST_CUTS) ** 3).astype(np.intp)
    return np.unique(np.r_[0, place, (place + steps).clip(0, cuts - 1)])


def _at_each_cut(negative: Floats, positive: Floats) -> Floats:
    """Returns the six sums of a confusion-matrix metric at each cut, as (..., cuts, 6).

    The arguments hold each class's weight between the cuts. The sums are, for the negative class and then the
    positive: the rows rightly predicted, the rows that have the class, and the rows predicted to have it.
    """
    tn, fn = (part.cumsum(axis=-1) - part for part in (negative, positive))
    fp = negative.sum(axis=-1, keepdims=True) - tn
    tp = positive.sum(axis=-1, keepdims=True) - fn
    return np.stack([tn, tp, tn + fp, tp + fn, tn + fn, fp + tp], axis=-1)


def _scores(signed: Signed, sums: Floats) -> Floats:
    """Returns the metric from these sums, signed so that higher is better."""
    sign, statistic = signed
    with np.errstate(invalid="ignore", divide="ignore"):
        return sign * statistic.combine(sums.reshape(-1, 6)).reshape(sums.shape[:-1])


def _is_best(values: Floats, scores: Floats, cut: float, *, coarse: bool = False) -> bool:
    """Returns whether the cut is the best of all, the best rounded, or the best on the grid of its digits.

    People round, and search on grids. With `coarse` only some cuts are given, so True means only "it may be".
    """
    values = np.nan_to_num(values, nan=-np.inf)
    at_cut = values[np.searchsorted(scores, cut)]
    if at_cut >= values.max() - 1e-12:
        return True
    digits = _decimals(cut)
    if digits < 2:
        return False
    step = 10.0**-digits
    if coarse:
        return bool(digits <= _DIGITS_THAT_PROVE)
    if abs(scores[values.argmax()] - cut) <= step / 2:
        return True
    # The grid reaches a score if one of its points lies between that score and the one before.
    on_grid = np.floor(scores / step + 1e-9) > np.floor(np.r_[-np.inf, scores[:-1]] / step + 1e-9)
    return bool(at_cut >= values[on_grid].max() - 1e-12)


def _decimals(cut: float) -> int:
    """Returns how many decimals the cut has."""
    return len(np.format_float_positional(cut).partition(".")[2])


def _is_from(neighbours: Floats, cut: float) -> bool:
    """Returns whether the cut is, to its last digit, one of two neighbouring scores or their midpoint."""
    digits = _decimals(cut)
    significant_digits = np.format_float_positional(abs(cut)).replace(".", "").strip("0")
    is_long = len(significant_digits) >= _DIGITS_THAT_PROVE
    rounding = max(10.0**-digits / 2, 1e-12)
    # Where the scores lie close together, any rounded cut is near one, so only an exact match counts.
    is_distinct = np.ptp(neighbours) > 20 * rounding
    candidates = np.r_[neighbours, neighbours.mean()]
    return bool(is_long and np.abs(candidates - cut).min() <= (rounding if is_distinct else 1e-12))


def _optimism(
    scored: ScoredModel, cuts: Floats, statistics: dict[str, Signed], criterion: str
) -> dict[str, float]:
    """Returns how much choosing the cut by `criterion` flatters each metric.

    This is Efron's (1983) estimate: choose the cut on each resample, and score it there and on all the rows.
    """
    model, bootstrap, count = scored.predictions, scored.bootstrap, len(cuts)
    assert model.score is not None
    # Rows are tallied by the highest cut that they reach: the negatives in the first half of the cells.
    highest_cut = np.searchsorted(cuts, model.score, "right") - 1
    cells = Tally(None, model.truth * count + highest_cut, 2 * count)
    resamples = min(bootstrap.plan.resamples, _MOST_RESAMPLES_FOR_OPTIMISM)
    fewer_resamples = Bootstrap(bootstrap.design, replace(bootstrap.plan, resamples=resamples))
    on_all_rows = _at_each_cut(*np.split(cells.total(bootstrap.design.weight, len(model)), 2))
    on_resamples = _at_each_cut(*np.split(fewer_resamples.sums([cells]), 2, axis=1))
    best = np.nan_to_num(_scores(statistics[criterion], on_resamples), nan=-np.inf).argmax(axis=1)
    optimism = {}
    for name, statistic in statistics.items():
        apparent = _scores(statistic, on_resamples[np.arange(len(best)), best])
        gaps = apparent - _scores(statistic, on_all_rows[best])
        defined = gaps[np.isfinite(gaps)]
        optimism[name] = max(float(defined.mean()), 0.0) if len(defined) else 0.0
    return optimism
