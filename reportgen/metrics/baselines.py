"""Answers that ignore the input, from which each metric picks its baseline."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Floats
from reportgen.stats.threads import cached_property
from reportgen.wording import _

_QUANTILES = 200


@dataclass(frozen=True, eq=False)
class Guess:
    """A baseline: either its predictions, or in `fixed` its score if that is the same on any rows."""

    description: str
    predictions: Predictions | None = None
    fixed: float | None = None
    scale: float | None = None
    """What a lead over it is judged against, if not its distance from a perfect score."""


@dataclass(frozen=True, eq=False)
class Truths:
    """The true values of the scored rows, from which baselines are made. `blank` has no predictions."""

    blank: Predictions
    classes: Sequence[str]
    weight: Floats | None

    @cached_property
    def shares(self) -> Floats:
        """Each class's share of the rows' weight."""
        totals = np.bincount(self.blank.truth, self.weight, len(self.classes))
        return np.asarray(totals / totals.sum())

    def at_random(self, score: float) -> Guess:
        """Returns the baseline that guesses at random, which is known to get this score."""
        return Guess(_("guessing at random"), fixed=score)

    def always(self, code: int) -> Guess:
        """Returns the baseline that always answers this class."""
        return self.constant(_("always answering “{label}”", label=self.classes[code]), code)

    def commonest(self) -> Guess:
        """Returns the baseline that always answers the commonest class."""
        return self.always(int(self.shares.argmax()))

    def base_rate(self) -> Guess:
        """Returns the baseline that gives every row the classes' shares as its probabilities."""
        rate = self.shares[1] if self.blank.task == "binary" else self.shares
        score = np.broadcast_to(rate, (len(self.blank), *np.shape(rate)))
        return Guess(
            _("always giving the overall rate"), replace(self.blank, score=score, is_probability=True)
        )

    def mean(self) -> Guess:
        """Returns the baseline that always predicts the mean of the true values."""
        return self.constant(
            _("always predicting the average"), np.average(self.blank.truth, weights=self.weight)
        )

    def median(self) -> Guess:
        """Returns the baseline that always predicts the median of the true values."""
        return self.constant(_("always predicting the median"), self.middle(self.weight))

    def middle(self, weight: Floats | None) -> float:
        """Returns the median of the true values under these weights."""
        return float(np.quantile(self.blank.truth, 0.5, weights=weight, method="inverted_cdf"))

    def constant(self, description: str, value: float) -> Guess:
        """Returns the baseline that predicts this value for every row."""
        return Guess(description, replace(self.blank, pred=np.full(len(self.blank), value)))


def always(code: int) -> Callable[[Truths], Guess]:
    """Returns a `Definition.baseline` that always answers this class."""
    return lambda truths: truths.always(code)


def all_pairings(fit: Predictions, share: Floats, *, of_scores: bool) -> tuple[Predictions, Floats]:
    """Returns rows, and their weights, that stand for every truth beside every prediction.

    The n² pairs are never made: classes are paired by their shares, and numbers by 200 quantiles of each
    side. `share` is each row's share of the weight.
    """
    if not fit.n_classes:
        assert fit.pred is not None
        levels = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
        truths, preds = (
            np.quantile(values, levels, weights=share, method="inverted_cdf")
            for values in (fit.truth, fit.pred)
        )
        paired = replace(fit, truth=truths.repeat(_QUANTILES), pred=np.tile(preds, _QUANTILES))
        return paired, np.ones(_QUANTILES**2)
    class_shares = np.bincount(fit.truth, share, fit.n_classes)
    if of_scores:
        pairs = np.outer(class_shares, share).astype(float)
        truth, rows = np.nonzero(pairs)
        return replace(fit.take(rows), truth=truth), pairs[truth, rows]
    assert fit.pred is not None
    pairs = np.outer(class_shares, np.bincount(fit.pred, share, fit.n_classes)).astype(float)
    truth, pred = np.nonzero(pairs)
    return replace(fit, truth=truth, pred=pred, score=None), pairs[truth, pred]
