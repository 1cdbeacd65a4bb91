"""Which inputs a refit relies on most, to see whether the same ones lead from refit to refit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.refits.sampling import some_rows
from reportgen.analysis.shared.near_copies import input_groups
from reportgen.analysis.shared.scoring import score_of
from reportgen.inputs.dataset import take_rows
from reportgen.inputs.models.input_table import Change, Columns, InputTable, shuffled
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.importance import MOST_LEADERS
from reportgen.stats.arrays import Array, Floats

_MOST_ROUNDS, _ONE_ROUND_IN = 20, 2
"""Only the first refits are asked, and at most every other one, since asking can cost as much as a fit."""
_FEWEST_ROUNDS = 5
_MOST_INPUTS = 100
_MOST_ROWS, _MOST_PREDICTIONS = 1000, 20_000
"""For one refit: the rows that are shuffled, and those rows times the inputs."""


@dataclass(frozen=True, eq=False)
class Leaders:
    """The inputs of one recipe, and how its refits are asked which of them lead."""

    groups: Sequence[Columns]
    metric: Definition
    rounds: int
    seed: int

    @classmethod
    def of(
        cls, table: InputTable | None, metrics: Sequence[Definition], refits: int, seed: int
    ) -> "Leaders | None":
        """Returns the question for a recipe's refits, or None if its inputs or refits are too few or many."""
        metric = next((metric for metric in metrics if metric.better), None)
        if table is None or metric is None or table.width > _MOST_INPUTS or refits < _FEWEST_ROUNDS:
            return None
        groups = input_groups(table, seed)
        rounds = max(_FEWEST_ROUNDS, min(_MOST_ROUNDS, refits // _ONE_ROUND_IN))
        return cls(groups, metric, rounds, seed) if len(groups) > 1 else None

    @property
    def count(self) -> int:
        """How many inputs lead. They are at most half of all, or to lead would say nothing."""
        return min(MOST_LEADERS, len(self.groups) // 2)

    def of_refit(
        self, predict: Callable[[Any, Array], Predictions], features: Any, truth: Array, weight: Floats | None
    ) -> list[Columns] | None:
        """Returns the inputs without which a refit loses most on these rows; None if it cannot be asked.

        Refits that are given the same rows get the same shuffle, so that only the fit differs.
        """
        rows = some_rows(len(truth), min(_MOST_ROWS, _MOST_PREDICTIONS // len(self.groups)), self.seed)
        table, weight = InputTable(features), take_rows(weight, rows)
        donors = rows[shuffled(rows, weight, np.random.default_rng(self.seed))]
        scores = []
        try:
            for batch in table.batches([Change(rows, group, donors) for group in [(), *self.groups]]):
                predicted = predict(table.changed(batch), np.tile(truth[rows], len(batch)))
                parts = np.arange(len(predicted)).reshape(len(batch), -1)
                scores += [score_of(self.metric, predicted.take(part), weight) for part in parts]
        except Exception:  # the recipe may refuse shuffled rows, and its refit is still good
            return None
        if not np.isfinite(scores[0]):
            return None
        losses = (scores[0] - np.array(scores[1:])) * (1 if self.metric.better == "higher" else -1)
        largest = np.argsort(-losses, kind="stable")[: self.count]
        return [self.groups[place] for place in largest if losses[place] > 0]
