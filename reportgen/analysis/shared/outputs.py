"""The reviewed model's predictions as a population, whether or not their outcomes are known."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.analysis.shared.distributions import Values
from reportgen.inputs.columns.watch import not_watched
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import ModelInfo
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.tasks import task_of
from reportgen.wording import _


@dataclass(frozen=True, eq=False)
class Outputs:
    """One model's predictions, with the rows that they are for and the resamples of those rows."""

    name: str
    """The model's name."""
    rows: Rows
    classes: tuple[str, ...]
    bootstrap: Bootstrap

    @property
    def predictions(self) -> Predictions:
        return self.rows.predictions[self.name]

    def series(self, models: Sequence[ModelInfo]) -> dict[str, Values]:
        """Returns the predictions as a column by the model's name, or one for each of its training runs."""
        runs = next(model.runs for model in models if model.name == self.name)
        return dict(zip(runs or [self.name], map(self._column, self.predictions.each_run), strict=True))

    def _column(self, model: Predictions) -> Values:
        """Returns the scores or the predicted numbers, or else the labels."""
        stated = task_of(model).stated(model)
        if stated is not None:
            return pd.Series(stated)
        return pd.Series(pd.Categorical.from_codes(np.asarray(model.pred), pd.Index(self.classes)))


def without_watched_id(rows: Rows, dataset: Dataset) -> Rows:
    """Returns the rows without watching the column that turned out to mark repeats: its values are ids."""
    column = dataset.sampling.cluster_name
    if dataset.sampling.cluster_choice != "repeats" or column is None or column not in rows.watched:
        return rows
    return replace(
        rows,
        watched={name: values for name, values in rows.watched.items() if name != column},
        unwatched=rows.unwatched | {column: not_watched(column, _("it is an id"))},
    )
