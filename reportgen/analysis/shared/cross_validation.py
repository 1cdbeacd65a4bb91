"""Predictions that come from the user's own cross-validation: their folds, and their repeated cases."""

import math

import numpy as np
import pandas as pd

from reportgen.analysis.shared.scoring import rows_of_each, score_of
from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Dataset, Rows, take_rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.counted import count_in_all
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.intervals.retraining import corrected_t, with_margins_of
from reportgen.wording import _

MOST_FOLDS_SCORED = 500
"""Beyond this, as with leave-one-out, a fold's score says nothing."""
FOLD_WIDENING = 1.25
"""On real tables, a cross-validated score varied about this much more than independent rows would."""
FEWEST_ROWS_IN_A_FOLD = 20
"""In smaller folds, a ratio such as R² or precision varies far more than the overall score does."""


class CrossValidation:
    """Which fold and which case each row belongs to, and the models' scores fold by fold."""

    def __init__(self, dataset: Dataset, rows: Rows) -> None:
        assert rows.fold is not None
        self.rows, self.labels = rows, rows.fold.labels
        self.rows_of_folds: list[Ints] = []
        """Empty if there are too many folds to score."""
        if len(self.labels) <= MOST_FOLDS_SCORED:
            self.rows_of_folds = rows_of_each(rows.fold.codes, len(self.labels))
        self.case_of_row = _case_of_row(dataset, rows, rows.fold.codes)
        self.cases = int(self.case_of_row.max()) + 1
        if len(dataset.sampling.fold_names) > 1 and self.cases == len(rows) and rows.case is None:
            raise InputError(
                "With repeated cross-validation each case is there several times. Name the column that "
                f"identifies it with {flag('id')}."
            )
        self._scores: dict[tuple[str, Definition], Floats] = {}

    @property
    def repeats(self) -> float:
        """How many times a case was predicted, on average."""
        return len(self.rows) / self.cases

    def scores(self, model: str, metric: Definition) -> Floats:
        """Returns the model's score in each fold, with NaN where it is undefined."""
        if (model, metric) not in self._scores:
            predictions = self.rows.predictions[model]
            self._scores[model, metric] = _scores_in(
                self.rows_of_folds, metric, predictions, self.rows.weight
            )
        return self._scores[model, metric]

    @property
    def _test_to_train(self) -> float:
        """The rows of a fold, over those that its model was trained on."""
        rows_in_a_fold = len(self.rows) / len(self.labels)
        return rows_in_a_fold / max(self.cases - rows_in_a_fold, 1)

    def widened(
        self,
        model: str,
        of_rows: Interval,
        metric: Definition,
        tail: float,
        *,
        members: Ints | None = None,
        against: Predictions | None = None,
    ) -> Interval:
        """Returns one model's interval, widened for the luck of its training rows.

        The interval is of its score on the rows at the positions `members`, or on all rows. With `against`, a
        baseline's predictions of the same rows, it is of the lead over that baseline.

        Every row also trains the other folds' models, so the rows' errors are not independent (Bates, Hastie
        and Tibshirani 2023). Fits that differ by more than that show in the corrected standard error over the
        folds (Nadeau and Bengio 2003). It is only a floor, so it does not pay for Student's t on a few folds.
        """
        if of_rows.value is None or of_rows.ends is None or of_rows.method == "constant":
            return of_rows
        least_margin = critical(tail) * self._corrected_error(model, metric, members, against)
        value, (low, high) = of_rows.value, of_rows.ends
        lowest, highest = metric.bounds
        if against is not None:
            lowest, highest = lowest - highest, highest - lowest
        return of_rows.model_copy(
            update={
                "low": max(value - max(FOLD_WIDENING * (value - low), float(least_margin)), lowest),
                "high": min(value + max(FOLD_WIDENING * (high - value), float(least_margin)), highest),
                "method": _("{method}, widened for the folds", method=of_rows.method),
            }
        )

    def _corrected_error(
        self, model: str, metric: Definition, members: Ints | None, against: Predictions | None
    ) -> float:
        """Returns the corrected standard error over the folds, or 0 if they hold too few of these rows."""
        assert self.rows.fold is not None
        codes = self.rows.fold.codes if members is None else self.rows.fold.codes[members]
        rows = (
            self.rows.cases
            if members is None
            else count_in_all(len(codes), take_rows(self.rows.times, members))
        )
        if not self.rows_of_folds or rows / len(np.unique(codes)) < FEWEST_ROWS_IN_A_FOLD:
            return 0.0
        if members is None:
            folds, weight, scores = self.rows_of_folds, self.rows.weight, self.scores(model, metric)
        else:
            folds = [fold for fold in rows_of_each(codes, len(self.labels)) if len(fold)]
            weight = take_rows(self.rows.weight, members)
            scores = _scores_in(folds, metric, self.rows.predictions[model].take(members), weight)
        if against is not None:
            scores = scores - _scores_in(folds, metric, against, weight)
        known = scores[np.isfinite(scores)]
        if len(known) < 2:
            return 0.0
        return float(known.std(ddof=1)) * math.sqrt(1 / len(known) + self._test_to_train)

    def with_training_noise(
        self, of_rows: Interval, model: str, against: str, metric: Definition, tail: float
    ) -> Interval:
        """Returns the interval of two models' difference, widened for the luck of their training rows.

        Folds share training rows, so no margin may be shorter than that of the corrected resampled t over
        the folds (Nadeau and Bengio 2003). `tail` is the chance of missing on each side.
        """
        differences = self.scores(model, metric) - self.scores(against, metric)
        return with_margins_of(of_rows, corrected_t(differences, self._test_to_train, tail, fewest=2))


def _scores_in(
    folds: list[Ints], metric: Definition, predictions: Predictions, weight: Floats | None
) -> Floats:
    """Returns the score on each fold's rows, with NaN where it is undefined."""
    return np.array([score_of(metric, predictions.take(fold), take_rows(weight, fold)) for fold in folds])


def _case_of_row(dataset: Dataset, rows: Rows, fold_of_row: Ints) -> Ints:
    """Returns each row's case, from 0: by --id, else by a column that was found to mark repeats."""
    if rows.case is not None:
        return pd.factorize(rows.case)[0]
    if dataset.sampling.cluster_choice == "repeats" and rows.cluster is not None:
        case = pd.factorize(rows.cluster)[0]
        # Several rows of one person within a fold are no repeats of the cross-validation.
        if not pd.MultiIndex.from_arrays([case, fold_of_row]).has_duplicates:
            return case
    return np.arange(len(rows))
