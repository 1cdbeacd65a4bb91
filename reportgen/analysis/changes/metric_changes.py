"""Each metric's change since earlier runs, split into the population's part and the model's."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from reportgen.analysis.changes.implied import Implied, implied_by
from reportgen.analysis.changes.strata import Shift, shifts_since
from reportgen.analysis.shared.distributions import Values
from reportgen.analysis.shared.outputs import Outputs
from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.history.runs import has_break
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
from reportgen.wording import _

OTHER_METRICS_SHARE = 0.5
"""The headline has the whole error rate to itself; all other metrics share this much more of it."""


def comparable_metrics(now: Result, before: Result, metrics: Sequence[Definition]) -> list[Definition]:
    """Returns the metrics, less those whose meaning a threshold, costs, exposures or stray answers change."""
    costs = [run.provenance.settings.get("cost") for run in (now, before)]
    return [
        metric
        for metric in metrics
        if now.score(metric.name)
        and before.score(metric.name)
        and not (metric.needs == "labels" and now.threshold != before.threshold)
        and not (metric.depends_on_row_size and now.data.exposure and not are_paired(now, before))
        and not (metric.needs_costs and costs[0] != costs[1])
        and not (metric.counts_false_classes and _stray_classes(now) != _stray_classes(before))
    ]


def _stray_classes(run: Result) -> set[str]:
    """Returns the labels that stand for the run's answers that are no class."""
    labels = [*(count.label for count in run.data.classes), *run.data.labels]
    return {label for label in labels if label.startswith(NO_CLASS)}


def are_paired(now: Result, before: Result) -> bool:
    """Returns whether both runs scored the same cases."""
    current, earlier = (run.profile.sketch if run.profile else None for run in (now, before))
    return current is not None and earlier is not None and current.cases == earlier.cases


