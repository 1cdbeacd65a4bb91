"""The scores that one run's relation of truth to predictions implies for another run's predictions.

For scores this is NannyML's confidence-based performance estimation, with a smooth curve and an interval.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, ndtri

from reportgen.analysis.changes.relation import against_the_rest, has_curve, label_cells, level_of
from reportgen.analysis.shared.design_effects import rows_at
from reportgen.errors import InputError
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.changes import Relation
from reportgen.stats.arrays import Floats
from reportgen.stats.counted import at_ranks
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.logistic import fit_logistic
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.custom import Custom, leniently
from reportgen.stats.resampling.statistic import Statistic
from reportgen.tasks import task_of

_KNOTS, _BEND = 6, 0.35
"""The curve is a line in the log odds that may bend at each knot, typically by this much."""
_INTERCEPT_PENALTY, _SLOPE_PENALTY = 1e-2, 0.25
"""Ridge penalties, which are the precisions of weak normal priors."""
_CELLS, _DRAWS = 300, 400
"""Today's outputs are cut into about so many bands, and so many relations are drawn from the posterior."""
_DRAWS_OF_A_FUNCTION, _MOST_ROWS_OF_A_FUNCTION = 40, 20_000
"""The limits for a user's own metric, which is called once for each draw."""


@dataclass(frozen=True, eq=False)
class Implied:
    """Today's predictions in cells, each beside every outcome, with the share of rows that it should have."""

    table: Predictions
    shares: Floats
    """(cells, outcomes), at the best guess of the relation."""
    drawn: Floats | None
    """(draws, cells, outcomes), at other relations that the earlier rows allow; None for numbers."""
    bootstrap: Bootstrap
    correlation: float | None = None
    """Between the earlier outcomes within a cluster."""
    reweighting: float = 1
    """Reweighting the earlier rows by a column has lengthened their margins by this factor."""
    of_classes: Sequence["Implied"] = ()
    """The scores of several classes are too many to put in cells, so each class has a table of its own."""
    own_scores: Mapping[str, float] = field(default_factory=dict)
    """Such tables gave these scores for the earlier rows."""

    def draws_outcomes(self, metric: Definition) -> bool:
        """Returns whether the metric's interval comes from drawn outcomes, and not from the earlier one."""
        return self.drawn is not None and not metric.lack(self.table)

    def interval(
        self, metric: Definition, before: Interval | None, *, is_of_these_rows: bool
    ) -> Interval | None:
        """Returns the implied score, or None if the table cannot give it. `before` is the earlier score.

        The interval is for the true score; or, with the luck of their outcomes, for that on these very rows.
        """
        if metric.lack(self.table):
            return self._of_several_classes(metric, before)
        statistic = metric.formula(self.table, None)
        if self.drawn is None:
            return self._of_numbers(metric, statistic, before)
        values = self._drawn_scores(statistic, self.drawn, is_of_these_rows)
        if values is None:
            return None
        if isinstance(statistic, Custom):
            value = values.mean()
        else:
            value = float(metric.formula(self.table, self.shares.ravel()).value)
        if not np.isfinite(value):
            return None
        tail = (1 - self.bootstrap.plan.confidence) / 2
        # The root mean square distance of the draws from the value: their spread and their offset.
        margin = critical(tail) * np.hypot(values.std(), values.mean() - value)
        lowest, highest = statistic.bounds
        return Interval(
            value=value, low=max(value - margin, lowest), high=min(value + margin, highest), method="implied"
        )

    def from_classes(self, metric: Definition) -> float | None:
        """Returns the score that the table of each class gives, or None if the metric is not of that kind."""
        if not (metric.from_classes and self.of_classes) or metric.lack(self.of_classes[0].table):
            return None
        value = metric.from_classes([(one.table, one.shares.ravel()) for one in self.of_classes])
        return value if np.isfinite(value) else None

    def _of_several_classes(self, metric: Definition, before: Interval | None) -> Interval | None:
        """Returns the earlier score, with its distance from perfect grown as far as the implied one's has.

        The curves miss a little where a model is very sure, and as they do so in both runs, that cancels.
        """
        now, earlier, info = self.from_classes(metric), self.own_scores.get(metric.name), metric.info
        if now is None or earlier is None or before is None or before.value is None:
            return None
        scale = info.shortfall(before.value) / (info.shortfall(earlier) or 1)
        return self._with_earlier_margins(before.value + scale * (now - earlier), metric, before)

    def _drawn_scores(self, statistic: Statistic, drawn: Floats, is_of_these_rows: bool) -> Floats | None:
        """Returns the score under each drawn relation, or None if it is undefined under most."""
        rows = max(round(rows_at(self.bootstrap, self.correlation)), 1)
        if not isinstance(statistic, Custom):
            values = _under(
                statistic, self._counts(drawn, rows) if is_of_these_rows else drawn.reshape(len(drawn), -1)
            )
        else:
            # A user's function is slow, and needs whole rows: very many of them stand for the population.
            drawn = drawn[:_DRAWS_OF_A_FUNCTION]
            rows = min(rows, _MOST_ROWS_OF_A_FUNCTION) if is_of_these_rows else _MOST_ROWS_OF_A_FUNCTION
            try:
                with leniently():
                    values = statistic.on_counts(self._counts(drawn, rows).round())
            except InputError:
                return None
        values = values[np.isfinite(values)]
        return values if len(values) >= len(drawn) / 2 else None

    def _counts(self, drawn: Floats, rows: int) -> Floats:
        """Returns (draws, cells × outcomes): so many rows' outcomes, sampled under each drawn relation."""
        rng = np.random.default_rng([self.bootstrap.plan.seed, 6])
        sizes = self.shares.sum(axis=1) * rows
        whole = np.maximum(sizes.round(), 1).astype(np.int64)
        # Each cell is sampled with a whole number of rows, and then scaled back to its true size.
        counts = rng.multinomial(whole, drawn / drawn.sum(axis=2, keepdims=True))
        return np.asarray(counts * (sizes / whole)[:, None]).reshape(len(drawn), -1)

    def _of_numbers(
        self, metric: Definition, statistic: Statistic, before: Interval | None
    ) -> Interval | None:
        """Returns a regression's implied score."""
        # Three points a cell keep the first moments of the errors, and nothing else.
        # The metrics of rates, but for the deviance, need only the mean.
        needs_more = statistic.is_linearised and not task_of(self.table).has_exposure
        needs_more = needs_more or metric.divides_by_truth or metric.depends_on_row_size
        if needs_more:
            return None
        value = float(statistic.exact(self.shares.reshape(1, -1))[0])
        return self._with_earlier_margins(value, metric, before)

    def _with_earlier_margins(
        self, value: float, metric: Definition, before: Interval | None
    ) -> Interval | None:
        """Returns the implied score with the earlier margins, grown as far as the errors have."""
        if before is None or before.value is None or not np.isfinite(value):
            return None
        info = metric.info
        growth = info.shortfall(value) / (info.shortfall(before.value) or 1) if metric.better else 1
        moved = before.moved(value - before.value).stretched(max(growth, 1) * self.reweighting)
        return Interval(
            value=value, low=moved.low, high=moved.high, method="implied", unreliable=before.unreliable
        )


