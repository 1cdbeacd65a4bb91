"""How the truth went with the predictions in one run, and what that implies for another's predictions.

For scores this is NannyML's confidence-based performance estimation, with a smooth curve and an interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, ndtri

from reportgen.analysis.shared.distributions import independent_rows
from reportgen.analysis.shared.histograms import at_ranks, equal_count_bins, risk_groups
from reportgen.errors import InputError
from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import residuals
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.recalibration import log_odds
from reportgen.result.base import Interval
from reportgen.result.changes import Relation
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.logistic import fit_logistic
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.custom import Custom, leniently
from reportgen.stats.resampling.statistic import Statistic
from reportgen.tasks import task_of

MOST_CLASSES = 30
_SCORE_GROUPS, _NUMBER_GROUPS, _CONFIDENCE_GROUPS = 40, 12, 4
_KNOTS, _BEND = 6, 0.35
"""The curve is a line in the log odds that may bend at each knot, typically by this much."""
_CELLS, _DRAWS, _DRAWS_OF_A_FUNCTION, _MOST_ROWS_OF_A_FUNCTION = 300, 400, 40, 20_000


def _has_curve(model: Predictions) -> bool:
    return model.score is not None and model.score.ndim == 1


def _level(model: Predictions) -> Floats:
    stated = task_of(model).stated(model)
    assert stated is not None
    return log_odds(stated).clip(-15, 15) if model.is_probability and _has_curve(model) else stated


def _label_cells(model: Predictions, cuts: Sequence[float]) -> Ints:
    """By the predicted class, and within it by how sure the model is."""
    assert model.pred is not None
    return np.asarray(
        model.pred.astype(np.intp) * (len(cuts) + 1)
        + (np.searchsorted(cuts, _level(model)) if len(cuts) else 0)
    )


def relation_of(model: Predictions, bootstrap: Bootstrap) -> Relation | None:
    if not task_of(model).is_of_one_value:
        return None
    weight = np.ones(len(model)) if bootstrap.design.weight is None else bootstrap.design.weight
    classes, width = model.n_classes, 0
    times, rows = bootstrap.design.times, bootstrap.design.count()
    cuts: list[float] = []
    if not classes:
        cell, errors = equal_count_bins(_level(model), _NUMBER_GROUPS, times), residuals(model)
    elif _has_curve(model):
        stated = task_of(model).stated(model)
        assert stated is not None
        cell = (
            risk_groups(stated, _SCORE_GROUPS, times)
            if model.is_probability
            else equal_count_bins(stated, _SCORE_GROUPS, times)
        )
    elif classes > MOST_CLASSES:
        return None
    else:
        groups = min(rows // (40 * classes), _CONFIDENCE_GROUPS) if model.is_probability else 0
        cuts = (
            np.unique(at_ranks(_level(model), np.arange(1, groups) * rows // groups, times).round(2)).tolist()
            if groups > 1
            else []
        )
        cell, width = _label_cells(model, cuts), classes * (len(cuts) + 1)
    mass = np.bincount(cell, weight, width).astype(float)

    def means(values: Array) -> Floats:
        return np.asarray(np.bincount(cell, weight * values, width) / np.maximum(mass, 1e-300))

    parts = (
        [model.truth == code for code in range(classes)] if classes else [errors, np.abs(errors), errors**2]
    )
    return Relation(
        levels=cuts if width else means(_level(model)).tolist(),
        rows=(mass * independent_rows(bootstrap) / mass.sum()).tolist(),
        outcomes=np.transpose([means(part) for part in parts]).tolist(),
        is_probability=model.is_probability,
    )


@dataclass(frozen=True, eq=False)
class Implied:
    """Today's predictions in cells, each beside every outcome, with the share that it should have."""

    table: Predictions
    shares: Floats
    """(cells, outcomes), at the best guess of the relation."""
    drawn: Floats | None
    """(draws, cells, outcomes), at other relations that the earlier rows allow."""
    bootstrap: Bootstrap

    def interval(self, metric: Definition, before: Interval, *, is_of_these_rows: bool) -> Interval | None:
        """For the metric's true value; or, with their outcomes' luck, for that of these very rows."""
        if metric.lack(self.table):
            return None
        statistic = metric.formula(self.table, None)
        rows = max(round(independent_rows(self.bootstrap)), 1)
        if self.drawn is None:
            if statistic.is_linearised or metric.divides_by_truth or before.value is None:
                return None  # three points a cell keep the first moments of the errors, and nothing else
            value = float(statistic.exact(self.shares.reshape(1, -1))[0])
            return self._scaled(metric, before, value) if np.isfinite(value) else None
        rng, drawn = np.random.default_rng([self.bootstrap.plan.seed, 6]), self.drawn
        if is_function := isinstance(statistic, Custom):
            drawn, rows = (
                drawn[:_DRAWS_OF_A_FUNCTION],
                min(rows, _MOST_ROWS_OF_A_FUNCTION) if is_of_these_rows else _MOST_ROWS_OF_A_FUNCTION,
            )
        weights = drawn.reshape(len(drawn), -1)
        if is_of_these_rows or is_function:
            sizes = self.shares.sum(axis=1) * rows
            whole = np.maximum(sizes.round(), 1).astype(np.int64)
            counts = rng.multinomial(whole, drawn / drawn.sum(axis=2, keepdims=True))
            weights = (counts * (sizes / whole)[:, None]).reshape(len(drawn), -1)
        try:
            with leniently():
                values = (
                    statistic.on_counts(weights.round())
                    if isinstance(statistic, Custom)
                    else _under(statistic, weights)
                )
        except InputError:
            return None
        values = values[np.isfinite(values)]
        if len(values) < len(drawn) / 2:
            return None
        value = values.mean() if is_function else float(metric.formula(self.table, self.shares.ravel()).value)
        margin = critical((1 - self.bootstrap.plan.confidence) / 2) * np.hypot(
            values.std(), values.mean() - value
        )
        if not np.isfinite(value):
            return None
        lowest, highest = statistic.bounds
        return Interval(
            value=value, low=max(value - margin, lowest), high=min(value + margin, highest), method="implied"
        )

    def _scaled(self, metric: Definition, before: Interval, value: float) -> Interval:
        assert before.value is not None
        info = metric.info
        growth = info.shortfall(value) / (info.shortfall(before.value) or 1) if metric.better else 1
        moved = before.moved(value - before.value).stretched(max(growth, 1))
        return Interval(
            value=value, low=moved.low, high=moved.high, method="implied", unreliable=before.unreliable
        )


