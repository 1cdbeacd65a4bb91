"""Metrics of several labels a row. `parts` holds which labels each row has, and which it was given."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.metrics.baselines import Guess, Truths
from reportgen.metrics.confusion import ACCURACY, MACRO_F1, PLENTY_OF_EACH_OUTCOME, mistakes
from reportgen.metrics.definition import Definition
from reportgen.metrics.known_labels import among_all_rows, given_where_known, known_rows, wrong_cells
from reportgen.metrics.marks import as_answers, with_imagined_rows
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.ranking import ROC_AUC, Auc
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.intervals.means import bias_aware_t
from reportgen.stats.intervals.quantiles import Ends, critical
from reportgen.stats.intervals.route import Route
from reportgen.stats.intervals.wilson import wilson
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.statistic import Statistic, Tally, ratio
from reportgen.stats.threads import cached_property
from reportgen.wording import N_, _


def one_label(model: Predictions, place: int) -> Predictions:
    """Returns the predictions for one of the labels, as those of a binary model."""
    truth, pred = (model.parts[side][:, place].astype(np.intp) for side in ("has", "given"))
    score = None if model.score is None else np.ascontiguousarray(model.score[:, place])
    return Predictions("binary", truth, pred, score, n_classes=2)


class MeanF1(Statistic, Route):
    """The mean F1 of the labels that occur or are given. Pooled into one label, they give micro F1."""

    bounds = (0.0, 1.0)
    undefined = N_("no row has a label or is given one")

    def __init__(self, model: Predictions, weight: Floats | None, *, is_pooled: bool) -> None:
        super().__init__(len(model), weight)
        has, given = model.parts["has"], given_where_known(model)
        used = (has | given).any(axis=0) | is_pooled
        self.hits, self.either = (has & given)[:, used], (has | given)[:, used]
        if is_pooled:
            self.hits, self.either = (part.sum(axis=1, keepdims=True) for part in (self.hits, self.either))

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        return [Tally(), *(Tally(column) for part in (self.hits, self.either) for column in part.T.copy())]

    def combine(self, sums: Floats) -> Floats:
        hits, either = np.split(sums[:, 1:], 2, axis=1)
        f1 = ratio(2 * hits, hits + either)  # `hits` is TP, and `either` is TP + FP + FN
        return ratio(np.nansum(f1, axis=1), np.count_nonzero(either, axis=1))

    def _counts(self) -> tuple[Array, Array]:
        """Returns each label's count of rows that have it and are given it, and of rows with either."""
        if self.times is None:
            return self.hits.sum(axis=0), self.either.sum(axis=0)
        return self.times @ self.hits, self.times @ self.either

    def is_rich(self) -> bool:
        hits, either = self._counts()
        return bool(np.minimum(hits, either - hits).min(initial=10**9) >= PLENTY_OF_EACH_OUTCOME)

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        """Returns the t interval, widened to the labels' own Wilson margins where those reach further.

        A rare label that is always missed, or always found, does not vary between resamples.
        """
        if draws.parts:
            return with_imagined_rows(draws, tail)
        hits, either = self._counts()
        share = hits / either
        # F1 = 2J / (1 + J) for the share J, so Wilson's ends for J give ends for F1.
        f1, low, high = (2 * part / (1 + part) for part in (share, *wilson(share, either, tail)))
        down, up = (math.hypot(*margins) / len(f1) for margins in (f1 - low, high - f1))
        ends = bias_aware_t(draws, tail)
        return ends.holding(replace(ends, low=draws.value - down, high=draws.value + up))


