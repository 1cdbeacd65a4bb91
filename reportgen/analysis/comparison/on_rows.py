"""The models' predictions of the scored rows, side by side and on the same resamples."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from reportgen.analysis.comparison.combining import agreement_of, combination_of
from reportgen.analysis.comparison.ranking import beaten_in, ranked
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.scoring import ScoredModel, estimates_of, score_of
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.result.comparison import Comparison, ComparisonPart, Leader, Ranked
from reportgen.result.scores import Estimate
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import outcome_of, rows_to_settle
from reportgen.stats.intervals.interval import interval_of, p_value_of
from reportgen.stats.resampling.bootstrap import difference
from reportgen.stats.threads import map_in_threads, threads_for

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class _Standing:
    """One model's place in the ranking."""

    score: Interval
    replicates: Floats
    is_behind_leader: bool
    """Whether the leader is clearly better. It is not tested where either is the reviewed model."""


@dataclass(frozen=True, eq=False)
class _Figures:
    """What is kept of one model once its draws have been dropped."""

    estimates: list[Estimate]
    comparisons: list[Comparison]
    standing: _Standing | None


class ModelsOnRows:
    """Compares the models one at a time, so that the draws of only a few are in memory."""

    def __init__(self, context: Context) -> None:
        # All that the threads share is computed here, before they start.
        self.context, self.bootstrap = context, context.bootstrap
        self.models = context.rows.predictions
        self._unscored = {name: model.for_scoring() for name, model in context.rivals.items()}
        """Each keeps its sorted rows from the search for the leader, and is dropped once it is scored."""
        self.reviewed = context.scored if context.is_scored else None
        self.training = context.refits or context.cross_validation
        main = context.main_metric
        self.metric = main.metric if main and main.metric.better else None
        """The metric of the ranking, if there can be one."""
        self.best_first = self._best_first(self.metric) if self.metric else []
        self.leader = self._scored_leader()

    def compared(self) -> ComparisonPart:
        """Returns every rival's scores and comparisons, and the ranking if two models have the metric."""
        figures = self._of_each_model(self._figures_of)
        comparisons = [comparison for model in figures.values() for comparison in model.comparisons]
        ranking: list[Ranked] = []
        leader = combination = None
        has_runs = self.context.has_runs  # a group has no one prediction to combine or agree with
        if self.metric and self.leader:
            standings = {name: model.standing for name, model in figures.items() if model.standing}
            ranking, leader = _ranking(self.metric, standings, comparisons, self.bootstrap.plan.confidence)
            candidates = {name: self.models[name] for name in self.best_first}
            combination = None if has_runs else combination_of(candidates, self.leader, self.metric)
        return ComparisonPart(
            estimates=[estimate for model in figures.values() for estimate in model.estimates],
            comparisons=comparisons,
            ranking=ranking,
            leader=leader,
            combination=combination,
            agreement=None if has_runs else agreement_of(list(self.models.values()), self.bootstrap),
        )

    def _best_first(self, metric: Definition) -> list[str]:
        """Returns the models that have the metric, the best first; none unless there are two or more."""

        def score(name: str) -> float:
            model = self._unscored.get(name, self.models[name])
            return math.nan if metric.lack(model) else score_of(metric, model, self.bootstrap.design.weight)

        scores = {name: value for name, value in self._of_each_model(score).items() if math.isfinite(value)}
        if len(scores) < 2:
            return []
        return sorted(scores, key=lambda name: -metric.info.sign * scores[name])

    def _scored_leader(self) -> ScoredModel | None:
        """Returns the best model with its draws, or None if there is no ranking."""
        if not self.best_first:
            return None
        if self.best_first[0] == self.context.reviewed:
            return self.reviewed
        return self.context.score(self.best_first[0], self._unscored.pop(self.best_first[0]))

    def _figures_of(self, name: str) -> _Figures:
        """Returns one model's figures. The reviewed model's estimates belong to the topic `performance`."""
        reviewed, metrics = self.context.reviewed, self.context.metrics
        if self.reviewed and name == reviewed:
            return _Figures([], [], self._standing(name, self.reviewed))
        if self.leader and name == self.best_first[0]:
            scored = self.leader
        else:
            scored = self.context.score(name, self._unscored.pop(name, self.models[name]))
        comparisons = []
        if self.reviewed:
            comparisons = [
                self._comparison(reviewed, self.reviewed, name, scored, metric)
                for metric in self.reviewed.metrics
                if metric in scored.draws
            ]
        return _Figures(estimates_of(name, scored, metrics), comparisons, self._standing(name, scored))

    def _standing(self, name: str, scored: ScoredModel) -> _Standing | None:
        """Returns what the ranking needs of a model, or None if it is not ranked."""
        if self.metric is None or self.leader is None or name not in self.best_first:
            return None
        leader, is_behind = self.best_first[0], False
        if name != leader and self.context.reviewed not in (name, leader):
            is_behind = self._comparison(name, scored, leader, self.leader, self.metric).outcome == "worse"
        return _Standing(scored.interval(self.metric), scored.draws[self.metric].replicates, is_behind)

    def _comparison(
        self, model: str, ours: ScoredModel, against: str, theirs: ScoredModel, metric: Definition
    ) -> Comparison:
        """Returns `model` minus `against`, adjusted by Bonferroni's rule unless a requirement names it."""
        family = len(self.models) - 1
        if model == self.context.reviewed:
            family = self.context.comparisons_with(against, metric)
        confidence = 1 - (1 - self.bootstrap.plan.confidence) / family
        draws = difference(ours.draws[metric], theirs.draws[metric])
        gap = of_rows = interval_of(draws, family)
        if self.training:
            gap = self.training.with_training_noise(of_rows, model, against, metric, (1 - confidence) / 2)
        outcome = outcome_of(gap, metric.better)
        largest_possible = rows_needed = None
        if outcome == "indistinguishable" and gap.ends:
            largest_possible = max(map(abs, gap.ends))
            if gap is of_rows:  # more scored rows would not remove the luck of training
                rows_needed = rows_to_settle(gap, 0, self._rows_in_all(), confidence)
        return Comparison(
            **dict(gap),
            model=model,
            against=against,
            metric=metric.name,
            outcome=outcome,
            family=family,
            p_value=p_value_of(draws, gap, family),
            largest_possible=largest_possible,
            rows_to_settle=rows_needed,
        )

    def _rows_in_all(self) -> int:
        """Returns the size of the sample. A holdout grows only as its whole table does."""
        is_holdout = self.context.split.which == "holdout"
        return len(self.context.dataset.rows) if is_holdout else self.bootstrap.design.count()

    def _of_each_model(self, work: Callable[[str], T]) -> dict[str, T]:
        """Returns `work(name)` for each model, in threads where that pays and is safe.

        A full bootstrap has threads of its own, and a user's function may not be thread-safe.
        """
        names, plan = list(self.models), self.bootstrap.plan
        is_safe = not any(metric.is_users for metric in self.context.metrics)
        threads = threads_for(len(self.context.rows), plan.jobs) if plan.method == "auto" and is_safe else 1
        return dict(zip(names, map_in_threads(work, names, threads), strict=True))


def _ranking(
    metric: Definition,
    standings: Mapping[str, _Standing],
    comparisons: Sequence[Comparison],
    confidence: float,
) -> tuple[list[Ranked], Leader]:
    """Returns the ranking and its leader.

    A model that is clearly worse than the leader, or that loses a comparison with the reviewed model on
    either side, is marked as one that cannot be the best.
    """
    beaten = {name for name, standing in standings.items() if standing.is_behind_leader}
    beaten |= beaten_in(comparisons, metric, confidence)
    scores = {name: standing.score for name, standing in standings.items()}
    noise = np.column_stack([standing.replicates for standing in standings.values()])
    return ranked(metric, scores, noise, beaten)