def _under(statistic: Statistic, weights: Floats) -> Floats:
    """The table is small and the draws are many, so one product of matrices beats a sum for each."""
    if statistic.is_linearised:
        return statistic.exact(weights)
    every = np.arange(statistic.rows)
    return statistic.combine(
        weights @ np.hstack([t.by_group(None, every, len(every)) for t in statistic.tallies])
    )


def implied_by(
    relation: Relation, model: Predictions, bootstrap: Bootstrap, *, by_truth: bool = False
) -> Implied | None:
    """None where the two runs' outputs are of different kinds.

    With `by_truth`, bare labels keep each class's rate of errors, and today's truths give the mix.
    """
    weight = np.ones(len(model)) if bootstrap.design.weight is None else bootstrap.design.weight
    rng, outcomes, rows = (
        np.random.default_rng([bootstrap.plan.seed, 7]),
        np.array(relation.outcomes),
        np.array(relation.rows),
    )
    classes = model.n_classes
    is_by_level = not classes or _has_curve(model)
    groups = len(relation.levels) if is_by_level else classes * (len(relation.levels) + 1)
    if relation.is_probability != model.is_probability or outcomes.shape != (groups, classes or 3):
        return None
    if is_by_level:
        cells, mass = _cells(model, weight, bootstrap.design.times)
        if not classes:
            return _of_numbers(relation, cells, mass, bootstrap)
        chances = _curve(relation, _level(cells), rng)
        chances = np.stack([1 - chances, chances], axis=2)
    else:
        counts = outcomes * rows[:, None]
        counts, cell = (counts.T, model.truth) if by_truth else (counts, _label_cells(model, relation.levels))
        mass = np.bincount(cell, weight, len(counts)) / weight.sum()
        drawn = rng.gamma(np.tile(counts[mass > 0] + 0.5 / classes, (_DRAWS, 1, 1))) + 1e-300
        drawn = np.concatenate([[counts[mass > 0] + 1e-9], drawn])
        chances, given = (
            drawn / drawn.sum(axis=2, keepdims=True),
            np.flatnonzero(mass) // (len(relation.levels) + 1),
        )
        cells, mass = Predictions(model.task, given, given, n_classes=classes), mass[mass > 0]
    table = cells.take(np.arange(len(cells)).repeat(classes))
    table = replace(table, **{"pred" if by_truth else "truth": np.tile(np.arange(classes), len(cells))})  # type: ignore[arg-type]
    shares = chances * mass[:, None]
    return Implied(table, shares[0], shares[1:], bootstrap)


