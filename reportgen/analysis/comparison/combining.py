"""What would using a few models together buy, and on how many rows do they all fail?"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from reportgen.analysis.shared.scoring import ScoredModel, random_halves
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.confusion import mistakes
from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import residuals
from reportgen.metrics.predictions import Predictions
from reportgen.result.comparison import Agreement, Combination
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.wilson import proportions
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.threads import map_columns
from reportgen.tasks import task_of

_MOST_CANDIDATES, _MOST_VOTERS = 30, 10
_CELLS_CHOSEN_ON = 50_000
_FEWEST_ROWS = 40


def agreement_of(models: Sequence[Predictions], bootstrap: Bootstrap) -> Agreement | None:
    """Returns the shares of rows that all classifiers get wrong and right; None without two of them."""
    comparable = (task_of(model).to_compare(model) for model in models)
    classifiers = [model for model in comparable if model and task_of(model).has_classes]
    if len(classifiers) < 2:
        return None
    wrong = np.zeros(len(classifiers[0]), dtype=np.int16)
    for model in classifiers:
        wrong += mistakes(model)
    one_group = np.zeros(len(wrong), dtype=np.intp)
    return Agreement(
        all_wrong=proportions(bootstrap, wrong == len(classifiers), one_group, 1)[0],
        all_right=proportions(bootstrap, wrong == 0, one_group, 1)[0],
    )


def combination_of(
    models: Mapping[str, Predictions], leader: ScoredModel, metric: Definition
) -> Combination | None:
    """Returns the score of the best two or three models together, or None if they cannot be combined.

    `models` are best first. Numbers and probabilities are averaged, and three sets of labels vote. Each half
    of the rows is scored by the set that the other half chose, so the choice does not flatter the score.
    """
    like, bootstrap = leader.predictions, leader.bootstrap
    if not task_of(like).is_of_one_value or bootstrap.design.count() < _FEWEST_ROWS:
        return None
    usable = _to_average(models, like, metric)
    by_mean = bool(usable)
    if not by_mean:
        usable = {name: model for name, model in models.items() if model.pred is not None}
        if len(usable) < 3 or metric.needs != "labels":
            return None
    names, candidates = list(usable), list(usable.values())
    choose, join = (_best_mean, _mean) if by_mean else (_best_vote, _vote)

    def chosen_on(rows: Ints) -> tuple[int, ...]:
        """Returns the places of the models that do best together on these rows, thinned if many."""
        step = max(1, len(rows) * max(like.n_classes - 1, 1) // _CELLS_CHOSEN_ON)
        sample = rows[::step]
        return choose(
            [model.take(sample) for model in candidates], take_rows(bootstrap.design.weight, sample)
        )

    half = random_halves(bootstrap)
    halves = [np.flatnonzero(half == side) for side in (0, 1)]
    if not all(map(len, halves)):
        return None
    *by_halves, by_all = map_columns(chosen_on, [*halves, np.arange(len(like))], len(like))
    first, second = (join(like, [candidates[place] for place in chosen]) for chosen in by_halves)
    crossed = replace(
        like, pred=_mixed(half, first.pred, second.pred), score=_mixed(half, first.score, second.score)
    )
    scored = ScoredModel(crossed, bootstrap, [metric], is_part=True)
    if metric not in scored.draws:
        return None
    gain = interval_of(difference(scored.draws[metric], leader.draws[metric]))
    return Combination(
        **dict(scored.interval(metric)),
        members=[names[place] for place in sorted(by_all)],
        metric=metric.name,
        by="mean" if by_mean else "vote",
        gain=gain,
        outcome=outcome_of(gain, metric.better),
    )


def _to_average(
    models: Mapping[str, Predictions], leader: Predictions, metric: Definition
) -> dict[str, Predictions]:
    """Returns the models whose outputs can be averaged and then scored; none unless there are two."""
    task = task_of(leader)
    if not (task.predicts_numbers or leader.is_probability):
        return {}
    if metric.needs == "labels" and task.has_positive_class and leader.threshold is None:
        return {}  # the leader's labels come from a cut that is not known
    usable = {name: model for name, model in models.items() if task.predicts_numbers or model.is_probability}
    return usable if len(usable) > 1 else {}


def _mixed(half: Ints, first: Array | None, second: Array | None) -> Array | None:
    """Returns each half of the rows from the combination that the other half chose."""
    return None if first is None or second is None else np.where(half == 1, first.T, second.T).T


def _best_mean(models: list[Predictions], weight: Floats | None) -> tuple[int, ...]:
    """Returns the places of the two or three models whose mean has the least squared error.

    For any set, that follows from the products of the models' errors.
    """
    scale = 1 if weight is None else np.sqrt(weight)
    errors = np.array([(_errors(model).T * scale).ravel() for model in models])
    products = errors @ errors.T
    best = np.argsort(products.diagonal(), kind="stable")[:_MOST_CANDIDATES]
    best_of_each_size = []
    for size in range(2, min(3, len(best)) + 1):
        sets = np.array(list(combinations(best, size)))
        losses = products[sets[:, :, None], sets[:, None, :]].mean(axis=(1, 2))
        best_of_each_size.append((losses.min(), tuple(sets[losses.argmin()].tolist())))
    return min(best_of_each_size)[1]


def _errors(model: Predictions) -> Floats:
    """Returns the residuals of the numbers, or of the probabilities."""
    if model.score is None:
        return residuals(model)
    truth = model.truth if model.score.ndim == 1 else model.truth[:, None] == np.arange(model.n_classes)
    return model.score - truth


def _best_vote(models: list[Predictions], weight: Floats | None) -> tuple[int, ...]:
    """Returns the places of the three models whose vote errs least."""

    def error(model: Predictions) -> float:
        return float(np.average(mistakes(model), weights=weight))

    best = sorted(range(len(models)), key=lambda place: error(models[place]))[:_MOST_VOTERS]
    return min(
        combinations(best, 3), key=lambda three: error(_vote(models[0], [models[place] for place in three]))
    )


def _mean(like: Predictions, members: list[Predictions]) -> Predictions:
    """Returns the members' mean prediction, labelled as `like` is."""
    if like.score is None:
        return replace(like, pred=np.mean([np.asarray(member.pred) for member in members], axis=0))
    score = np.mean([np.asarray(member.score) for member in members], axis=0)
    if score.ndim > 1:
        return replace(like, score=score, pred=score.argmax(axis=1))
    return replace(like, score=score, pred=None if like.threshold is None else 1 * (score >= like.threshold))


def _vote(like: Predictions, members: list[Predictions]) -> Predictions:
    """Returns the majority label of three models. The first decides where all three differ."""
    first, second, third = (np.asarray(member.pred) for member in members)
    return replace(like, pred=np.where(second == third, second, first), score=None, is_probability=False)
