"""One file for each kind of prediction. Other code asks a task what to do, never which one it is."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.result.audit import Result
from reportgen.stats.arrays import Array
from reportgen.stats.resampling.design import coarse_ranks
from reportgen.tasks.base import Task
from reportgen.tasks.binary import Binary
from reportgen.tasks.item_scores import ItemScores
from reportgen.tasks.multiclass import Multiclass
from reportgen.tasks.multilabel import Multilabel
from reportgen.tasks.quantiles import Quantiles
from reportgen.tasks.rates import Rates
from reportgen.tasks.regression import Regression

BINARY, MULTICLASS, REGRESSION = Binary(), Multiclass(), Regression()
ITEM_SCORES, MULTILABEL, QUANTILES = ItemScores(), Multilabel(), Quantiles()
RATES = Rates()
TASKS: dict[str, Task] = {
    task.name: task for task in (BINARY, MULTICLASS, REGRESSION, ITEM_SCORES, MULTILABEL, QUANTILES, RATES)
}

_MODELS_WATCHED = 3


def task_of(owner: Predictions | Result) -> Task:
    """Returns the task that some predictions, or a result, belong to."""
    return TASKS[owner.task]


def errors_of(model: Predictions) -> list[Array]:
    """Returns the model's errors as a few series of one number a row, their size first.

    Those of a group are the means over its training runs, as its scores are.
    """
    task = task_of(model)
    if not model.runs:
        return list(task.errors(model))
    return [np.mean(series, axis=0) for series in zip(*map(task.errors, model.runs), strict=True)]


def series_to_watch(models: Iterable[Predictions]) -> Iterator[Array]:
    """Yields series of one number a row: the first few models' errors, and the truth.

    Metrics are made of these, so a resampling design sees in them how far rows go together.
    """
    for index, model in enumerate(islice(models, _MODELS_WATCHED)):
        size, *others = errors_of(model)
        yield from (coarse_ranks(size), *others)
        if index == 0:
            yield task_of(model).truth_series(model.truth)