def _cells(model: Predictions, weight: Floats, times: Floats | None) -> tuple[Predictions, Floats]:
    """Rows with nearly one output and the same label, as one row each; and their shares."""
    stated = task_of(model).stated(model)
    assert stated is not None
    rows = len(stated) if times is None else round(times.sum())
    ends = (1 - np.cos(np.linspace(0, np.pi, _CELLS))) / 2  # finer toward the ends, where rare events lie
    cell = np.searchsorted(np.unique(at_ranks(stated, (ends * (rows - 1)).astype(np.intp), times)), stated)
    cell = 2 * cell + (model.pred if model.n_classes and model.pred is not None else 0)
    mass = np.bincount(cell, weight).astype(float)
    used = np.flatnonzero(mass)
    mean = np.bincount(cell, weight * stated)[used] / mass[used]
    if not model.n_classes:
        return replace(model, truth=mean, pred=mean), mass[used] / mass.sum()
    return replace(model, truth=used % 2, score=mean, pred=None if model.pred is None else used % 2), mass[
        used
    ] / mass.sum()


def _curve(relation: Relation, levels: Floats, rng: np.random.Generator) -> Floats:
    """(1 + draws, levels): the event's chance, by a penalised logistic spline and its posterior."""
    own, rows = np.array(relation.levels), np.array(relation.rows)
    if not relation.is_probability:  # a ranking has no scale but its order
        normal = ndtri((rows.cumsum() - rows / 2) / rows.sum())
        levels, own = np.interp(levels, own, normal), normal
    knots = np.unique(np.quantile(own, np.linspace(0, 1, _KNOTS + 2)[1:-1]))
    centre = np.median(own)

    def basis(x: Floats) -> Floats:
        outward = np.where(knots < centre, -1, 1)
        return np.column_stack([np.ones(len(x)), x - centre, np.maximum((x[:, None] - knots) * outward, 0)])

    penalty = np.r_[1e-2, 0.25, np.full(len(knots), _BEND**-2)]
    weight = np.minimum(rows, 1e8)  # with more, rounding error would swamp the penalty
    fit = fit_logistic(basis(own), np.array(relation.outcomes)[:, 1], weight, penalty=penalty)
    assert fit is not None  # the penalty gives every table a finite fit
    coefficients, precision = fit
    drawn = rng.multivariate_normal(coefficients, np.linalg.inv(precision), _DRAWS, "ignore", method="eigh")
    return np.asarray(expit(np.vstack([coefficients, drawn]) @ basis(levels).T).clip(1e-12, 1 - 1e-12))


def _of_numbers(relation: Relation, cells: Predictions, mass: Floats, bootstrap: Bootstrap) -> Implied:
    """Errors of −a, 0 and a that have each cell's mean, mean size and mean square."""
    own, (mean, size, square) = np.array(relation.levels), np.array(relation.outcomes).T
    pred = cells.truth

    def at_pred(values: Floats) -> Floats:
        slope = np.polyfit(own, values, 1, w=np.sqrt(relation.rows))[0] if len(own) > 2 else 0.0
        beyond = np.maximum(slope * (pred - pred.clip(own[0], own[-1])), 0)  # errors grow on as they grew
        return np.asarray(np.interp(pred, own, values) + beyond)

    typical, root = at_pred(size), at_pred(np.sqrt(square))
    reach = np.maximum(root, typical) ** 2 / np.maximum(typical, 1e-300)
    wrong, lean = (
        typical / np.maximum(reach, 1e-300),
        (np.interp(pred, own, mean) / np.maximum(typical, 1e-300)).clip(-1, 1),
    )
    shares = np.column_stack([wrong * (1 - lean) / 2, 1 - wrong, wrong * (1 + lean) / 2]) * mass[:, None]
    truth = pred[:, None] - reach[:, None] * np.array([-1, 0, 1])
    return Implied(replace(cells, truth=truth.ravel(), pred=pred.repeat(3)), shares, None, bootstrap)
