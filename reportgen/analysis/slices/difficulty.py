"""What would a slice score if the model were as sound there as elsewhere?

Any model ranks poorly within a band of its own scores, and errs by more on larger numbers. Each answer here
is the metric on rows that are made up to be like the slice's, and free of any fault of its own.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from reportgen.analysis.shared.histograms import equal_count_bins
from reportgen.errors import InputError
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.errors import MAE, RMSE, residuals
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.recalibration import Recalibration, log_odds
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.custom import leniently
from reportgen.tasks import REGRESSION, task_of

_MADE_UP_ROWS, _MOST_COPIES = 10_000, 50
_SCORE_BINS = 40
_GOLDEN = (math.sqrt(5) - 1) / 2


class Difficulty:
    """The scores that one model would have on its slices if only their difficulty differed."""

    def __init__(
        self,
        model: Predictions,
        weight: Floats | None,
        rivals: Sequence[Predictions] = (),
        times: Floats | None = None,
    ) -> None:
        self.model, self.weight, self.rivals, self.times = model, weight, rivals, times

    @property
    def is_stated(self) -> bool:
        """Whether the model's own scores say how hard each row is. If not, other rows' errors serve."""
        if task_of(self.model).has_exposure:
            return True
        return self.model.score is not None and (self.model.is_probability or self.model.score.ndim == 1)

    def values(self, metric: Definition, slices: Sequence[Ints]) -> list[float | None]:
        """Returns the score to expect in each slice of one column, with None where it is undefined."""
        if self.model.runs:
            by_slice = zip(*(run.values(metric, slices) for run in self._of_runs), strict=True)
            return [None if None in values else float(np.mean(np.array(values))) for values in by_slice]
        if (
            self.rivals
            and not task_of(self.model).has_truth
            and not metric.needs_samples
            and not self.model.form.is_checked
        ):
            return [self._as_for_the_rivals(metric, members) for members in slices]
        return [self._value(metric, *self._made_up(metric, members, slices)) for members in slices]

    @cached_property
    def _of_runs(self) -> list["Difficulty"]:
        """The same for each training run, since a group's score is the mean of theirs."""
        return [Difficulty(run, self.weight, self.rivals, self.times) for run in self.model.runs]

    def _as_for_the_rivals(self, metric: Definition, members: Ints) -> float:
        """Returns the rivals' mean mark in the slice, plus the model's lead over them elsewhere.

        Without a truth, only the other systems' marks say how hard the items are.
        """
        of_each = [np.mean([np.asarray(run.pred) for run in rival.each_run], axis=0) for rival in self.rivals]
        rivals_marks = np.mean(of_each, axis=0)
        others = np.delete(np.arange(len(self.model)), members)
        in_slice = np.average(rivals_marks[members], weights=take_rows(self.weight, members))
        lead = np.average((self.model.pred - rivals_marks)[others], weights=take_rows(self.weight, others))
        return float(np.clip(in_slice + lead, *metric.bounds))

    def _value(self, metric: Definition, made_up: Predictions, weight: Floats | None) -> float | None:
        """Returns the metric on made-up rows, or None if a user's function refuses them."""
        try:
            with leniently():
                return metric.value(made_up, weight)
        except InputError:  # a user's function
            return None

    def _made_up(
        self, metric: Definition, members: Ints, slices: Sequence[Ints]
    ) -> tuple[Predictions, Floats | None]:
        """Returns rows as hard as the slice's and free of any fault of its own, and their weights."""
        model, task = self.model, task_of(self.model)
        stated = task.stated(model)
        ordered = members if stated is None else members[np.argsort(stated[members])]
        times = np.ones(len(ordered)) if self.times is None else self.times[ordered]
        copies = np.ceil(times * min(_MADE_UP_ROWS / times.sum(), _MOST_COPIES)).astype(np.intp)
        rows = ordered.repeat(copies)
        # Multiples of the golden ratio fill 0 to 1 evenly along any stretch, so there is no luck in the draw.
        draw = (0.5 + np.arange(len(rows)) * _GOLDEN) % 1
        if task.has_exposure:  # slices of rates are judged by the Gini, which needs only the mean count
            made_up = replace(model.take(rows), truth=np.asarray(model.pred)[rows].clip(0))
        elif self.is_stated:
            made_up = self._with_drawn_truth(rows, draw)
        elif not task.predicts_numbers:
            made_up = model.take(self._of_the_same_class(rows, members, draw))
        elif model.parts:
            made_up = self._scaled_other_rows(members, draw, self._scale(MAE, members, slices))
        else:
            made_up = self._with_borrowed_errors(
                metric, rows, members, draw, self._scale(metric, members, slices)
            )
        weight = self.weight
        if model.follow_up is not None and self.is_stated:  # no drawn outcome is censored
            made_up, weight = replace(made_up, follow_up=None), model.follow_up.weight
        if self.times is None:
            return made_up, take_rows(weight, rows)
        # Counted rows have unequal numbers of copies, which share their weight.
        return made_up, ((1 if weight is None else weight[ordered]) / copies).repeat(copies)

    def _with_drawn_truth(self, rows: Ints, draw: Floats) -> Predictions:
        """Returns the rows with outcomes that come true as often as their scores imply."""
        chances = self._chances[rows]
        if chances.ndim == 1:
            truth = draw < chances
        else:
            truth = (chances.cumsum(axis=1)[:, :-1] < draw[:, None]).sum(axis=1)
        return replace(self.model.take(rows), truth=truth.astype(np.intp))

    def _scaled_other_rows(self, members: Ints, draw: Floats, scale: float) -> Predictions:
        """Returns rows from outside the slice, with their truths and quantiles scaled to the slice's size."""
        others = np.delete(np.arange(len(self.model)), members)
        drawn = self.model.take(self._drawn(others, draw))
        parts = {name: scale * values for name, values in drawn.parts.items()}
        return replace(drawn, truth=scale * drawn.truth, pred=scale * np.asarray(drawn.pred), parts=parts)

    def _with_borrowed_errors(
        self, metric: Definition, rows: Ints, members: Ints, draw: Floats, scale: float
    ) -> Predictions:
        """Returns the rows with the errors of rows outside the slice, scaled to the slice's size."""
        others = np.delete(np.arange(len(self.model)), members)
        borrowed = self._errors[self._drawn(others[np.argsort(self._errors[others])], draw)]
        # A few thousand draws may miss the largest errors, so they are given the size of all of them.
        correction = self._size(metric, self._errors, others) / (_size(metric, borrowed, None) or 1)
        copies = self.model.take(rows)
        return replace(copies, pred=copies.truth + scale * correction * borrowed)

    @cached_property
    def _chances(self) -> Floats:
        """Each row's chance of each outcome.

        A binary score is recalibrated on all the rows, since a fault that is everywhere is no slice's own.
        """
        score, hit, weight, times = self.model.score, self.model.truth == 1, self.weight, self.times
        assert score is not None
        if score.ndim > 1:
            return score
        if self.model.is_probability:
            odds = log_odds(score)
            moved = Recalibration(odds, hit, weight).recalibrated(odds)
            return score if moved is None else np.asarray(expit(moved))
        # A score that is no probability gets the event rate of its bin, interpolated between bins.
        if self.model.follow_up is not None:
            known = ~self.model.follow_up.is_censored
            score, hit = score[known], hit[known]
            weight, times = (take_rows(values, np.flatnonzero(known)) for values in (weight, times))
        cell = equal_count_bins(score, _SCORE_BINS, times)
        mass = np.bincount(cell, weight)
        middle, rate = (np.bincount(cell, v if weight is None else v * weight) / mass for v in (score, hit))
        return np.asarray(np.interp(np.asarray(self.model.score), middle, rate))

    def _of_the_same_class(self, rows: Ints, members: Ints, draw: Floats) -> Ints:
        """Returns, for each row, one outside the slice with the same truth; or itself, if none has."""
        truth = self.model.truth
        others = np.delete(np.arange(len(truth)), members)
        pred = truth if self.model.pred is None else self.model.pred
        others = others[np.lexsort((pred[others], truth[others]))]
        weight = np.ones(len(others)) if self.weight is None else self.weight[others]
        of_class = np.bincount(truth[others], weight, minlength=truth.max() + 1)
        # `others` is sorted by class, so each draw goes a share of the way through its own class's stretch.
        class_starts = of_class.cumsum() - of_class
        reach = class_starts[truth[rows]] + draw * of_class[truth[rows]]
        borrowed = self._drawn(others, reach / weight.sum())
        return np.where(of_class[truth[rows]] > 0, borrowed, rows)

    def _drawn(self, rows: Ints, draw: Floats) -> Ints:
        """Returns the row at each share `draw` of the way through `rows`, each as wide as its weight."""
        ends = np.arange(1, len(rows) + 1) if self.weight is None else self.weight[rows].cumsum()
        places: Ints = np.searchsorted(ends, draw * ends[-1], side="right")
        return rows.take(places, mode="clip")

    @cached_property
    def _errors(self) -> Floats:
        return residuals(self.model)

    def _scale(self, metric: Definition, members: Ints, slices: Sequence[Ints]) -> float:
        """Returns how much larger the slice's numbers are than the others, or how much more they vary."""
        truth, pred = self.model.truth, self.model.pred
        assert pred is not None
        deviations = truth.astype(float)
        for rows in slices:
            deviations[rows] -= np.average(truth[rows], weights=take_rows(self.weight, rows))
        others = [rows for rows in slices if rows is not members]
        within = self._size(metric, deviations, np.concatenate(others)) if others else 0
        spread = self._size(metric, deviations, members) / within if within else 1
        # Wild predictions, or a missed rise in the truth, must not excuse themselves.
        rest = np.delete(np.arange(len(truth)), members)
        level = min(
            self._size(metric, values, members) / (self._size(metric, values, rest) or math.inf)
            for values in (truth, pred)
        )
        has_one_sign = truth.min() >= 0 or truth.max() <= 0  # only then does a ratio of levels mean anything
        return max(1.0, spread, level if has_one_sign else 0)

    def _size(self, metric: Definition, values: Array, rows: Ints) -> float:
        """Returns the weighted size of the values in these rows."""
        return _size(metric, values[rows], take_rows(self.weight, rows))


def _size(metric: Definition, values: Array, weight: Floats | None) -> float:
    """Returns the numbers' size as the metric measures errors: their mean, median, or root mean square."""
    metric = metric if metric.is_size_of_errors else RMSE
    # The values become the errors of predictions of a truth that is always 1.
    return metric.value(Predictions(REGRESSION.name, np.ones(len(values)), 1 + values), weight) or 0.0
