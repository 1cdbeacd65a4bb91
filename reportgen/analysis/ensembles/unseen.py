"""Fitted models beside rows that they have not seen, with or without a holdout."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.analysis.refits.recipe import quietly
from reportgen.analysis.refits.sampling import Sampler, Stream, model_seed
from reportgen.analysis.refits.time_limit import within
from reportgen.analysis.split import Split
from reportgen.inputs.dataset import Target, take_rows
from reportgen.inputs.models.predict import predict
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Ints

_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Part:
    estimator: Any
    places: Ints
    """Among the rows in question."""
    features: Any
    truth: Array


@dataclass(frozen=True, eq=False)
class Unseen:
    """One model on the scored rows. A recipe that trained on those very rows is cross-fitted."""

    model: str
    split: Split
    target: Target
    seed: int
    budget: float | None = None

    @property
    def estimator(self) -> Any:
        return self.split.fitted[self.model].estimator

    @property
    def is_cross_fitted(self) -> bool:
        return self.model not in self.split.scored.predictions

    @property
    def on_codes(self) -> bool:
        return self.model in self.split.recipes and self.split.recipes[self.model].on_codes

    @cached_property
    def _features(self) -> Any:
        return self.split.fitted[self.model].select(self.split.scored.features)

    @cached_property
    def _fits(self) -> list[tuple[Any, Array]]:
        """Each with the rows that it has not seen."""
        rows = self.split.scored
        if not self.is_cross_fitted:
            return [(self.estimator, np.ones(len(rows), dtype=bool))]
        recipe, features, seed = self.split.recipes[self.model], self._features, model_seed(self.seed)
        folds = Sampler(rows, self.target.task).folds(Stream.FOLDS.rng(self.seed), _FOLDS)

        def fit_all() -> list[Any]:
            with quietly():
                rests = (np.flatnonzero(~fold) for fold in folds)
                return [recipe.fit(take_rows(features, rest), rows.truth[rest], seed) for rest in rests]

        return list(zip(within(self.budget, fit_all, self.model), folds, strict=True))

    def parts(self, rows: Ints) -> list[Part]:
        parts = []
        for estimator, is_unseen in self._fits:
            if len(places := np.flatnonzero(is_unseen[rows])):
                chosen = rows[places]
                parts.append(
                    Part(
                        estimator, places, take_rows(self._features, chosen), self.split.scored.truth[chosen]
                    )
                )
        return parts

    @cached_property
    def predictions(self) -> Predictions:
        if not self.is_cross_fitted:
            return self.split.scored.predictions[self.model]
        parts = self.parts(np.arange(len(self.split.scored)))
        return joined(parts, [self.predict(part.estimator, part.features, part.truth) for part in parts])

    def predict(self, estimator: Any, features: Any, truth: Array) -> Predictions:
        return predict(estimator, features, truth, self.target, on_codes=self.on_codes)


def in_row_order(parts: Sequence[Part], pieces: Sequence[Any]) -> Array:
    if len(parts) == 1:
        return np.asarray(pieces[0])
    whole: Array = np.concatenate(pieces)
    whole[np.concatenate([part.places for part in parts])] = whole.copy()
    return whole


def joined(parts: Sequence[Part], pieces: Sequence[Predictions]) -> Predictions:
    return replace(
        pieces[0],
        truth=in_row_order(parts, [piece.truth for piece in pieces]),
        pred=in_row_order(parts, [piece.pred for piece in pieces]),
        score=None if pieces[0].score is None else in_row_order(parts, [piece.score for piece in pieces]),
    )
