"""Metrics of a confusion matrix. Their sums are, for each class: rows right, rows true, rows predicted."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import cast

import numpy as np

from reportgen.metrics.baselines import Truths, always
from reportgen.metrics.definition import CLASSES, TWO_CLASSES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.table_score import table_score
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.intervals.means import bias_aware_t, mean_interval
from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.intervals.route import Route
from reportgen.stats.intervals.unseen_classes import (
    SCARCE_ROWS,
    are_even_by_design,
    scarce_classes,
    with_unseen_classes,
)
from reportgen.stats.intervals.wilson import effective_size, wilson
from reportgen.stats.resampling.bootstrap import Draws, difference
from reportgen.stats.resampling.statistic import Smooth, Statistic, Tally, ratio
from reportgen.wording import N_, _

Share = Callable[[Floats, Floats, Floats], tuple[Array, Array]]
"""Takes each class's sums of rows right, true and predicted, and returns the hits and the trials."""

PLENTY_OF_EACH_OUTCOME = 20
"""Rows right, and rows wrong, in each class, from which BCa covers."""


def mistakes(predictions: Predictions) -> Array:
    """Returns whether each row's predicted class is wrong."""
    return np.asarray(predictions.pred != predictions.truth)


class ConfusionMetric(Statistic, Route):
    """A function of each class's weight of rows that are right, that are in it, and that are put in it."""

    bounds = (0.0, 1.0)

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(len(predictions), weight)
        self.predictions = predictions

    @property
    def tallies(self) -> Sequence[Tally]:
        return self.predictions.confusion_tallies

    def split(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """Returns the sums as (right, true, predicted), each with a last axis over the classes."""
        k = self.predictions.n_classes
        return sums[..., :k], sums[..., k : 2 * k], sums[..., 2 * k :]

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        """Returns the score interval of the table, or the t interval if the table is too large for that."""
        return table_score(draws, tail) or bias_aware_t(draws, tail)

    def is_rich(self) -> bool:
        """Returns whether each class has enough rows right, and enough wrong, for BCa to cover."""
        right, true, _predicted = self.split(self.totals)
        occurs = true > 0
        _right, true_squares, _predicted = self.split(self.squared_weight_totals)
        rows_per_weight = true[occurs] / true_squares[occurs]  # turns weight into Kish's effective rows
        rarer_outcome = np.minimum(right, true - right)[occurs] * rows_per_weight
        return bool(rarer_outcome.min() >= PLENTY_OF_EACH_OUTCOME)


class Proportion(ConfusionMetric):
    """A share of hits among trials, such as recall. `share` picks the two from the confusion sums."""

    def __init__(self, predictions: Predictions, weight: Floats | None, share: Share, undefined: str) -> None:
        super().__init__(predictions, weight)
        self._share, self.undefined = share, undefined

    def hits_and_trials(self, sums: Floats) -> tuple[Array, Array]:
        """Returns the numerator and the denominator of the share, for each row of `sums`."""
        return self._share(*self.split(sums))

    def from_share(self, share: Floats) -> Floats:
        """Returns the metric for this share of hits. It must rise with the share."""
        return share

    def combine(self, sums: Floats) -> Floats:
        return self.from_share(ratio(*self.hits_and_trials(sums)))

    def is_rich(self) -> bool:
        return False

    def at_any_size(self, draws: Draws, tail: float) -> Ends:
        """Returns Wilson's interval on the effective number of trials, or with weights the table's."""
        # Weights often differ by class, which only the table knows of.
        if not draws.bootstrap.design.is_unweighted and (by_table := table_score(draws, tail)):
            return by_table
        hits, trials = self.hits_and_trials(draws.group_sums)
        squares = self.hits_and_trials(self.squared_weight_totals[None])
        size = effective_size(draws.bootstrap, (hits[:, None], trials[:, None]), squares, tail)
        low, high = self.from_share(np.concatenate(wilson(hits.sum() / trials.sum(), size, tail)))
        return Ends(float(low), float(high), "wilson")


def _accuracy(predictions: Predictions, weight: Floats | None) -> Proportion:
    return Proportion(
        predictions, weight, lambda right, true, _predicted: (right.sum(-1), true.sum(-1)), N_("no rows")
    )


def _recall_of(label: int, predictions: Predictions, weight: Floats | None) -> Proportion:
    """Returns the share of this class's rows that are predicted rightly: for 0 that is specificity."""
    missing = N_("no row is truly positive") if label else N_("no row is truly negative")
    return Proportion(
        predictions, weight, lambda right, true, _predicted: (right[:, label], true[:, label]), missing
    )


def _precision_of(label: int, predictions: Predictions, weight: Floats | None) -> Proportion:
    """Returns the share of the rows put in this class that belong to it: for 0 that is the NPV."""
    missing = N_("no row is predicted positive") if label else N_("no row is predicted negative")
    return Proportion(
        predictions, weight, lambda right, _true, predicted: (right[:, label], predicted[:, label]), missing
    )


class F1(Proportion):
    """F1 = 2J / (1 + J), where J = TP / (TP + FP + FN) is a proportion."""

    def __init__(self, predictions: Predictions, weight: Floats | None) -> None:
        super().__init__(
            predictions,
            weight,
            lambda right, true, predicted: (right[:, 1], true[:, 1] + predicted[:, 1] - right[:, 1]),
            N_("no row is positive or predicted positive"),
        )

    def from_share(self, share: Floats) -> Floats:
        return 2 * share / (1 + share)


class _ClassMean(ConfusionMetric):
    """A mean in which every class counts equally, so that classes missing from the sample matter."""

    @property
    def _class_rows(self) -> Floats:
        """The number of rows in each class that occurs."""
        _right, true, _predicted = self.predictions.confusion_tallies
        rows = true.kept_total(self.times, self.rows)
        return rows[rows > 0]

    def with_unseen(self, ends: Ends, draws: Draws, level: float) -> Ends:
        if self.predictions.n_classes <= 2:
            return ends
        return with_unseen_classes(ends, draws, level, self._class_rows, ignorant=0.0)

    def why_it_may_flatter(self) -> str | None:
        if not (scarce := scarce_classes(self._class_rows)):
            return None
        return _(
            "{n} classes have fewer than {rows} rows each, so many rarer classes may be missing",
            n=scarce,
            rows=SCARCE_ROWS,
        )


class BalancedAccuracy(_ClassMean):
    """The mean recall of the classes that occur. It is undefined on a resample that lacks one of them."""

    undefined = N_("the rows hold only one class")

    def combine(self, sums: Floats) -> Floats:
        right, true, _predicted = self.split(sums)
        occurs = self.split(self.totals)[1] > 0
        if occurs.sum() < 2:
            return np.full(len(sums), np.nan)
        return np.asarray(ratio(right[:, occurs], true[:, occurs]).mean(axis=1))

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        """Returns the interval of a share of rows, if there are many small classes of a fixed size.

        The jackknife would double the variance of a class of two rows, and cannot leave out a class of one.
        """
        rows = self._class_rows
        if len(rows) <= 2 or rows.mean() >= SCARCE_ROWS or not are_even_by_design(rows):
            return super().on_a_thin_sample(draws, tail)
        shares = draws.bootstrap.run(
            [cast(BalancedAccuracy, side.statistic).as_share() for side in draws.sides]
        )
        if draws.parts:
            return mean_interval(difference(*shares), tail)
        return self._wilson(shares[0], tail)

    def as_share(self) -> Smooth:
        """Returns the same value as a share of rows, each counting by one over its class's weight."""
        counts_for = 1 / self.split(self.totals)[1][self.predictions.truth]
        tallies = [Tally(counts_for * ~mistakes(self.predictions)), Tally(counts_for)]
        return Smooth(self.rows, self.weight, tallies, lambda sums: ratio(sums[:, 0], sums[:, 1]))

    def _wilson(self, share: Draws, tail: float) -> Ends:
        """Returns Wilson's interval for the draws of `as_share`, on Kish's count of the rows."""
        class_weights = self.split(self.totals)[1]
        right_squares, true_squares, _predicted = self.split(self.squared_weight_totals)
        # A row counts by its weight over its class's. Kish's count is (sum of those)² / sum of their squares.
        hit_squares = np.nansum(ratio(right_squares, class_weights**2))
        trial_squares = np.nansum(ratio(true_squares, class_weights**2))
        scale = len(self._class_rows) / trial_squares  # so that the trials add up to Kish's count
        hits, trials = np.hsplit(share.group_sums * scale, 2)
        scaled_squares = np.array([hit_squares * scale**2]), np.array([trial_squares * scale**2])
        size = effective_size(share.bootstrap, (hits, trials), scaled_squares, tail)
        low, high = np.concatenate(wilson(np.array(share.value), size, tail))
        return Ends(float(low), float(high), "wilson")


class MacroF1(_ClassMean):
    """Mean F1 of the classes that occur or are predicted."""

    def combine(self, sums: Floats) -> Floats:
        right, true, predicted = self.split(sums)
        _right, all_true, all_predicted = self.split(self.totals)
        f1 = ratio(2 * right, true + predicted)
        # A class that is never true scores 0 however often it is predicted.
        return np.asarray(f1[:, all_true > 0].sum(axis=1) / np.count_nonzero(all_true + all_predicted))


class WeightedF1(ConfusionMetric):
    """Mean F1 of the classes, each weighted by its true rows."""

    def combine(self, sums: Floats) -> Floats:
        right, true, predicted = self.split(sums)
        return ratio(np.nansum(true * ratio(2 * right, true + predicted), axis=1), true.sum(axis=1))


_of_labels = partial(Definition, better="higher", limits=(0, 1), needs="labels", tasks=TWO_CLASSES)

ACCURACY = _of_labels(
    name="accuracy",
    label=N_("Accuracy"),
    plain=N_("Share of {cases} that it gets right"),
    tasks=CLASSES,
    formula=_accuracy,
    baseline=Truths.commonest,
    row_loss=mistakes,
    hides_rare_classes=True,
    treats_classes_alike=True,
)
BALANCED_ACCURACY = _of_labels(
    name="balanced_accuracy",
    label=N_("Balanced accuracy"),
    plain=N_("Share right, with each class counting equally"),
    tasks=CLASSES,
    formula=BalancedAccuracy,
    baseline=lambda truths: truths.at_random(1 / np.count_nonzero(truths.shares)),
    gains_from_pooling=True,
    treats_classes_alike=True,
)
PRECISION = _of_labels(
    name="precision",
    label=N_("Precision"),
    plain=N_("Share of flagged {cases} that are {events}"),
    formula=partial(_precision_of, 1),
    baseline=always(1),
    other_names=("ppv",),
    is_easily_perfect=True,
)
RECALL = _of_labels(
    name="recall",
    label=N_("Recall"),
    plain=N_("Share of {events} that it flags"),
    formula=partial(_recall_of, 1),
    baseline=None,
    other_names=("sensitivity", "tpr"),
)
SPECIFICITY = _of_labels(
    name="specificity",
    label=N_("Specificity"),
    plain=N_("Share of the other {cases} that it leaves unflagged"),
    formula=partial(_recall_of, 0),
    baseline=None,
    other_names=("tnr",),
)
NPV = _of_labels(
    name="npv",
    label=N_("Negative predictive value"),
    plain=N_("Share of unflagged {cases} that are rightly so"),
    formula=partial(_precision_of, 0),
    baseline=always(0),
    is_easily_perfect=True,
)
F1_SCORE = _of_labels(
    name="f1",
    label=N_("F1"),
    plain=N_("Recall and precision in one figure"),
    formula=F1,
    baseline=always(1),
)
MACRO_F1 = _of_labels(
    name="f1_macro",
    label=N_("Macro F1"),
    plain=N_("Balance of finding and naming each class"),
    tasks=CLASSES,
    default_tasks=("multiclass",),
    formula=MacroF1,
    counts_false_classes=True,
    gains_from_pooling=True,
    baseline=Truths.commonest,
    treats_classes_alike=True,
)
WEIGHTED_F1 = _of_labels(
    name="f1_weighted",
    label=N_("Weighted F1"),
    plain=N_("Balance of finding and naming each class, by the class's size"),
    tasks=CLASSES,
    default_tasks=(),
    formula=WeightedF1,
    baseline=Truths.commonest,
    other_names=("weighted_f1",),
    hides_rare_classes=True,
    treats_classes_alike=True,
)

METRICS = (ACCURACY, BALANCED_ACCURACY, PRECISION, RECALL, SPECIFICITY, NPV, F1_SCORE, MACRO_F1, WEIGHTED_F1)
