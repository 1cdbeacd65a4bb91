"""A flexible model that needs no tuning, against which a recipe's bias can be told from noise."""

from dataclasses import replace

import numpy as np
from sklearn.tree import ExtraTreeClassifier, ExtraTreeRegressor

from reportgen.analysis.refits.recipe import Recipe
from reportgen.analysis.refits.series import Series, Table
from reportgen.analysis.shared.features import as_numbers
from reportgen.metrics.predictions import Predictions
from reportgen.tasks import task_of

_TREES = 60
_MOST_ROWS = 10_000
"""Each tree trains on no more. That can only make the reference weaker, and the finding rarer."""
_COLUMNS_TRIED = 30
"""A split tries so many columns, or the square root of their number if that is more."""


def series_beside(main: Series, held_out: Table | None, distinct_rows: float) -> Series | None:
    """Returns the reference model's series, or None if it can read none of the columns.

    Each round fits one extremely randomised tree, on no more rows than the recipe sees.
    """
    tables = [main.train] if held_out is None else [main.train, held_out]
    numbers = as_numbers(*(table.features for table in tables))
    if numbers is None:
        return None
    train = replace(main.train, features=numbers[0])
    held_out = None if held_out is None else replace(held_out, features=numbers[1])
    columns, target = numbers[0].shape[1], main.recipe.target
    tree_class = ExtraTreeRegressor if target.task.predicts_numbers else ExtraTreeClassifier
    columns_tried = min(columns, max(_COLUMNS_TRIED, round(columns**0.5)))
    tree = tree_class(max_features=columns_tried, min_samples_leaf=2)
    return Series(
        name="reference",
        recipe=Recipe(tree, target, on_codes=True, unset_seeds=((0, "random_state"),)),
        train=train,
        held_out=held_out,
        rounds=_TREES,
        rows=min(main.rows or distinct_rows, _MOST_ROWS),
        scores_out_of_bag=held_out is None,
        reseed="all",
    )


def output_like(sample: Predictions) -> Predictions:
    """Returns a sample of the reference's output. Its trees give probabilities, whatever the recipe does."""
    if task_of(sample).predicts_numbers:
        return sample
    score = np.zeros(0 if task_of(sample).has_positive_class else (0, sample.n_classes))
    return replace(sample, score=score, is_probability=True)
