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
from reportgen.tasks import task_of

_MOST_CANDIDATES, _MOST_VOTERS = 30, 10
_CELLS_CHOSEN_ON = 50_000
_FEWEST_ROWS = 40


def agreement_of(models: Sequence[Predictions], bootstrap: Bootstrap) -> Agreement | None:
    labelled = [
        one for model in models if (one := task_of(model).to_compare(model)) and task_of(one).has_classes
    ]
    if len(labelled) < 2:
        return None
    wrong = np.zeros(len(labelled[0]), dtype=np.int16)
    for model in labelled:
        wrong += mistakes(model)
    cell = np.zeros(len(wrong), dtype=np.intp)
    all_wrong, all_right = (
        proportions(bootstrap, wrong == count, cell, 1)[0] for count in (len(labelled), 0)
    )
    return Agreement(all_wrong=all_wrong, all_right=all_right)


def combination_of(
    models: Mapping[str, Predictions], leader: ScoredModel, metric: Definition
) -> Combination | None:
    """`models` are best first. Two or three numbers or probabilities are averaged; three labels vote."""
    like, bootstrap = leader.predictions, leader.bootstrap
    if not task_of(like).is_of_one_value:
        return None
    is_number = task_of(like).predicts_numbers
    usable = {name: model for name, model in models.items() if is_number or model.is_probability}
    by_mean = len(usable) > 1 and (is_number or like.is_probability)
    if by_mean and metric.needs == "labels" and task_of(like).has_positive_class and like.threshold is None:
        by_mean = False  # its labels come from a cut that is not known
    if not by_mean:
        usable = {name: model for name, model in models.items() if model.pred is not None}
    if len(like) < _FEWEST_ROWS or not (by_mean or (len(usable) > 2 and metric.needs == "labels")):
        return None
    candidates, choose, join = (
        [*usable.values()],
        _best_mean if by_mean else _best_vote,
        _mean if by_mean else _vote,
    )

    def chosen_on(rows: Ints) -> tuple[int, ...]:
        rows = rows[:: max(1, len(rows) * max(like.n_classes - 1, 1) // _CELLS_CHOSEN_ON)]
        return choose([model.take(rows) for model in candidates], take_rows(bootstrap.design.weight, rows))

    half = random_halves(bootstrap)
    halves = [np.flatnonzero(half == side) for side in (0, 1)]
    if not all(map(len, halves)):
        return None
    first, second = (join(like, [candidates[at] for at in chosen_on(rows)]) for rows in halves)
    crossed = replace(
        like, pred=_mixed(half, first.pred, second.pred), score=_mixed(half, first.score, second.score)
    )
    card = ScoredModel(crossed, bootstrap, [metric], is_part=True)
    if metric not in card.draws:
        return None
    gain = interval_of(difference(card.draws[metric], leader.draws[metric]))
    return Combination(
        **dict(card.interval(metric)),
        members=[[*usable][at] for at in sorted(chosen_on(np.arange(len(like))))],
        metric=metric.name,
        by="mean" if by_mean else "vote",
        gain=gain,
        outcome=outcome_of(gain, metric.better),
    )


def _mixed(half: Ints, first: Array | None, second: Array | None) -> Array | None:
    """Each half from the set that the other half chose."""
    return None if first is None or second is None else np.where(half == 1, first.T, second.T).T


def _best_mean(models: list[Predictions], weight: Floats | None) -> tuple[int, ...]:
    """By squared error, which for any set follows from the products of the models' errors."""
    scale = 1 if weight is None else np.sqrt(weight)
    errors = np.array([(_errors(model).T * scale).ravel() for model in models])
    products = errors @ errors.T
    best = np.argsort(products.diagonal(), kind="stable")[:_MOST_CANDIDATES]
    found = []
    for size in range(2, min(3, len(best)) + 1):
        sets = np.array(list(combinations(best, size)))
        losses = products[sets[:, :, None], sets[:, None, :]].mean(axis=(1, 2))
        found.append((losses.min(), tuple(sets[losses.argmin()].tolist())))
    return min(found)[1]


def _errors(model: Predictions) -> Floats:
    if model.score is None:
        return residuals(model)
    truth = model.truth if model.score.ndim == 1 else model.truth[:, None] == np.arange(model.n_classes)
    return model.score - truth


def _best_vote(models: list[Predictions], weight: Floats | None) -> tuple[int, ...]:
    def error(model: Predictions) -> float:
        return float(np.average(mistakes(model), weights=weight))

    best = sorted(range(len(models)), key=lambda at: error(models[at]))[:_MOST_VOTERS]
    return min(combinations(best, 3), key=lambda three: error(_vote(models[0], [models[at] for at in three])))


def _mean(like: Predictions, members: list[Predictions]) -> Predictions:
    if like.score is None:
        return replace(like, pred=np.mean([np.asarray(member.pred) for member in members], axis=0))
    score = np.mean([np.asarray(member.score) for member in members], axis=0)
    if score.ndim > 1:
        return replace(like, score=score, pred=score.argmax(axis=1))
    return replace(like, score=score, pred=None if like.threshold is None else 1 * (score >= like.threshold))


def _vote(like: Predictions, members: list[Predictions]) -> Predictions:
    """The first decides where all three differ."""
    first, second, third = (np.asarray(member.pred) for member in members)
    return replace(like, pred=np.where(second == third, second, first), score=None, is_probability=False)
