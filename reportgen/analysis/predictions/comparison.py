"""Every model's scores, the reviewed one against each other, and their ranking. All share the resamples."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.analysis.predictions.combining import agreement_of, combination_of
from reportgen.analysis.predictions.performance import estimates_of
from reportgen.analysis.predictions.ranking import ranked
from reportgen.analysis.scoring import MainMetric, ScoredModel, score_of
from reportgen.inputs.dataset import Rows
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.result.performance import Comparison
from reportgen.stats.intervals.compare import outcome_of, rows_to_settle
from reportgen.stats.intervals.interval import interval_of, p_value_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference

TrainingNoise = Callable[[Interval, str, str, Definition, float], Interval]
"""Widens the interval of two models' difference for the luck of their training, given the tail."""


@dataclass(frozen=True, eq=False)
class Contest:
    rows: Rows
    bootstrap: Bootstrap
    metrics: Sequence[Definition]
    with_training: TrainingNoise

    def fields(self, reviewed: str, ours: ScoredModel | None, main: MainMetric | None) -> dict[str, Any]:
        """Of the Result. One model is held at a time, so that memory does not grow with their number."""
        models, metric = self.rows.predictions, main.metric if main and main.metric.better else None
        estimates = estimates_of(reviewed, ours, self.metrics, with_histograms=True) if ours else []
        entrants = self._entrants(metric) if metric else []
        first = entrants[0] if entrants else None
        cards = {reviewed: ours} if ours else {}
        if first and first not in cards:
            cards[first] = ScoredModel(models[first], self.bootstrap, self.metrics)
        comparisons, scores, noise, beaten = list[Comparison](), {}, {}, set()
        for name, predictions in models.items():
            card = cards.get(name) or ScoredModel(predictions, self.bootstrap, self.metrics)
            if name != reviewed:
                estimates += estimates_of(name, card, self.metrics)
                shared = [one for one in ours.metrics if one in card.draws] if ours else []
                comparisons += [self._compare(reviewed, cards[reviewed], name, card, one) for one in shared]
            if metric and first and name in entrants:
                scores[name], noise[name] = card.interval(metric), card.draws[metric].replicates
                is_new_pair = reviewed not in (name, first) and name != first
                if is_new_pair and self._compare(name, card, first, cards[first], metric).outcome == "worse":
                    beaten.add(name)
        fields: dict[str, Any] = {"estimates": estimates, "comparisons": comparisons}
        if metric and first:
            judged = [one for one in comparisons if one.metric == metric.name]
            beaten |= {one.against for one in judged if one.outcome == "better"}
            beaten |= {one.model for one in judged if one.outcome == "worse"}
            fields["ranking"], fields["leader"] = ranked(
                metric, scores, np.column_stack([*noise.values()]), beaten
            )
            fields["combination"] = combination_of(
                {name: models[name] for name in entrants}, cards[first], metric
            )
        return fields | {"agreement": agreement_of(list(models.values()), self.bootstrap)}

    def _entrants(self, metric: Definition) -> list[str]:
        """Best first; none unless two or more have the metric."""
        models = self.rows.predictions if len(self.rows.predictions) > 1 else {}
        weight = self.bootstrap.design.weight
        values = {
            name: score_of(metric, model, weight) for name, model in models.items() if not metric.lack(model)
        }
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