def implied_by(
    relation: Relation,
    model: Predictions,
    bootstrap: Bootstrap,
    *,
    by_truth: bool = False,
    cells: int = _CELLS,
    stream: int = 0,
    draws: int = _DRAWS,
) -> Implied | None:
    """Returns the outcomes that an earlier run implies for these predictions; None if their kinds differ.

    With `by_truth`, bare labels keep each class's rate of errors, and today's truths give the mix. Relations
    that are to be drawn independently of each other need different values of `stream`.
    """
    model = replace(model, follow_up=None)  # implied outcomes have no times, and none is censored
    weight = np.ones(len(model)) if bootstrap.design.weight is None else bootstrap.design.weight
    rng = np.random.default_rng([bootstrap.plan.seed, 7 + stream])
    classes = model.n_classes
    is_by_level = not classes or has_curve(model)
    groups = len(relation.levels) if is_by_level else classes * (len(relation.levels) + 1)
    expected_shape = (groups, classes or 3)  # numbers keep three moments of their errors
    if relation.is_probability != model.is_probability or np.shape(relation.outcomes) != expected_shape:
        return None
    if is_by_level:
        bands, cell_shares = _cells(model, weight, bootstrap.design.times, cells)
        if not classes:
            return _of_numbers(relation, bands, cell_shares, bootstrap)
        of_event = _curve(relation, level_of(bands), rng, draws)
        chances = np.stack([1 - of_event, of_event], axis=2)
    else:
        bands, cell_shares, chances = _of_labels(relation, model, weight, rng, by_truth)
    table = bands.take(np.arange(len(bands)).repeat(classes))
    every_class = np.tile(np.arange(classes), len(bands))
    table = replace(table, pred=every_class) if by_truth else replace(table, truth=every_class)
    shares = chances * cell_shares[:, None]
    of_classes = [
        implied
        for earlier, one in zip(relation.of_classes, against_the_rest(model), strict=False)
        if (implied := implied_by(earlier, one, bootstrap, cells=cells, draws=0))
    ]
    return Implied(
        table,
        shares[0],
        shares[1:],
        bootstrap,
        relation.correlation,
        of_classes=of_classes,
        own_scores=relation.own_scores,
    )


