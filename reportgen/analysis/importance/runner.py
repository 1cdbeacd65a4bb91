"""Runs one model on changed copies of the scored rows, within a limit of time."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.analysis.refits.recipe import quietly
from reportgen.analysis.shared.unseen import Unseen
from reportgen.inputs.dataset import take_rows
from reportgen.inputs.models.input_table import Change, InputTable
from reportgen.inputs.models.predict import predict
from reportgen.inputs.models.wrapped import Wrapped
from reportgen.metrics.predictions import Predictions
from reportgen.result.importance import Output
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.wording import _

_FEWEST_CALLS = 20
"""A slow model's work is split into so many calls, since it can be stopped only between two."""


class NoAnswer(Exception):
    """The model gave no predictions for some changed rows. The message is the reason, for readers."""


class OutOfTime(NoAnswer):
    """The model has used up its time, or would."""

    def __init__(self) -> None:
        super().__init__(_("the model predicts too slowly"))


@dataclass
class Clock:
    """The time that all the models have spent on changed rows, and the user's limit to it."""

    budget: float | None
    spent: float = 0.0

    @property
    def left(self) -> float:
        return math.inf if self.budget is None else self.budget - self.spent


class Runner:
    """A fitted model, or a recipe's fit, beside its inputs. Each row goes to a fit that has not seen it."""

    def __init__(self, unseen: Unseen, table: InputTable, clock: Clock) -> None:
        self.model, self.table, self.clock = unseen.model, table, clock
        self._unseen, self.original = unseen, unseen.split.sample[unseen.model]
        """The audit's own predictions of the scored rows."""
        self.rows_in_time: float = math.inf
        """If the model was found to be slow, the work is planned for so many predictions."""
        self._rows_left: float = math.inf

    def limit_to(self, rows: int) -> None:
        """Plans for so many more predictions, and refuses any call after twice as many.

        They are counted and not timed, so that this one number is enough to repeat the work exactly.
        """
        self.rows_in_time, self._rows_left = rows, 2 * rows

    @property
    def output(self) -> Output:
        """What `outputs` are."""
        if self._unseen.target.task.predicts_numbers:
            return "number"
        if self.original.score is None:
            return "label"
        return "probability" if self.original.is_probability else "score"

    @cached_property
    def _fits(self) -> tuple[list[object], Ints]:
        """The fitted estimators, and for each scored row the place of the one that has not seen it."""
        fit_of_row = np.zeros(len(self.original), dtype=np.intp)
        if not self._unseen.is_cross_fitted:
            return [self._unseen.estimator], fit_of_row
        folds = self._unseen.folds(np.arange(len(self.original)))
        for place, fold in enumerate(folds):
            fit_of_row[fold.places] = place
        return [fold.estimator for fold in folds], fit_of_row

    def predictions(self, changes: Sequence[Change], *, with_labels: bool = False) -> Iterator[Predictions]:
        """Yields the predictions for each change in turn, or raises `NoAnswer`.

        Unless `with_labels`, a model that gives scores may leave its labels out.
        """
        for batch in self.table.batches(changes, self.rows_in_time / _FEWEST_CALLS):
            if self._rows_left < 0 or self.clock.left <= 0:
                raise OutOfTime
            self._rows_left -= sum(len(change.rows) for change in batch)
            predicted, start = self._predicted(batch, with_labels), 0
            for change in batch:
                yield predicted if len(batch) == 1 else predicted.take(start + np.arange(len(change.rows)))
                start += len(change.rows)

    def outputs(self, changes: Sequence[Change]) -> list[Floats]:
        """Returns the output for each change as (rows, 1), or as (rows, classes) for three or more."""
        return [self.output_of(one) for one in self.predictions(changes)]

    def output_of(self, predictions: Predictions) -> Floats:
        """Returns the scores or numbers. Where there are only labels, a class has 1 if it is predicted."""
        values = predictions.pred if predictions.score is None else predictions.score
        assert values is not None
        if self.output == "label" and not self._unseen.target.task.has_positive_class:
            values = values[:, None] == np.arange(predictions.n_classes)
        return np.asarray(values, dtype=float).reshape(len(values), -1)

    def _predicted(self, batch: Sequence[Change], with_labels: bool) -> Predictions:
        """Returns the predictions of the batch's rows, with all else that is known of those rows."""
        rows = np.concatenate([change.rows for change in batch])
        original, target = self.original.take(rows), self._unseen.target
        is_one_call = isinstance(self._unseen.estimator, Wrapped) or original.score is None
        skips_labels = target.task.has_positive_class and not (with_labels or is_one_call)
        if skips_labels:
            target = replace(target, threshold=0.0)  # with any threshold, the model is not asked for labels
        try:
            (estimators, fit_of_row), features = self._fits, self.table.changed(batch)
            places = [np.flatnonzero(fit_of_row[rows] == fit) for fit in range(len(estimators))]
            started = time.perf_counter()
            with quietly():
                pieces = [
                    predict(
                        estimator,
                        features if len(own) == len(rows) else take_rows(features, own),
                        original.truth[own],
                        target,
                        on_codes=self._unseen.on_codes,
                    )
                    for estimator, own in zip(estimators, places, strict=True)
                    if len(own)
                ]
            self.clock.spent += time.perf_counter() - started
        except Exception as error:
            # The error's own words are left out, since they may quote a row.
            reason = _("the model raised {error} on the changed rows", error=type(error).__name__)
            raise NoAnswer(reason) from error
        joined = self._joined(original, pieces, np.concatenate(places))
        return replace(joined, pred=None) if skips_labels else joined

    def _joined(self, original: Predictions, pieces: list[Predictions], places: Ints) -> Predictions:
        """Returns the original predictions with the pieces' outputs, which are of the rows at `places`."""
        first = pieces[0]
        if (first.score is None, first.is_probability) != (original.score is None, original.is_probability):
            raise NoAnswer(_("the model gives another kind of output on the changed rows"))

        def joined(parts: list[Any]) -> Array:
            return np.asarray(parts[0]) if len(parts) == 1 else np.concatenate(parts)[np.argsort(places)]

        parts = {name: joined([piece.parts[name] for piece in pieces]) for name in first.parts}
        return replace(
            original,
            pred=None if first.pred is None else joined([piece.pred for piece in pieces]),
            score=None if first.score is None else joined([piece.score for piece in pieces]),
            parts={**original.parts, **parts},
        )
