"""Each recipe's scores across the refits, and the paired differences between recipes."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from reportgen.analysis.refits import scores
from reportgen.analysis.refits.expected import ExpectedScores
from reportgen.analysis.refits.recipe import quietly
from reportgen.analysis.refits.results import SeriesResults
from reportgen.analysis.refits.schedule import Schedule
from reportgen.analysis.shared.scoring import ScoredModel, score_of
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.stability import Overfit, RefitComparison, RefitScore
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.retraining import (
    spread_ratio,
    with_refit_noise,
)
from reportgen.stats.resampling.bootstrap import Bootstrap, difference
from reportgen.wording import N_, _

_UNDER_TIME = N_("under a time order, out-of-bag rows would lie between training rows and flatter the model")


class RecipeScores:
    """The scores of one recipe, read from the refits that a schedule has made.

    `bootstrap` resamples the schedule's `fold_rows`. Recipes share it, which pairs them.
    """

    def __init__(self, schedule: Schedule, model: str, bootstrap: Bootstrap) -> None:
        self.schedule, self.model, self.plan = schedule, model, bootstrap.plan
        self._bootstrap = bootstrap
        self.main, self.splits = schedule.results[model].main, schedule.results[model].splits
        self.metrics = list(self.main.series.metrics)
        self.tail = (1 - self.plan.confidence) / 2
        self._expected: dict[Definition, Interval] = {}

    @cached_property
    def in_sample(self) -> Predictions:
        """The predictions of the fit on all the training rows, for those same rows."""
        split, train = self.schedule.split, self.schedule.train
        if not split.has_holdout:
            return split.sample[self.model]
        learner = split.fitted[self.model]
        with quietly():
            return split.recipes[self.model].predict(
                learner.estimator, learner.select(train.features), train.truth
            )

    @cached_property
    def on_held_out(self) -> ScoredModel:
        """The fit on all the training rows, scored on the held-out rows."""
        bootstrap = self.schedule.held_out_bootstrap
        assert bootstrap is not None
        return ScoredModel(self.schedule.split.scored.predictions[self.model], bootstrap, self.metrics)

    @cached_property
    def expected_scores(self) -> ExpectedScores:
        """The outcome of the cross-validation, of which there is none under a time order."""
        assert self.splits and self.splits.pooled and self.schedule.folds
        return ExpectedScores(self.splits.pooled, self.schedule.folds, self.metrics, self._bootstrap)

    def by_round(self, metric: Definition, result: SeriesResults | None = None) -> Floats:
        """Returns each refit's score out of bag, or on the held-out rows under a time order.

        `result` is the series to read, by default the main one.
        """
        result = result or self.main
        return (result.out_of_bag or result.side).scores[: result.tried, self.metrics.index(metric)]

    def on_held_out_by_round(self, metric: Definition, result: SeriesResults | None) -> Floats:
        """Returns each refit's score on the held-out rows; empty if the series does not score them."""
        if result is None or result.held_out is None:
            return np.zeros(0)
        return result.held_out.scores[: result.tried, self.metrics.index(metric)]

    def retraining_noise(self, other: "RecipeScores", metric: Definition) -> Floats:
        """Returns the two recipes' difference on the held-out rows, refit by refit.

        The main refits vary the training sample, and the splits also vary the seeds. The differences come
        from whichever of the two series varies more.
        """
        differences = []
        for our_series, other_series in ((self.main, other.main), (self.splits, other.splits)):
            our_scores, other_scores = _paired(
                self.on_held_out_by_round(metric, our_series),
                other.on_held_out_by_round(metric, other_series),
            )
            gaps = our_scores - other_scores
            differences.append(gaps[np.isfinite(gaps)])
        return max(differences, key=lambda gaps: gaps.var() if len(gaps) > 1 else -1)

    @property
    def test_to_train(self) -> float:
        """The ratio of scored rows to training rows in a split, which the corrected t needs."""
        return 1 / self.splits.in_bag_share - 1 if self.splits and self.splits.tried else math.nan

    @cached_property
    def records(self) -> list[RefitScore]:
        """The recipe's record for each of `metrics`."""
        return [self._record(metric) for metric in self.metrics]

    def _record(self, metric: Definition) -> RefitScore:
        """Returns one metric's scores over the refits: on training, out-of-bag and held-out rows.

        The .632 and .632+ estimates (Efron and Tibshirani 1997) come with a reason if they are missing.
        """
        weight, out_of_bag, rounds = self.schedule.train.weight, self.main.out_of_bag, self.by_round(metric)
        apparent = score_of(metric, self.in_sample, weight)
        no_information = metric.by_chance(self.in_sample, weight)
        mean, spread = scores.mean_and_range(rounds) if out_of_bag else (None, None)
        held_mean = held_spread = None
        if self.main.held_out:
            held_mean, held_spread = scores.mean_and_range(
                self.main.held_out.scores[:, self.metrics.index(metric)]
            )

        leave_one_out = bagged = point632 = point632_plus = math.nan
        reason = self._why_no_point632(mean)
        if out_of_bag and mean is not None:
            leave_one_out = scores.leave_one_out(metric, out_of_bag.moments, mean)
            bagged = scores.bagged_score(metric, out_of_bag.moments)
        if reason is None:
            point632 = scores.point632(apparent, leave_one_out)
            if math.isfinite(no_information):
                point632_plus = scores.point632_plus(
                    apparent, leave_one_out, no_information, higher_is_better=metric.better == "higher"
                )
            else:
                reason = _(".632+ needs a metric with a better side and a no-information score")
        return RefitScore(
            model=self.model,
            metric=metric.name,
            apparent=scores.defined(apparent),
            oob_mean=mean,
            oob_range=spread,
            point632=scores.defined(point632),
            point632_plus=scores.defined(point632_plus),
            leave_one_out=scores.defined(leave_one_out),
            no_information=scores.defined(no_information),
            bagged=scores.defined(bagged),
            expected=self.expected(metric),
            holdout_mean=held_mean,
            holdout_range=held_spread,
            moves=self.main.movements[metric].reach() if metric in self.main.movements else None,
            out_of_bag=scores.for_storing(rounds) if out_of_bag else [],
            held_out=scores.for_storing(self.on_held_out_by_round(metric, self.main)),
            histogram=scores.histogram(rounds),
            skipped_rounds=self.main.made - int(np.isfinite(rounds).sum()),
            reason=reason,
        )

    def _why_no_point632(self, mean: float | None) -> str | None:
        """Returns why there is no .632 estimate, given the mean out-of-bag score; None if there is one."""
        if self.schedule.is_timed:
            return _(_UNDER_TIME)
        if mean is None:
            return _("no refit's out-of-bag rows can give this metric")
        return None

    def expected(self, metric: Definition) -> Interval:
        """Returns the recipe's expected score on new rows, or the reason why it has none."""
        if self.schedule.is_timed:
            return Interval(value=None, reason=_(_UNDER_TIME))
        if metric not in self._expected:
            self._expected[metric] = self.expected_scores.score(metric)
        return self._expected[metric]

    def overfit(self) -> Overfit | None:
        """Returns the training score beside the score on unseen rows, for the first metric that has both.

        The metric also needs a score for guessing, against which the gap is judged.
        """
        for metric, record in zip(self.metrics, self.records, strict=True):
            unseen = self.on_held_out.interval(metric) if self.schedule.is_timed else record.expected
            if unseen and unseen.ends and record.apparent is not None and record.no_information is not None:
                return Overfit(
                    metric=metric.name,
                    training=record.apparent,
                    unseen=unseen,
                    no_information=record.no_information,
                )
        return None

    def against(
        self, other: "RecipeScores", family_of: Callable[[str, Definition], int]
    ) -> Iterator[RefitComparison]:
        """Yields a comparison with the other recipe on each metric that both have.

        `family_of(rival, metric)` is the number of comparisons that an interval is adjusted for.
        """
        for metric in (metric for metric in self.metrics if metric in other.metrics):
            our_scores, other_scores = _paired(self.by_round(metric), other.by_round(metric))
            is_defined = np.isfinite(our_scores - other_scores)
            our_scores, other_scores = our_scores[is_defined], other_scores[is_defined]
            family = family_of(other.model, metric)
            interval, direction = self.difference(other, metric, family), metric.better
            # 1 for a refit that this recipe wins, -1 for a loss and 0 for a tie, which counts as half a win.
            lead = np.sign(our_scores - other_scores) * (1 if direction == "higher" else -1)
            yield RefitComparison(
                **dict(interval),
                model=self.model,
                against=other.model,
                metric=metric.name,
                outcome=outcome_of(interval, direction),
                histogram=scores.histogram(our_scores - other_scores),
                win_share=float(lead.mean() + 1) / 2 if direction and len(lead) else None,
                spread_ratio=spread_ratio(our_scores, other_scores, self.plan),
            )

    def difference(self, other: "RecipeScores", metric: Definition, family: int) -> Interval:
        """Returns the interval of this recipe's score minus the other's, as one of `family` comparisons."""
        if self.schedule.is_timed:
            held_out = interval_of(
                difference(self.on_held_out.draws[metric], other.on_held_out.draws[metric]), family
            )
            return with_refit_noise(held_out, self.retraining_noise(other, metric), self.tail / family)
        return self.expected_scores.minus(other.expected_scores, metric, family)


def _paired(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Returns the rounds that both series have. A time budget can end between two recipes' turns."""
    return first[: len(second)], second[: len(first)]