def with_own_scores(
    relation: Relation, model: Predictions, bootstrap: Bootstrap, metrics: Sequence[Definition]
) -> Relation:
    """Returns the relation with the scores that its classes imply for the very rows that it was made from."""
    implied = implied_by(relation, model, bootstrap) if relation.of_classes else None
    scores = {metric.name: implied.from_classes(metric) for metric in metrics} if implied else {}
    known = {name: score for name, score in scores.items() if score is not None}
    return relation.model_copy(update={"own_scores": known})


def _of_labels(
    relation: Relation, model: Predictions, weight: Floats, rng: np.random.Generator, by_truth: bool
) -> tuple[Predictions, Floats, Floats]:
    """Returns today's cells of labels, their shares, and each class's chance in each cell.

    The chances are (1 + draws, cells, classes). The draws are from the Dirichlet posterior of the earlier
    counts.
    """
    counts = np.array(relation.outcomes) * np.array(relation.rows)[:, None]
    if by_truth:
        counts, cell = counts.T, model.truth
    else:
        cell = label_cells(model, relation.levels)
    shares = np.bincount(cell, weight, len(counts)) / weight.sum()
    used = np.flatnonzero(shares)
    # Gamma draws, once normalised, are Dirichlet. The prior spreads half a row over the classes.
    drawn = rng.gamma(np.tile(counts[used] + 0.5 / model.n_classes, (_DRAWS, 1, 1))) + 1e-300
    drawn = np.concatenate([[counts[used] + 1e-9], drawn])
    label = used // (len(relation.levels) + 1)
    cells = Predictions(model.task, label, label, n_classes=model.n_classes)
    return cells, shares[used], drawn / drawn.sum(axis=2, keepdims=True)


def _cells(
    model: Predictions, weight: Floats, times: Floats | None, count: int
) -> tuple[Predictions, Floats]:
    """Returns one row for each cell of rows with nearly one output and one label, and their shares."""
    stated = task_of(model).stated(model)
    assert stated is not None
    rows = len(stated) if times is None else round(times.sum())
    levels = (1 - np.cos(np.linspace(0, np.pi, count))) / 2  # finer toward the ends, where rare events lie
    ranks = (levels * (rows - 1)).astype(np.intp)
    edges = np.unique(at_ranks(stated, ranks, times))
    cell = np.searchsorted(edges, stated)
    # Each band of outputs is split by the predicted label, 0 or 1, which `% 2` gives back below.
    cell = 2 * cell + (model.pred if model.n_classes and model.pred is not None else 0)
    cell_weight = np.bincount(cell, weight).astype(float)
    used = np.flatnonzero(cell_weight)
    mean = np.bincount(cell, weight * stated)[used] / cell_weight[used]
    shares = cell_weight[used] / cell_weight.sum()
    if not model.n_classes:
        return replace(model, truth=mean, pred=mean), shares
    label = used % 2
    return replace(model, truth=label, score=mean, pred=None if model.pred is None else label), shares


