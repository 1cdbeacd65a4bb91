"""Every model's scores, the reviewed one against each other, and their ranking. All share the resamples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from reportgen.analysis.predictions.combining import agreement_of, combination_of
from reportgen.analysis.predictions.performance import estimates_of
from reportgen.analysis.predictions.ranking import ranked
from reportgen.analysis.scoring import MainMetric, ScoredModel, score_of
from reportgen.inputs.dataset import Rows
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.result.comparison import Comparison
from reportgen.result.scores import Estimate
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import outcome_of, rows_to_settle
from reportgen.stats.intervals.interval import interval_of, p_value_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.stats.threads import cores, map_in_threads

TrainingNoise = Callable[[Interval, str, str, Definition, float], Interval]
"""Widens the interval of two models' difference for the luck of their training, given the tail."""
T = TypeVar("T")

_ROWS_FOR_THREADS = 50_000  # with fewer, the time goes to Python, which runs in one thread at a time
_MOST_THREADS = 4  # each holds about a hundred bytes a row


@dataclass
class _Scored:
    """What is kept of one model."""

    estimates: list[Estimate] = field(default_factory=list)
    comparisons: list[Comparison] = field(default_factory=list)
    entry: tuple[Interval, Floats] | None = None
    """For the ranking: its score and the replicates."""
    is_beaten: bool = False


@dataclass(frozen=True, eq=False)
class Contest:
    rows: Rows
    bootstrap: Bootstrap
    metrics: Sequence[Definition]
    with_training: TrainingNoise

    def fields(self, reviewed: str, ours: ScoredModel | None, main: MainMetric | None) -> dict[str, Any]:
        """Of the Result. A thread holds one model at a time, so memory does not grow with their number."""
        models, metric = self.rows.predictions, main.metric if main and main.metric.better else None
        estimates = estimates_of(reviewed, ours, self.metrics, with_histograms=True) if ours else []
        entrants = self._entrants(metric) if metric else []
        first = entrants[0] if entrants else None
        cards = {reviewed: ours} if ours else {}
        if first and first not in cards:
            cards[first] = ScoredModel(models[first], self.bootstrap, self.metrics)

        def scored(name: str) -> _Scored:
            card = cards.get(name) or ScoredModel(models[name].for_scoring(), self.bootstrap, self.metrics)
            found = _Scored()
            if name != reviewed:
                found.estimates = estimates_of(name, card, self.metrics)
                shared = [one for one in ours.metrics if one in card.draws] if ours else []
                found.comparisons = [self._compare(reviewed, cards[reviewed], name, card, m) for m in shared]
            if metric and first and name in entrants:
                found.entry = card.interval(metric), card.draws[metric].replicates
                if reviewed not in (name, first) and name != first:
                    gap = self._compare(name, card, first, cards[first], metric)
                    found.is_beaten = gap.outcome == "worse"
            return found

        every = self._of_each_model(scored)
        estimates += [one for found in every.values() for one in found.estimates]
        comparisons = [one for found in every.values() for one in found.comparisons]
        fields: dict[str, Any] = {"estimates": estimates, "comparisons": comparisons}
        if metric and first:
            judged = [one for one in comparisons if one.metric == metric.name]
            beaten = {name for name, found in every.items() if found.is_beaten}
            beaten |= {one.against for one in judged if one.outcome == "better"}
            beaten |= {one.model for one in judged if one.outcome == "worse"}
            entries = {name: found.entry for name, found in every.items() if found.entry}
            scores = {name: score for name, (score, _noise) in entries.items()}
            noise = np.column_stack([replicates for _score, replicates in entries.values()])
            fields["ranking"], fields["leader"] = ranked(metric, scores, noise, beaten)
            fields["combination"] = combination_of(
                {name: models[name] for name in entrants}, cards[first], metric
            )
        return fields | {"agreement": agreement_of(list(models.values()), self.bootstrap)}

    def _of_each_model(self, work: Callable[[str], T]) -> dict[str, T]:
        """A full bootstrap has threads of its own, and a user's function may not be thread-safe."""
        names, plan = list(self.rows.predictions), self.bootstrap.plan
        pays = plan.method == "auto" and len(self.rows) >= _ROWS_FOR_THREADS
        is_safe = not any(metric.is_users for metric in self.metrics)
        threads = min(cores(plan.jobs), _MOST_THREADS) if pays and is_safe else 1
        return dict(zip(names, map_in_threads(work, names, threads), strict=True))

    def _entrants(self, metric: Definition) -> list[str]:
        """Best first; none unless two or more have the metric."""
        models, weight = self.rows.predictions, self.bootstrap.design.weight
        if len(models) < 2:
            return []

        def value_of(name: str) -> float:
            model = models[name].for_scoring()
            return math.nan if metric.lack(model) else score_of(metric, model, weight)

        values = self._of_each_model(value_of)
        known = {name: value for name, value in values.items() if math.isfinite(value)}
        return sorted(known, key=lambda name: -metric.info.sign * known[name]) if len(known) > 1 else []

    def _compare(
        self, model: str, ours: ScoredModel, against: str, theirs: ScoredModel, metric: Definition
    ) -> Comparison:
        family = len(self.rows.predictions) - 1
        confidence = 1 - (1 - self.bootstrap.plan.confidence) / family
        draws = difference(ours.draws[metric], theirs.draws[metric])
        of_rows = interval_of(draws, family)
        gap = self.with_training(of_rows, model, against, metric, (1 - confidence) / 2)
        outcome = outcome_of(gap, metric.better)
        unsettled = gap.ends if outcome == "indistinguishable" else None
        return Comparison(
            **dict(gap),
            model=model,
            against=against,
            metric=metric.name,
            outcome=outcome,
            family=family,
            p_value=p_value_of(draws, gap, family),
            largest_possible=max(map(abs, unsettled)) if unsettled else None,
            rows_to_settle=rows_to_settle(gap, 0, self.bootstrap.design.count(), confidence)
            if unsettled and gap is of_rows
            else None,
        )
