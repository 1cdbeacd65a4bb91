"""The one pass of refits, as the topics see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reportgen.analysis.shared.scoring import bootstrap_for
from reportgen.analysis.shared.split import Split
from reportgen.inputs.dataset import Dataset, Rows
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.result.scores import Estimate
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
        from reportgen.analysis.refits.schedule import Schedule

        schedule = Schedule(dataset, split, metrics, settings, plan)
        schedule.run()
        return cls._scored_on(schedule, schedule.fold_rows, plan)

    @classmethod
    def _scored_on(cls, schedule: "Schedule", rows: Rows, plan: Plan) -> "Refits":
        """Returns the schedule's refits, with intervals from one shared bootstrap of these rows."""
        from reportgen.analysis.refits.recipe_scores import RecipeScores

        bootstrap = bootstrap_for(rows, plan)
        return cls(schedule, {name: RecipeScores(schedule, name, bootstrap) for name in schedule.results})

    def for_new_groups(self, column: str) -> "Refits":
        """Returns the same refits, with expected scores whose intervals resample the column's groups."""
        rows = self.schedule.fold_rows
        clustered = replace(rows, cluster=rows.groupings[column].codes)
        return self._scored_on(self.schedule, clustered, self.first.plan)

    @property
    def are_judged(self) -> bool:
        """Whether the audit judges the recipes' expected scores, and not one fit of each."""
        return self.schedule.is_about_recipes and all(
            recipe.expected_scores.is_known for recipe in self.recipes.values()
        )

    def estimates(self, model: str, metrics: Sequence[Definition]) -> list[Estimate]:
        """Returns a recipe's expected score on each metric. It needs `are_judged`."""
        recipe, rows = self.recipes[model], self.schedule.fold_rows.cases
        return [
            Estimate(**dict(recipe.expected(metric)), model=model, metric=metric.name, n=rows)
            for metric in metrics
        ]

    @property
    def first(self) -> "RecipeScores":
        """The recipe under review, or the first recipe if the model under review is not one."""
        return self.recipes.get(self.schedule.dataset.reviewed) or next(iter(self.recipes.values()))

    def with_training_noise(
        self, of_rows: Interval, model: str, against: str, metric: Definition, tail: float
    ) -> Interval:
        """Returns the interval of two single fits' difference, widened for the luck of their training rows.

        It is unchanged unless both models are recipes, and also with a test set, which asks about these very
        fits. `tail` is the chance of missing on each side.
        """
        if self.schedule.split.which == "test" or model not in self.recipes or against not in self.recipes:
            return of_rows
        noise = self.recipes[model].retraining_noise(self.recipes[against], metric)
        return with_refit_noise(of_rows, noise, tail)


def side_by_side(series: Sequence[Floats]) -> Floats:
    """Returns the series as the columns of one table, cut to the rounds that all of them have."""
    rounds = min(map(len, series))
    return np.column_stack([values[:rounds] for values in series])
