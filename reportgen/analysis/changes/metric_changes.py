"""Each metric's change since earlier runs, split into the population's part and the model's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.changes.relation import Implied, implied_by
from reportgen.analysis.shared.outputs import Outputs
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.changes import Change, Expected
from reportgen.result.data import NO_CLASS
from reportgen.stats.intervals.compare import at_level, independent_difference, mean_of, outcome_of
from reportgen.stats.intervals.quantiles import critical, student
from reportgen.stats.intervals.retraining import with_margins_of
from reportgen.stats.resampling.bootstrap import Bootstrap

OTHER_METRICS_SHARE = 0.5
"""The headline has the whole error rate to itself; all other metrics share this much more of it."""


def comparable_metrics(now: Result, before: Result, metrics: Sequence[Definition]) -> list[Definition]:
    """Returns the metrics, less those to which a threshold, costs or stray answers give another meaning."""
    costs = [run.provenance.settings.get("cost") for run in (now, before)]
    return [
        metric
        for metric in metrics
        if now.score(metric.name)
        and before.score(metric.name)
        and not (metric.needs == "labels" and now.threshold != before.threshold)
        and not (metric.needs_costs and costs[0] != costs[1])
        and not (metric.counts_false_classes and _stray_classes(now) != _stray_classes(before))
    ]


def _stray_classes(run: Result) -> set[str]:
    """Returns the labels that stand for the run's answers that are no class."""
    labels = [*(one.label for one in run.data.classes), *run.data.labels]
    return {label for label in labels if label.startswith(NO_CLASS)}


def are_paired(now: Result, before: Result) -> bool:
    """Returns whether both runs scored the same cases. Expected scores keep no resamples to pair."""
    if now.judges_recipes or before.judges_recipes:
        return False
    own, its = (run.profile and run.profile.sketch for run in (now, before))
    return bool(own and its and own.cases == its.cases)


