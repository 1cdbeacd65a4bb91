"""Repeated cross-validation of a recipe: which rows each fit trains on, and the scores that come of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.refits.sampling import Sampler, Stream
from reportgen.analysis.shared.scoring import score_of
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Bools, Floats, Ints

MOST_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Folds:
    """Deals the rows into folds, anew for each repeat. The rounds run through one repeat after another."""

    sampler: Sampler

    @property
    def count(self) -> int:
        """The number of folds in one repeat, which is less than ten only if the clusters are fewer."""
        return min(MOST_FOLDS, self.sampler.units)

    @property
    def training_rows(self) -> float:
        """The mean number of rows outside a fold."""
        return self.sampler.rows * (1 - 1 / self.count)

    def scored_in(self, seed: int, index: int) -> Bools:
        """Returns a mask of the rows that round `index` scores, and does not train on."""
        repeat, fold = divmod(index, self.count)
        return self.sampler.folds(Stream.SPLITS.rng(seed, repeat), self.count)[fold]


@dataclass(frozen=True, eq=False)
class FoldPredictions:
    """What one fit predicts for the rows of the fold that it left out."""

    fold: int
    rows: Ints
    predictions: Predictions


class PooledScores:
    """Scores each repeat as a whole, from every row's prediction by the fit that left it out.

    A mean of the folds' own scores would be biased for a metric that is no mean over rows, such as R², and
    undefined where a fold lacks a class (Forman and Scholz 2010). ROC AUC is the exception: it is the mean of
    the folds where it can be, since ranking one fit's scores against another's makes it too low. A repeat
    counts once it is complete.
    """

    def __init__(self, folds: Folds, metrics: Sequence[Definition], weight: Floats | None) -> None:
        self._folds, self._metrics, self._weight = folds.count, metrics, weight
        self._folds_are_of_rows = folds.sampler.units == folds.sampler.rows
        self._unfinished: list[FoldPredictions] = []
        self.by_repeat = np.zeros((0, len(metrics)))
        """Each repeat's score on each metric; NaN where undefined."""
        self.by_fold = np.zeros((0, len(metrics)))
        """Each fold's jackknife pseudo-value on each metric; NaN where its fit failed. For a mean over folds
        of equal size, that is the fold's own score."""
        self.first_repeat: tuple[Ints, Predictions] | None = None
        """The rows that the first usable repeat predicted, in order, and its predictions of them."""

    def add(self, index: int, rows: Ints, predictions: Predictions | None) -> None:
        """Adds the predictions of round `index`, which are None if its fit failed. Rounds come in order."""
        fold = index % self._folds
        if predictions is not None:
            self._unfinished.append(FoldPredictions(fold, rows, predictions))
        if fold == self._folds - 1:
            self._score_repeat(self._unfinished)
            self._unfinished = []

    def _score_repeat(self, parts: list[FoldPredictions]) -> None:
        """Adds one repeat's scores, and a jackknife pseudo-value for each of its folds.

        A metric that is averaged over folds has each fold's own score instead. All are NaN unless two
        folds, and half of them, were fitted.
        """
        repeat_scores = np.full(len(self._metrics), np.nan)
        pseudo_values = np.full((self._folds, len(self._metrics)), np.nan)
        if len(parts) >= max(2, self._folds / 2):
            rows, predictions = _joined(parts)
            self.first_repeat = self.first_repeat or (rows, predictions)
            repeat_scores = self._scores(rows, predictions)
            without_each_fold = np.array(
                [self._scores(*_joined([other for other in parts if other is not part])) for part in parts]
            )
            with np.errstate(invalid="ignore"):  # an infinite score has no pseudo-values
                deviations = (len(parts) - 1) * (without_each_fold.mean(axis=0) - without_each_fold)
                pseudo_values[[part.fold for part in parts]] = repeat_scores + deviations
            for place in self._averaged_over(parts, predictions):
                fold_scores = [
                    self._score(self._metrics[place], part.rows, part.predictions) for part in parts
                ]
                repeat_scores[place] = np.mean(fold_scores)
                pseudo_values[[part.fold for part in parts], place] = fold_scores
        self.by_repeat = np.vstack([self.by_repeat, repeat_scores])
        self.by_fold = np.vstack([self.by_fold, pseudo_values])

    def _averaged_over(self, parts: list[FoldPredictions], pooled: Predictions) -> list[int]:
        """Returns the places of the metrics that are the mean of these folds' own scores.

        Every fold must hold every class. A fold of a few clusters would hold too many pairs from one cluster.
        """
        places = [place for place, metric in enumerate(self._metrics) if metric.is_mean_over_pairs]
        if not (places and self._folds_are_of_rows):
            return []
        classes = len(np.unique(pooled.truth))
        return places if all(len(np.unique(part.predictions.truth)) == classes for part in parts) else []

    def _score(self, metric: Definition, rows: Ints, predictions: Predictions) -> float:
        return score_of(metric, predictions, take_rows(self._weight, rows))

    def _scores(self, rows: Ints, predictions: Predictions) -> Floats:
        scored = predictions.for_scoring()
        return np.array([self._score(metric, rows, scored) for metric in self._metrics], dtype=float)


def _joined(parts: Sequence[FoldPredictions]) -> tuple[Ints, Predictions]:
    """Returns the rows of these folds in the table's order, and their predictions."""
    rows = np.concatenate([part.rows for part in parts])
    outputs = [part.predictions for part in parts]
    preds = [output.pred for output in outputs if output.pred is not None]
    scores = [output.score for output in outputs if output.score is not None]
    joined = replace(
        outputs[0],
        truth=np.concatenate([output.truth for output in outputs]),
        pred=np.concatenate(preds) if len(preds) == len(parts) else None,
        score=np.concatenate(scores) if len(scores) == len(parts) else None,
        parts={name: np.concatenate([output.parts[name] for output in outputs]) for name in outputs[0].parts},
        is_probability=all(output.is_probability for output in outputs),
    )
    order = np.argsort(rows, kind="stable")
    return rows[order], joined.take(order)