def _under(statistic: Statistic, weights: Floats) -> Floats:
    """Returns the statistic under each row of weights.

    The table is small and the draws are many, so one product of matrices beats a sum for each.
    """
    if statistic.is_linearised:
        return statistic.exact(weights)
    every = np.arange(statistic.rows)
    return statistic.combine(
        weights @ np.hstack([t.by_group(None, every, len(every)) for t in statistic.tallies])
    )


def _curve(relation: Relation, levels: Floats, rng: np.random.Generator, draws: int) -> Floats:
    """Returns (1 + draws, levels): the event's chance, by a penalised logistic spline and its posterior."""
    earlier_levels, rows = np.array(relation.levels), np.array(relation.rows)
    if not relation.is_probability:  # a ranking has no scale but its order
        normal_scores = ndtri((rows.cumsum() - rows / 2) / rows.sum())
        levels, earlier_levels = np.interp(levels, earlier_levels, normal_scores), normal_scores
    knots = np.unique(np.quantile(earlier_levels, np.linspace(0, 1, _KNOTS + 2)[1:-1]))
    centre = np.median(earlier_levels)

    def basis(x: Floats) -> Floats:
        """Returns the design matrix: an intercept, a slope, and at each knot a hinge facing outward."""
        outward = np.where(knots < centre, -1, 1)
        return np.column_stack([np.ones(len(x)), x - centre, np.maximum((x[:, None] - knots) * outward, 0)])

    penalty = np.r_[_INTERCEPT_PENALTY, _SLOPE_PENALTY, np.full(len(knots), _BEND**-2)]
    weight = np.minimum(rows, 1e8)  # with more, rounding error would swamp the penalty
    fit = fit_logistic(basis(earlier_levels), np.array(relation.outcomes)[:, 1], weight, penalty=penalty)
    assert fit is not None  # the penalty gives every table a finite fit
    coefficients, precision = fit
    drawn = rng.multivariate_normal(
        coefficients, np.linalg.inv(precision), draws, check_valid="ignore", method="eigh"
    )
    return np.asarray(expit(np.vstack([coefficients, drawn]) @ basis(levels).T).clip(1e-12, 1 - 1e-12))


def _of_numbers(relation: Relation, cells: Predictions, mass: Floats, bootstrap: Bootstrap) -> Implied:
    """Returns a table with errors of −a, 0 and a that have each cell's mean, mean size and mean square."""
    levels = np.array(relation.levels)
    mean, mean_absolute, mean_square = np.array(relation.outcomes).T
    pred = cells.truth

    def at_pred(values: Floats) -> Floats:
        """Returns the earlier groups' values, interpolated at today's predictions."""
        slope = np.polyfit(levels, values, 1, w=np.sqrt(relation.rows))[0] if len(levels) > 2 else 0.0
        # Outside the earlier range, errors may grow along their trend, but never shrink.
        beyond = np.maximum(slope * (pred - pred.clip(levels[0], levels[-1])), 0)
        return np.asarray(np.interp(pred, levels, values) + beyond)

    # If a share p of the errors are ±a and the rest 0, then MAE = p a and RMSE² = p a².
    mae, rmse = at_pred(mean_absolute), at_pred(np.sqrt(mean_square))
    a = np.maximum(rmse, mae) ** 2 / np.maximum(mae, 1e-300)
    p = mae / np.maximum(a, 1e-300)
    lean = (np.interp(pred, levels, mean) / np.maximum(mae, 1e-300)).clip(-1, 1)
    shares = np.column_stack([p * (1 - lean) / 2, 1 - p, p * (1 + lean) / 2]) * mass[:, None]
    truth = pred[:, None] - a[:, None] * np.array([-1, 0, 1])
    return Implied(replace(cells, truth=truth.ravel(), pred=pred.repeat(3)), shares, None, bootstrap)