@dataclass(frozen=True, eq=False)
class MetricChanges:
    """This run's metrics against those of earlier runs, which are pooled by their numbers of rows."""

    now: Result
    runs: Sequence[Result]
    metrics: Sequence[Definition]
    shifts: Mapping[int, Shift] = field(default_factory=dict)
    """The shift in the one watched column that is allowed for, by the place of each run that can show it."""

    @property
    def column(self) -> str | None:
        """The watched column that is allowed for."""
        return next((shift.column for shift in self.shifts.values()), None)

    def allowing_for(self, watched: Mapping[str, Values], bootstrap: Bootstrap) -> "MetricChanges":
        """Returns the comparison that allows for the column whose clear shift moves the outcomes most."""
        shifts: dict[str, dict[int, Shift]] = {}
        for place, run in enumerate(self.runs):
            if run.profile and self._can_imply(run):
                for shift in shifts_since(run.profile, watched, bootstrap):
                    shifts.setdefault(shift.column, {})[place] = shift
        clear = [of_runs for of_runs in shifts.values() if any(shift.is_clear for shift in of_runs.values())]
        largest = max(clear, key=lambda of_runs: sum(shift.effect for shift in of_runs.values()), default={})
        return MetricChanges(self.now, self.runs, self.metrics, largest)

    def expected(self, outputs: Outputs) -> list[Expected]:
        """Returns the scores that the earlier runs imply for these predictions, without their outcomes.

        Each interval includes the luck of the outcomes, once, however many runs are pooled.
        """
        tables = self._implied(outputs.predictions, outputs.bootstrap)
        usable = [(run, table) for run, table in zip(self.runs, tables, strict=True) if table]
        is_broken = any(not found.is_waived for found in self.now.breaks)
        expected_scores = []
        for metric in self.metrics:
            implied = self._implied_score(tables, metric)
            if implied is None or implied.value is None or implied.ends is None:
                continue
            run, table = usable[0]
            luck = self._luck_of_outcomes(metric, run, table, outputs.rows.cases)
            low = implied.value - math.hypot(implied.ends[0] - implied.value, luck)
            high = implied.value + math.hypot(implied.ends[1] - implied.value, luck)
            lowest, highest = metric.bounds
            expected_scores.append(
                Expected(
                    metric=metric.name,
                    value=implied.value,
                    low=max(low, lowest),
                    high=min(high, highest),
                    method="implied",
                    unreliable=_("an input seems broken") if is_broken else implied.unreliable,
                    allows_for=self.column,
                )
            )
        return expected_scores

    def changes(self, scored: ScoredModel | None, error_share: float = 1) -> list[Change]:
        """Returns the change of each metric that all the runs have with the same meaning.

        The model's part of a change is tested at `error_share` of the error rate. Without `scored`, the
        model answers for the whole change.
        """
        metrics = list(self.metrics)
        for run in self.runs:
            metrics = comparable_metrics(self.now, run, metrics)
        views = []
        # One fit's outputs cannot explain the change in an expected score.
        if scored and not self.now.judges_recipes and not are_paired(self.now, self.runs[0]):
            model = scored.predictions
            views.append(self._implied(model, scored.bootstrap))
            if model.score is None and model.n_classes:
                views.append(self._implied(model, scored.bootstrap, by_truth=True))
        secondary = sum(map(self._is_secondary, metrics))
        changes = [self._change(metric, views, secondary, error_share) for metric in metrics]
        return [change for change in changes if change]

    def _is_secondary(self, metric: Definition) -> bool:
        """Returns whether the metric can show a drop and is not the headline, and so shares an error rate."""
        return metric.name != self.now.headline.name and metric.better is not None

    def _change(
        self,
        metric: Definition,
        views: Sequence[Sequence[Implied | None]],
        secondary: int,
        error_share: float,
    ) -> Change | None:
        """Returns one metric's change, or None if either side lacks a value.

        Each of the `views` is one way to say what the earlier runs imply for today's rows.

        The population's part of the change is the implied score less the earlier one, and the model's part is
        today's score less the implied one.
        """
        now, first, confidence = self.now, self.runs[0], self.now.provenance.confidence
        current = now.score(metric.name)
        earlier = self._pooled([self._score_of(run, metric) for run in self.runs])
        if current is None or current.value is None or earlier is None or earlier.value is None:
            return None
        unadjusted = independent_difference(current, earlier)
        if len(self.runs) == 1 and are_paired(now, first):
            unadjusted = _paired(unadjusted, now, first, metric)
        is_secondary = self._is_secondary(metric)
        error_rate = (1 - confidence) * (OTHER_METRICS_SHARE / secondary if is_secondary else 1)
        adjusted = at_level(unadjusted, confidence, 1 - error_rate)

        is_required = now.drop_criteria is not None and metric.name in now.drop_criteria.metrics
        of_model: Interval | None = unadjusted
        of_population = None
        implied = self._kindest_implied_score(views, metric)
        can_imply = any(any(view) for view in views)
        if implied is not None and implied.value is not None:
            of_population = implied.value - earlier.value
            of_model = independent_difference(current, with_margins_of(earlier.moved(of_population), implied))
        elif is_secondary and not is_required and can_imply:
            of_model = None  # other metrics can tell the model from the population, so they judge a drop
        return Change(
            **adjusted.model_dump(),
            metric=metric.name,
            before=earlier.value,
            now=current.value,
            outcome=outcome_of(adjusted, metric.better),
            family=secondary if is_secondary else 1,
            unadjusted=unadjusted.ends,
            population=of_population,
            model=at_level(of_model, confidence, 1 - error_rate * error_share) if of_model else None,
            is_unsplit=can_imply and of_population is None,
        )

    def _score_of(self, run: Result, metric: Definition) -> Interval | None:
        """Returns an earlier run's score at this run's confidence, or None if it lacks the metric."""
        score = run.score(metric.name)
        return at_level(score, run.provenance.confidence, self.now.provenance.confidence) if score else None

    def _score_of_fit(self, run: Result, metric: Definition) -> Interval | None:
        """Returns the score, at this run's confidence, of the one fit that the run's profile describes."""
        score = run.fit_estimate(metric.name)
        return at_level(score, run.provenance.confidence, self.now.provenance.confidence) if score else None

    def _pooled(self, intervals: Sequence[Interval | None]) -> Interval | None:
        """Returns the mean of one interval a run, weighted by the runs' rows; None if none has a value."""
        known = [
            (interval, run.rows or 1)
            for interval, run in zip(intervals, self.runs, strict=True)
            if interval and interval.value is not None
        ]
        if not known:
            return None
        return known[0][0] if len(known) == 1 else mean_of(known)

    def _implied(
        self, model: Predictions, bootstrap: Bootstrap, *, by_truth: bool = False
    ) -> list[Implied | None]:
        """Returns the outcomes that each run implies for these predictions; None if it cannot say."""
        tables = []
        for place, run in enumerate(self.runs):
            relation = run.profile.relation if run.profile and not model.runs else None
            if relation and place in self.shifts:
                tables.append(self.shifts[place].implied(model, bootstrap, by_truth=by_truth))
            elif relation and self._can_imply(run):
                tables.append(implied_by(relation, model, bootstrap, by_truth=by_truth))
            else:
                tables.append(None)
        return tables

    def _can_imply(self, run: Result) -> bool:
        """Returns whether the run says what today's outputs mean: it is the same model's, on sound inputs."""
        return run.has_classes_of(self.now) and run.has_model_of(self.now) and not has_break(run)

    def _implied_score(self, tables: Sequence[Implied | None], metric: Definition) -> Interval | None:
        """Returns the metric's true value under each run's implied outcomes, pooled."""
        return self._pooled(
            [
                table.interval(metric, self._score_of_fit(run, metric), is_of_these_rows=False)
                if table
                else None
                for table, run in zip(tables, self.runs, strict=True)
            ]
        )

    def _kindest_implied_score(
        self, views: Sequence[Sequence[Implied | None]], metric: Definition
    ) -> Interval | None:
        """Returns the worst score that any view implies. Bare labels cannot show which view holds."""
        scores = [self._implied_score(tables, metric) for tables in views]
        known = [score for score in scores if score]
        return min(known, key=lambda score: metric.info.sign * (score.value or 0), default=None)

    def _luck_of_outcomes(self, metric: Definition, run: Result, table: Implied, rows: int) -> float:
        """Returns the margin by which the score on so many rows may miss the true one."""
        before = self._score_of_fit(run, metric)
        of_true_score = _margin(table.interval(metric, before, is_of_these_rows=False))
        if not table.draws_outcomes(metric):  # so the earlier margin is scaled to these rows
            return of_true_score / table.reweighting * math.sqrt(run.rows / rows)
        of_these_rows = _margin(table.interval(metric, before, is_of_these_rows=True))
        return math.sqrt(max(of_these_rows**2 - of_true_score**2, 0))


def _margin(interval: Interval | None) -> float:
    """Returns the longer of the interval's two margins, or 0 if it has no ends."""
    if interval is None or interval.ends is None:
        return 0.0
    return max(abs(end - (interval.value or 0)) for end in interval.ends)


def _paired(independent: Interval, now: Result, before: Result, metric: Definition) -> Interval:
    """Returns the interval of independent runs, shortened by as much as their resamples move together."""
    sketches = [run.profile.sketch for run in (now, before) if run.profile and run.profile.sketch]
    if not all(metric.name in sketch.resamples for sketch in sketches):
        return independent
    count = min(len(sketch.resamples[metric.name]) for sketch in sketches)
    current, earlier = (np.array(s.resamples[metric.name][:count]) * s.steps[metric.name] for s in sketches)
    tail = (1 - now.provenance.confidence) / 2
    paired_over_independent = np.sqrt((current - earlier).var() / (current.var() + earlier.var()))
    # Student's quantile allows for that ratio resting on few resamples.
    share = paired_over_independent * student(tail, count - 1) / critical(tail)
    return independent.stretched(min(float(share), 1)).model_copy(update={"method": "paired"})