@dataclass(frozen=True, eq=False)
class MetricChanges:
    now: Result
    runs: Sequence[Result]
    """Pooled."""
    metrics: Sequence[Definition]

    def _own(self, run: Result, metric: Definition) -> Interval:
        score = run.score(metric.name) or Interval(value=None)
        return at_level(score, run.provenance.confidence, self.now.provenance.confidence)

    def _of_fit(self, run: Result, metric: Definition) -> Interval:
        """Returns the score of the fit whose outputs the run's profile describes."""
        score = run.fit_estimate(metric.name) or Interval(value=None)
        return at_level(score, run.provenance.confidence, self.now.provenance.confidence)

    def _pooled(self, intervals: Sequence[Interval | None]) -> Interval | None:
        known = [
            (one, run.rows or 1)
            for one, run in zip(intervals, self.runs, strict=True)
            if one and one.value is not None
        ]
        return known[0][0] if len(known) == 1 else mean_of(known) if known else None

    def _implied(
        self, model: Predictions, bootstrap: Bootstrap, *, by_truth: bool = False
    ) -> list[Implied | None]:
        """Only the same model's earlier runs say what its outputs mean."""
        return [
            implied_by(run.profile.relation, model, bootstrap, by_truth=by_truth)
            if run.profile
            and run.profile.relation
            and run.has_classes_of(self.now)
            and run.has_model_of(self.now)
            else None
            for run in self.runs
        ]

    def _expected(
        self, views: Sequence[Implied | None], metric: Definition, *, is_of_these_rows: bool = False
    ) -> Interval | None:
        pairs = zip(views, self.runs, strict=True)
        return self._pooled(
            [
                view.interval(metric, self._of_fit(run, metric), is_of_these_rows=is_of_these_rows)
                if view
                else None
                for view, run in pairs
            ]
        )

    def expected(self, outputs: Outputs) -> list[Expected]:
        """For all of today's predictions. The luck of their outcomes is one, however many runs are pooled."""
        views, found = self._implied(outputs.predictions, outputs.bootstrap), []
        for metric in self.metrics:
            true, last = self._expected(views, metric), next((view for view in views if view), None)
            if true is None or true.value is None or true.ends is None or last is None:
                continue
            own = self._of_fit(run := self.runs[views.index(last)], metric)
            with_luck, without = (last.interval(metric, own, is_of_these_rows=side) for side in (True, False))
            luck = _reach(without) * math.sqrt(run.rows / outputs.rows.cases)
            if last.drawn is not None:
                luck = math.sqrt(max(_reach(with_luck) ** 2 - _reach(without) ** 2, 0))
            low, high = (
                true.value + side * math.hypot(end - true.value, luck)
                for side, end in zip((-1, 1), true.ends, strict=True)
            )
            lowest, highest = metric.bounds
            found.append(
                Expected(
                    metric=metric.name,
                    value=true.value,
                    low=max(low, lowest),
                    high=min(high, highest),
                    method="implied",
                    unreliable=true.unreliable,
                )
            )
        return found

    def changes(self, scored: ScoredModel | None, strictness: float = 1) -> list[Change]:
        """`scored` holds the labelled rows. `strictness` multiplies the error rate of the model's part."""
        now, first, confidence = self.now, self.runs[0], self.now.provenance.confidence
        metrics = [m for m in self.metrics if all(comparable_metrics(now, run, [m]) for run in self.runs)]
        others = sum(m.name != now.headline.name and m.better is not None for m in metrics)
        is_paired = are_paired(now, first)
        if now.judges_recipes:
            scored = None  # one fit's outputs cannot explain the change in an expected score
        views = [] if scored is None or is_paired else [self._implied(scored.predictions, scored.bootstrap)]
        if views and scored and scored.predictions.score is None and scored.predictions.n_classes:
            views.append(self._implied(scored.predictions, scored.bootstrap, by_truth=True))
        can_split = any(any(view) for view in views)
        changes = []
        for metric in metrics:
            current, earlier = (
                now.score(metric.name),
                self._pooled([self._own(run, metric) for run in self.runs]),
            )
            if current is None or current.value is None or earlier is None or earlier.value is None:
                continue
            alone = independent_difference(current, earlier)
            alone = _paired(alone, now, first, metric) if is_paired and len(self.runs) == 1 else alone
            shares = metric.name != now.headline.name and metric.better is not None
            error = (1 - confidence) * (OTHER_METRICS_SHARE / others if shares else 1)
            adjusted = at_level(alone, confidence, 1 - error)
            model, population = alone if not (can_split and shares) else None, None
            # Bare labels cannot show which of two views holds, so the model gets the kinder.
            implied = [
                one for view in views if (one := self._expected(view, metric)) and one.value is not None
            ]
            if implied:
                kindest = min(implied, key=lambda one: metric.info.sign * (one.value or 0))
                population = (kindest.value or 0) - earlier.value
                model = independent_difference(current, with_margins_of(earlier.moved(population), kindest))
            changes.append(
                Change(
                    **adjusted.model_dump(),
                    metric=metric.name,
                    before=earlier.value,
                    now=current.value,
                    outcome=outcome_of(adjusted, metric.better),
                    family=others if shares else 1,
                    unadjusted=alone.ends,
                    population=population,
                    model=model and at_level(model, confidence, 1 - error * strictness),
                )
            )
        return changes


def _reach(interval: Interval | None) -> float:
    return (
        max(abs(end - (interval.value or 0)) for end in interval.ends) if interval and interval.ends else 0.0
    )


def _paired(apart: Interval, now: Result, before: Result, metric: Definition) -> Interval:
    """The interval of independent runs, shortened by as much as their resamples move together."""
    sketches = [run.profile.sketch for run in (now, before) if run.profile and run.profile.sketch]
    if not all(metric.name in sketch.resamples for sketch in sketches):
        return apart
    count = min(len(sketch.resamples[metric.name]) for sketch in sketches)
    own, its = (np.array(s.resamples[metric.name][:count]) * s.steps[metric.name] for s in sketches)
    tail = (1 - now.provenance.confidence) / 2
    share = np.sqrt((own - its).var() / (own.var() + its.var())) * student(tail, count - 1) / critical(tail)
    return apart.stretched(min(float(share), 1)).model_copy(update={"method": "paired"})