class MeanAuc(Statistic, Route):
    """The mean AUC of the labels that some rows have and some lack."""

    bounds = (0.0, 1.0)
    is_linearised = True
    undefined = N_("no label is on some rows and off on others")

    def __init__(self, model: Predictions, weight: Floats | None) -> None:
        super().__init__(len(model), weight)
        self.labels: list[Auc] = []
        self._known: list[Ints | slice] = []
        """For each of the labels, the rows in which its truth is known."""
        for place in range(model.parts["has"].shape[1]):
            label, rows = one_label(model, place), known_rows(model, place)
            label = label if rows is None else label.take(rows)
            if label.truth.any() and not label.truth.all():
                self._known.append(known := slice(None) if rows is None else rows)
                self.labels.append(Auc(label, weight if weight is None or rows is None else weight[known]))

    def stand_for(self, times: Floats, squared_weight: Floats | None) -> None:
        super().stand_for(times, squared_weight)
        for label, known in zip(self.labels, self._known, strict=True):
            label.stand_for(times[known], None if squared_weight is None else squared_weight[known])

    @cached_property
    def tallies(self) -> Sequence[Tally]:
        tallies = [Tally()]
        for label, known in zip(self.labels, self._known, strict=True):
            tallies += (
                label.tallies if isinstance(known, slice) else among_all_rows(label.tallies, known, self.rows)
            )
        return tallies

    def _mean(self, values: list[Floats], resamples: int) -> Floats:
        """Returns the mean over the labels on each resample. A label that one lacks keeps its estimate."""
        filled = [
            np.where(np.isnan(aucs), label.value, aucs)
            for aucs, label in zip(values, self.labels, strict=True)
        ]
        return np.asarray(np.mean(filled, axis=0)) if filled else np.full(resamples, np.nan)

    def combine(self, sums: Floats) -> Floats:
        parts = np.split(sums[:, 1:], len(self.labels), axis=1) if self.labels else []
        return self._mean(
            [label.combine(part) for label, part in zip(self.labels, parts, strict=True)], len(sums)
        )

    def exact(self, weights: Array) -> Floats:
        values = [
            label.exact(weights[:, known]) for label, known in zip(self.labels, self._known, strict=True)
        ]
        return self._mean(values, len(weights))

    def is_rich(self) -> bool:
        return all(label.is_rich() for label in self.labels)

    def on_a_thin_sample(self, draws: Draws, tail: float) -> Ends:
        """Returns the t interval, widened for one unseen positive of each label that ranks lower.

        A few positives that all rank high do not vary between resamples.
        """
        rarer_rows = np.array([min(map(min, label.class_sizes)) for label in self.labels])
        misranked = np.array([1 - label.value for label in self.labels])
        # The share of its pairs that an unseen row is taken to misrank, which is at most a guess's half.
        worst = np.sqrt(misranked + 0.25 / (rarer_rows + 1)).clip(max=0.5)
        unseen_shift = math.hypot(*(worst / (rarer_rows + 1))) / len(rarer_rows)
        ends, allowance = bias_aware_t(draws, tail), critical(tail) * unseen_shift
        down, up = draws.value - ends.low, ends.high - draws.value
        return replace(
            ends,
            low=draws.value - math.hypot(down, allowance),
            high=draws.value + math.hypot(up, allowance * bool(draws.parts)),
        )


def _always(truths: Truths, given: Array, description: str) -> Guess:
    """Returns the baseline that gives every row these labels."""
    blank = truths.blank
    return Guess(
        description,
        replace(blank, parts={**blank.parts, "given": np.broadcast_to(given, blank.parts["has"].shape)}),
    )


def _best_for_micro(truths: Truths) -> Guess:
    """Returns the baseline that always gives as many of the commonest labels as is best for micro F1."""
    shares = np.average(truths.blank.parts["has"], axis=0, weights=truths.weight)
    ordered = np.sort(shares)[::-1]
    # For the first k labels, F1 / 2 is the hits over the labels that a row has plus the k that it is given.
    half_f1_of_first = ordered.cumsum() / (shares.sum() + np.arange(1, len(shares) + 1))
    best = half_f1_of_first.argmax()
    return _always(truths, shares >= ordered[best], _("always giving the commonest labels"))


def _commonest_set(truths: Truths) -> Guess:
    """Returns the baseline that always gives the commonest whole set of labels."""
    blank = truths.blank
    commonest_code = np.bincount(blank.truth, truths.weight).argmax()
    first_row_with_it = np.argmax(blank.truth == commonest_code)
    commonest = blank.parts["has"][first_row_with_it]
    guess = _always(truths, commonest, _("always giving the commonest set of labels"))
    assert guess.predictions is not None
    # A right set has the code of the truth, and a wrong one has −1.
    pred = np.where(wrong_cells(guess.predictions).any(axis=1), -1, blank.truth)
    return replace(guess, predictions=replace(guess.predictions, pred=pred))


_of_sets = partial(Definition, better="higher", limits=(0, 1), tasks=("multilabel",), needs="labels")
MICRO_F1 = _of_sets(
    name="f1_micro",
    label=N_("Micro F1"),
    plain=N_("Falls with every label missed or wrongly given"),
    formula=partial(MeanF1, is_pooled=True),
    baseline=_best_for_micro,
)
SUBSET_ACCURACY = _of_sets(
    name="subset_accuracy",
    label=N_("Subset accuracy"),
    plain=N_("Share of {cases} with every label right"),
    formula=lambda model, weight: ACCURACY.formula(as_answers(~mistakes(model)), weight),
    baseline=_commonest_set,
    row_loss=mistakes,
)
MACRO_F1_OF_SETS = _of_sets(
    name=MACRO_F1.name,
    label=MACRO_F1.label,
    plain=N_("The F1 of each label, averaged"),
    formula=partial(MeanF1, is_pooled=False),
    counts_false_classes=True,
    baseline=lambda truths: _always(
        truths, np.ones(len(truths.blank.form), bool), _("always giving every label")
    ),
)
AUC_OF_SETS = replace(
    ROC_AUC,
    plain=N_("Ranks rows with a label above rows without it"),
    tasks=("multilabel",),
    formula=MeanAuc,
)
METRICS = (MICRO_F1, SUBSET_ACCURACY)
