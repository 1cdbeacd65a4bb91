"""Classifiers that are wrong together: joint errors, the vote, and what independence would give."""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from reportgen.analysis.error_overlap.outputs import MemberOutputs
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.statistic import ROW_WEIGHT, Smooth, Statistic, Tally, ratio
from reportgen.wording import N_

_RANDOM_ORDERS = 10
_MOST_VOTES, _MOST_ROWS = 1 << 21, 20_000


@dataclass(frozen=True, eq=False)
class Failures:
    """Which members are wrong together, summed up by pair and by row."""

    together: Floats
    """(members, members): the share of rows on which both are wrong; each one's error on the diagonal."""
    wrong: Floats
    """For each row, how many members are wrong."""
    weighted_wrong: Floats
    """The same, with each member counted at its error rate."""
    vote_loss: Floats
    """For each row, 1 if the vote is wrong; a tie is shared."""

    @classmethod
    def of(cls, ensemble: MemberOutputs, n_classes: int) -> "Failures":
        """Returns the failures of these members, reading their outputs block by block."""
        rows, truth = len(ensemble.truth), ensemble.truth
        errors = np.array([ensemble.mean(output != truth) for output in ensemble.outputs])
        together = np.zeros((ensemble.size, ensemble.size))
        wrong, weighted_wrong, vote_loss = np.empty(rows), np.empty(rows), np.empty(rows)
        for part, outputs in ensemble.blocks():
            failed = (outputs != truth[part]).astype(np.float32)  # exact for a block's counts, and quick
            together += ensemble.products(part, failed)
            wrong[part], weighted_wrong[part] = failed.sum(axis=0), errors.astype(np.float32) @ failed
            vote_loss[part] = _vote_loss(outputs, truth[part], wrong[part], n_classes)
        return cls(together, wrong, weighted_wrong, vote_loss)

    @property
    def errors(self) -> Floats:
        """Each member's error rate."""
        return np.diag(self.together)

    def by_count(self, ensemble: MemberOutputs) -> Floats:
        """Returns the share of rows on which exactly 0, 1, ... members fail."""
        return np.bincount(self.wrong.astype(np.intp), ensemble.share, ensemble.size + 1).astype(float)


def _majority_loss(wrong: Array, members: int) -> Floats:
    """Returns 1 where most members are wrong, a half for a tie, and else 0."""
    return np.asarray((np.sign(2 * wrong - members) + 1) / 2)


def _vote_loss(outputs: Array, truth: Ints, wrong: Array, n_classes: int) -> Floats:
    """Returns each row's loss under a plurality vote. Classes that tie share the win."""
    loss = _majority_loss(wrong, len(outputs))
    if n_classes > 2:
        # The truth can still have the most votes where the wrong ones are split.
        open_rows = np.flatnonzero((loss > 0) & (wrong < len(outputs)))
        slots = outputs[:, open_rows] + np.arange(len(open_rows)) * n_classes
        votes = np.bincount(slots.ravel(), minlength=len(open_rows) * n_classes).reshape(-1, n_classes)
        leads = votes == votes.max(axis=1, keepdims=True)
        loss[open_rows] = 1 - leads[np.arange(len(leads)), truth[open_rows]] / leads.sum(axis=1)
    return loss


def joint_error_ratio(failures: Failures, weight: Floats | None) -> Statistic:
    """Returns the statistic of how often two members fail together, over how often independent ones would.

    Both come from counts for each row. The sum of squared error rates is taken along the direction of the
    observed rates, which is exact at the estimate and right to first order around it.
    """
    wrong, squared_rates = failures.wrong, failures.errors @ failures.errors
    tallies = [ROW_WEIGHT, Tally(wrong * (wrong - 1)), Tally(wrong), Tally(failures.weighted_wrong)]
    along_at_estimate = np.average(failures.weighted_wrong, weights=weight) or 1.0

    def combine(sums: Floats) -> Floats:
        failing_pairs, total, along = (ratio(sums[:, column], sums[:, 0]) for column in (1, 2, 3))
        # Independent members fail in pairs at the rate (Σ e)² − Σ e², where e are their error rates.
        if_independent = total**2 - squared_rates * (along / along_at_estimate) ** 2
        return ratio(failing_pairs, np.where(if_independent > 1e-9 * total**2, if_independent, 0))

    statistic = Smooth(len(wrong), weight, tallies, combine, (0.0, np.inf))
    statistic.undefined = N_("fewer than two members are ever wrong")
    return statistic


def independent_counts(errors: Floats) -> Floats:
    """Returns the chance that exactly 0, 1, ... independent members fail: the Poisson-binomial."""
    chances = np.ones(1)
    for error in errors:
        chances = np.convolve(chances, [1 - error, error])
    return chances


def majority_error(by_count: Floats, size: int) -> float:
    """Returns how often most of `size` members, picked at random, are wrong. Ties count half.

    The number of failing members among those picked is hypergeometric.
    """
    members = len(by_count) - 1
    failing, picked = np.arange(members + 1)[:, None], np.arange(size + 1)
    chance = np.exp(
        _log_choose(failing, picked)
        + _log_choose(members - failing, size - picked)
        - _log_choose(np.array(members), np.array(size))
    )
    return min(1.0, float(by_count @ chance @ _majority_loss(picked, size)))


def _log_choose(total: Array, some: Array) -> Floats:
    """Returns the logarithm of the binomial coefficient, and minus infinity where that is zero."""
    return np.asarray(gammaln(total + 1) - gammaln(some + 1) - gammaln(np.maximum(total - some + 1, 0)))


def plurality_errors(
    ensemble: MemberOutputs, sizes: list[int], n_classes: int, rng: np.random.Generator
) -> Floats:
    """Returns the vote's error at each size, averaged over random choices of members.

    With more than two classes, the number of wrong members alone does not say who wins.
    """
    most = min(len(ensemble.truth), _MOST_VOTES // max(ensemble.size, n_classes), _MOST_ROWS)
    rows = rng.choice(len(ensemble.truth), most, replace=False)
    outputs, truth = np.stack([output[rows] for output in ensemble.outputs]), ensemble.truth[rows]
    errors = np.zeros(len(sizes))
    for _ in range(_RANDOM_ORDERS):
        shuffled = rng.permuted(outputs, axis=0)  # each row its own order, which leaves far less noise
        wrong = (shuffled != truth).cumsum(axis=0)
        losses = [_vote_loss(shuffled[:size], truth, wrong[size - 1], n_classes) for size in sizes]
        errors += np.average(losses, axis=1, weights=ensemble.share[rows])
    return errors / _RANDOM_ORDERS
