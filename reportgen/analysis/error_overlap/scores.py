"""What combining a classifier's members gains in ranking and in probabilities.

On rare events hardly any member ever flags a row, so all have the same error rate, however much better their
average ranks. An ensemble is therefore also judged by its scores.
"""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.error_overlap.diversity import correlations
from reportgen.analysis.error_overlap.overlap import MOST_IN_MATRIX, evenly_spread, matrix_of
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.probabilities import brier_losses
from reportgen.result.base import SMALLEST_GROUP, Curve, Interval
from reportgen.result.error_overlap import CombinedLoss, OverlapMatrix, ScoreLoss
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Mean
from reportgen.wording import _

_MOST_SIZES, _GROUPS_OF_A_SIZE = 8, 5


@dataclass(frozen=True, eq=False)
class MemberScores:
    """The probabilities that an ensemble's members give to the same rows, beside the ensemble's own."""

    names: list[str]
    scores: Floats
    """(members, rows), and with more than two classes a last axis over them."""
    ensemble: Predictions
    bootstrap: Bootstrap

    @property
    def losses(self) -> list[ScoreLoss]:
        """The losses that the ensemble's scores have."""
        can_rank = self.scores.ndim == 2 and len(np.unique(self.ensemble.truth)) == 2
        has: dict[ScoreLoss, bool] = {"ranking": can_rank, "brier": self.ensemble.is_probability}
        return [loss for loss, is_defined in has.items() if is_defined]

    @property
    def weight(self) -> Floats:
        """Each row's weight, which is 1 if none were given."""
        weight = self.bootstrap.design.weight
        return np.ones(len(self.ensemble.truth)) if weight is None else weight

    def row_losses(self, loss: ScoreLoss, score: Floats) -> Floats:
        """Returns a number for each row whose weighted mean is the loss of `score`."""
        if loss == "brier":
            return brier_losses(replace(self.ensemble, score=score))
        return _ranking_losses(score, self.ensemble.truth, self.weight)

    def mean(self, values: Floats) -> float:
        """Returns the weighted mean over the rows."""
        return float(np.average(values, weights=self.weight))


def _ranking_losses(score: Floats, truth: Ints, weight: Floats) -> Floats:
    """Returns each row's pseudo-value of 1 − AUC, from the placements of DeLong et al. (1988).

    Their weighted mean is 1 − AUC, and varies from sample to sample as that does.
    """
    values, rank = np.unique(score, return_inverse=True)
    # The weight of each class at each distinct score. In the placements below, ties count half.
    others, events = np.bincount(2 * rank + truth, weight, 2 * len(values)).reshape(-1, 2).T
    others_above = 1 - (np.cumsum(others) - others / 2) / others.sum()
    events_below = (np.cumsum(events) - events / 2) / events.sum()
    loss = events @ others_above / events.sum()
    misranked = np.where(truth == 1, others_above[rank], events_below[rank])
    class_share = np.array([others.sum(), events.sum()]) / weight.sum()
    return np.asarray(loss + (misranked - loss) / class_share[truth])


def combined_loss(members: MemberScores, loss: ScoreLoss) -> CombinedLoss:
    """Returns the loss of the average member and of the ensemble, with an interval for the difference."""
    assert members.ensemble.score is not None
    alone = np.zeros(len(members.weight))
    for score in members.scores:
        alone += members.row_losses(loss, score) / len(members.scores)
    together = members.row_losses(loss, members.ensemble.score)
    saved = np.where(np.isclose(alone, together, rtol=1e-9, atol=1e-12), 0, alone - together)

    bootstrap = members.bootstrap
    class_rows = np.bincount(members.ensemble.truth, bootstrap.design.times)
    if loss == "ranking" and class_rows.min() < SMALLEST_GROUP:
        gain = Interval(value=None, reason=_("one class has fewer than ten rows"))
    else:
        gain = interval_of(bootstrap.run([Mean(saved, bootstrap.design.weight)])[0])
    # The pseudo-values of a perfect ranking can sum to a rounding error below zero.
    member, ensemble = (max(members.mean(losses), 0.0) for losses in (alone, together))
    return CombinedLoss(loss=loss, member=member, ensemble=ensemble, gain=gain)


def with_curves(combined: CombinedLoss, members: MemberScores, loss: ScoreLoss) -> CombinedLoss:
    """Returns the record with the loss by the number of members, as it is and if they erred independently."""
    count = len(members.scores)
    sizes = np.unique(np.geomspace(1, count, _MOST_SIZES).round().astype(int)).tolist()

    def by_size(scores: Floats) -> Curve:
        losses = [_loss_of_groups(members, scores, loss, size) for size in sizes[1:]]
        return Curve(x=list(map(float, sizes)), y=[combined.member, *losses])

    curves = {"by_size": by_size(members.scores), "independent_by_size": by_size(_made_independent(members))}
    return combined.model_copy(update=curves)


def _loss_of_groups(members: MemberScores, scores: Floats, loss: ScoreLoss, size: int) -> float:
    """Returns the loss of the mean score of `size` members, averaged over a few such groups."""
    count = len(scores)
    starts = [0] if size == count else np.unique(np.arange(_GROUPS_OF_A_SIZE) * count // _GROUPS_OF_A_SIZE)
    means = (scores[np.sort((start + np.arange(size)) % count)].mean(axis=0) for start in starts)
    return max(float(np.mean([members.mean(members.row_losses(loss, mean)) for mean in means])), 0.0)


def _made_independent(members: MemberScores) -> Floats:
    """Returns each member's scores dealt out anew among the rows of each class.

    Each member is then as good as before, but errs without regard to the others.
    """
    rng, truth = np.random.default_rng(members.bootstrap.plan.seed), members.ensemble.truth
    dealt = members.scores.copy()
    for label in np.unique(truth):
        rows = np.flatnonzero(truth == label)
        weight = members.weight[rows]
        for new, old in zip(dealt, members.scores, strict=True):
            if np.ptp(weight) == 0:
                new[rows] = old[rng.permutation(rows)]
            else:
                new[rows] = old[rng.choice(rows, len(rows), p=weight / weight.sum())]
    return dealt


def score_correlations(members: MemberScores) -> OverlapMatrix:
    """Returns how each pair's probabilities for the true class correlate among rows of one class."""
    shown, truth = evenly_spread(len(members.names), MOST_IN_MATRIX), members.ensemble.truth
    scores, share = members.scores[shown], members.weight / members.weight.sum()
    if scores.ndim == 3:
        scores = scores[:, np.arange(len(truth)), truth]
    class_share = np.maximum(np.bincount(truth, share), 1e-300)
    class_means = np.array([np.bincount(truth, share * score) for score in scores]) / class_share
    centred = (scores - class_means[:, truth]).round(12)  # a constant score leaves no rounding error
    correlation = correlations((centred * share) @ centred.T, np.zeros(len(shown)))
    return matrix_of([members.names[place] for place in shown], correlation)
