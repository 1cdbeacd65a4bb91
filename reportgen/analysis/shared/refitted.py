"""The one pass of refits, as the topics see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from reportgen.analysis.shared.split import Split
from reportgen.inputs.dataset import Dataset
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.settings import Settings
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.retraining import with_refit_noise
from reportgen.stats.resampling.plan import Plan

if TYPE_CHECKING:
    from reportgen.analysis.refits.recipe_scores import RecipeScores
    from reportgen.analysis.refits.schedule import Schedule


@dataclass(frozen=True, eq=False)
class Refits:
    """The finished refits, and each recipe's scores across them."""

    schedule: "Schedule"
    recipes: "dict[str, RecipeScores]"

    @classmethod
    def run(
        cls, dataset: Dataset, split: Split, metrics: Sequence[Definition], settings: Settings, plan: Plan
    ) -> "Refits":
        """Refits every recipe, and returns the outcome."""
        # Imported late, because an audit of prediction columns needs neither scikit-learn nor joblib.
        from reportgen.analysis.refits.recipe_scores import RecipeScores
        from reportgen.analysis.refits.schedule import Schedule

        schedule = Schedule(dataset, split, metrics, settings)
        schedule.run()
        return cls(schedule, {name: RecipeScores(schedule, name, plan) for name in schedule.results})

    @property
    def first(self) -> "RecipeScores":
        """The recipe under review, or the first recipe if the model under review is not one."""
        return self.recipes.get(self.schedule.dataset.reviewed) or next(iter(self.recipes.values()))

    def with_training_noise(
        self, of_rows: Interval, model: str, against: str, metric: Definition, tail: float
    ) -> Interval:
        """Returns the interval of two single fits' difference, widened for the luck of their training rows.

        It is unchanged unless both models are recipes. `tail` is the chance of missing on each side.
        """
        if model not in self.recipes or against not in self.recipes:
            return of_rows
        noise = self.recipes[model].retraining_noise(self.recipes[against], metric)
        return with_refit_noise(of_rows, noise, tail)


def side_by_side(series: Sequence[Floats]) -> Floats:
    """Returns the series as the columns of one table, cut to the rounds that all of them have."""
    rounds = min(map(len, series))
    return np.column_stack([values[:rounds] for values in series])
