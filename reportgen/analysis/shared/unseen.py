"""Fitted models beside rows that they have not seen, with or without a holdout."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.analysis.refits.recipe import first_line, quietly
from reportgen.analysis.refits.sampling import Sampler, Stream, model_seed
from reportgen.analysis.refits.time_limit import within
from reportgen.analysis.shared.split import Split
from reportgen.inputs.dataset import Target, take_rows
from reportgen.inputs.models.predict import predict
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Ints

_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Fold:
    """One fitted estimator, with some rows that it has not seen."""

    estimator: Any
    places: Ints
    """Among the rows in question."""
    features: Any
    truth: Array


@dataclass(eq=False)
class Unseen:
    """One fitted model on the scored rows. A recipe that was trained on those very rows is cross-fitted."""

    model: str
    split: Split
    target: Target
    seed: int
    time_budget: float | None = None
    has_failed: bool = False
    """The model raised an error inside `unless_it_fails`, so it is not to be run again."""

    @contextmanager
    def unless_it_fails(self) -> Iterator[None]:
        """Turns an error in the `with` block into a warning in the log.

        The user's code runs here on other rows and through other methods than before, and may refuse.
        """
        try:
            with quietly():
                yield
        except Exception as error:
            self.has_failed = True
            logging.getLogger("reportgen").warning(
                "%s: its members and rounds are left out of the report. %s", self.model, first_line(error)
            )

    @property
    def estimator(self) -> Any:
        return self.split.fitted[self.model].estimator

    @property
    def is_cross_fitted(self) -> bool:
        """Whether no rows were held out from the model, so that it has no predictions yet."""
        return self.model not in self.split.scored.predictions

    @property
    def on_codes(self) -> bool:
        """Whether the model was fitted on class codes, and not on the user's labels."""
        return self.model in self.split.recipes and self.split.recipes[self.model].on_codes

    @cached_property
    def _features(self) -> Any:
        return self.split.fitted[self.model].select(self.split.scored.features)

    @cached_property
    def _fits(self) -> list[tuple[Any, Array]]:
        """Each fitted estimator, with a mask of the rows that it has not seen."""
        rows = self.split.scored
        if not self.is_cross_fitted:
            return [(self.estimator, np.ones(len(rows), dtype=bool))]
        recipe, features, seed = self.split.recipes[self.model], self._features, model_seed(self.seed)
        folds = Sampler(rows, self.target.task).folds(Stream.FOLDS.rng(self.seed), _FOLDS)

        def fit_on(rest: Ints) -> Any:
            exposure = take_rows(rows.exposure, rest)
            return recipe.fit(take_rows(features, rest), rows.truth[rest], seed, exposure=exposure)

        def fit_all() -> list[Any]:
            with quietly():
                return [fit_on(np.flatnonzero(~fold)) for fold in folds]

        return list(zip(within(self.time_budget, fit_all, self.model), folds, strict=True))

    def folds(self, rows: Ints) -> list[Fold]:
        """Returns these rows, divided among the fits that have not seen them."""
        folds = []
        for estimator, is_unseen in self._fits:
            places = np.flatnonzero(is_unseen[rows])
            if len(places):
                features = take_rows(self._features, rows[places])
                folds.append(Fold(estimator, places, features, self.split.scored.truth[rows[places]]))
        return folds

    @cached_property
    def predictions(self) -> Predictions:
        """Each scored row's prediction by a fit that has not seen it."""
        if not self.is_cross_fitted:
            return self.split.scored.predictions[self.model]
        folds = self.folds(np.arange(len(self.split.scored)))
        return predictions_in_row_order(
            folds, [self.predict(fold.estimator, fold.features, fold.truth) for fold in folds]
        )

    def predict(self, estimator: Any, features: Any, truth: Array) -> Predictions:
        """Returns the predictions of one of this model's fits, or of one of their stages."""
        return predict(estimator, features, truth, self.target, on_codes=self.on_codes)


def in_row_order(folds: Sequence[Fold], pieces: Sequence[Any]) -> Array:
    """Returns the folds' pieces as one array, in the order of the rows."""
    if len(folds) == 1:
        return np.asarray(pieces[0])
    whole: Array = np.concatenate(pieces)
    whole[np.concatenate([fold.places for fold in folds])] = whole.copy()  # each row goes back to its place
    return whole


def predictions_in_row_order(folds: Sequence[Fold], pieces: Sequence[Predictions]) -> Predictions:
    """Returns the folds' predictions as one set, in the order of the rows."""
    return replace(
        pieces[0],
        truth=in_row_order(folds, [piece.truth for piece in pieces]),
        pred=in_row_order(folds, [piece.pred for piece in pieces]),
        score=None if pieces[0].score is None else in_row_order(folds, [piece.score for piece in pieces]),
    )
