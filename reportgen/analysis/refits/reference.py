"""A flexible model that needs no tuning, against which a recipe's bias can be told from noise."""

from dataclasses import replace

import numpy as np
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from reportgen.analysis.features import as_numbers
from reportgen.analysis.refits.recipe import Recipe
from reportgen.analysis.refits.series import Series, Table
from reportgen.metrics.predictions import Predictions
from reportgen.tasks import task_of

_TREES = 60
_MOST_ROWS = 10_000
"""Each tree trains on no more. That can only make the reference weaker, and the finding rarer."""
_COLUMNS_TRIED = 30


def series_beside(main: Series, held_out: Table | None, distinct_rows: float) -> Series | None:
    """One tree a round, on no more rows than the recipe sees. None when no column can be used."""
    tables = [main.train] if held_out is None else [main.train, held_out]
    numbers = as_numbers(*(table.features for table in tables))
    if numbers is None:
        return None
    train, *rest = (replace(table, features=matrix) for table, matrix in zip(tables, numbers, strict=True))
    columns, target = numbers[0].shape[1], main.recipe.target
    kind = ExtraTreeRegressor if target.task.predicts_numbers else ExtraTreeClassifier
    tree = kind(max_features=min(columns, max(_COLUMNS_TRIED, round(columns**0.5))), min_samples_leaf=2)
    return Series(
        "reference",
        Recipe(tree, target, on_codes=True, unset_seeds=((0, "random_state"),)),
        train,
        rest[0] if rest else None,
        _TREES,
        min(main.rows or distinct_rows, _MOST_ROWS),
        scores_out_of_bag=not rest,
        reseed="all",
    )


def output_like(sample: Predictions) -> Predictions:
    """The trees give probabilities, whatever the recipe gives."""
    if task_of(sample).predicts_numbers:
        return sample
    score = np.zeros(0 if task_of(sample).has_positive_class else (0, sample.n_classes))
    return replace(sample, score=score, is_probability=True)
