"""How far the errors of a set of members coincide, and what combining them gains."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.error_overlap.diversity import correlations, diversity_measures, mean_of_pairs
from reportgen.analysis.error_overlap.outputs import MemberOutputs
from reportgen.analysis.error_overlap.votes import (
    Failures,
    independent_counts,
    joint_error_ratio,
    majority_error,
    plurality_errors,
)
from reportgen.result.base import Curve, Interval
from reportgen.result.error_overlap import ErrorOverlap, MemberPair, OverlapMatrix
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.statistic import Mean
from reportgen.stats.threads import map_columns
from reportgen.wording import _

MOST_IN_MATRIX = 20
_PAIRS_SHOWN = 3
_MOST_SIZES = 16


@dataclass(frozen=True, eq=False)
class _Errors:
    """How a set of members errs. For classes a loss is 0 or 1, and for numbers it is the squared error."""

    correlation: Floats
    """(members, members): the correlation of each pair's errors."""
    member_loss: Floats
    """For each row, the average member's loss."""
    vote_loss: Floats
    """For each row, the loss of the members' vote or mean."""
    by_size: Curve
    """The vote's error by the number of members that take part."""
    independent_by_size: Curve
    """The same if the members erred independently."""
    joint_ratio: Interval | None = None
    excess_ratio: Interval | None = None
    diversity: Mapping[str, float | None] | None = None
    """These three are for classes only."""
    excess_correlation: float | None = None
    """For numbers only."""
    why_no_ratio: str | None = None


def error_overlap(
    ensemble: MemberOutputs,
    n_classes: int,
    bootstrap: Bootstrap,
    combined: Array | None = None,
    *,
    model: str | None = None,
    vote_is_hypothetical: bool = False,
    cross_fitted: bool = False,
) -> ErrorOverlap:
    """Returns how the members' errors coincide, and how much less their combination errs than they do.

    If they are the members of an ensemble, `model` is its name and `combined` its own prediction.
    """
    is_number = ensemble.task.predicts_numbers
    errors = _of_numbers(ensemble) if is_number else _of_labels(ensemble, n_classes, bootstrap)
    if combined is None:
        combined_loss = errors.vote_loss
    elif is_number:
        combined_loss = (combined - ensemble.truth) ** 2
    else:
        combined_loss = 1.0 * (combined != ensemble.truth)
    saved = errors.member_loss - combined_loss
    saved[np.abs(saved) <= 1e-9 * errors.member_loss] = 0  # like members gain nothing, not a rounding error
    (gain,) = bootstrap.run([Mean(saved, bootstrap.design.weight)])
    mean_correlation = mean_of_pairs(errors.correlation)
    redundant, complementary = _extreme_pairs(ensemble, errors.correlation)
    return ErrorOverlap(
        model=model,
        members=list(ensemble.names),
        distinct_members=ensemble.distinct(),
        rows=bootstrap.design.count(),
        cross_fitted=cross_fitted,
        member_error=ensemble.mean(errors.member_loss),
        vote_error=ensemble.mean(errors.vote_loss),
        independent_vote_error=errors.independent_by_size.y[-1],
        joint_error_ratio=errors.joint_ratio.value if errors.joint_ratio else None,
        joint_error_interval=errors.joint_ratio,
        excess_ratio=errors.excess_ratio,
        excess_correlation=errors.excess_correlation,
        effective_members=_effective_members(ensemble.size, mean_correlation),
        mean_correlation=mean_correlation,
        correlation_error=bootstrap.design.count() ** -0.5,
        ensemble_error=None if combined is None else ensemble.mean(combined_loss),
        gain=interval_of(gain),
        vote_is_hypothetical=vote_is_hypothetical,
        independence_is_upper_bound=not is_number and n_classes > 2,
        diversity=dict(errors.diversity or {}),
        matrix=matrix_of(ensemble.names, errors.correlation),
        error_by_size=errors.by_size,
        independent_by_size=errors.independent_by_size,
        most_redundant=redundant,
        most_complementary=complementary,
        reason=errors.why_no_ratio,
    )


def _of_labels(ensemble: MemberOutputs, n_classes: int, bootstrap: Bootstrap) -> _Errors:
    """Returns how classifiers err, from which of them is wrong on each row."""
    failures = Failures.of(ensemble, n_classes)
    by_count, if_independent = failures.by_count(ensemble), independent_counts(failures.errors)
    (ratio,) = bootstrap.run([joint_error_ratio(failures, bootstrap.design.weight)])
    joint = interval_of(ratio)

    sizes = _sizes(ensemble.size)
    if n_classes == 2:
        errors = np.array([majority_error(by_count, size) for size in sizes])
    else:
        errors = plurality_errors(ensemble, sizes, n_classes, np.random.default_rng(bootstrap.plan.seed))
        # The errors of one member and of all are known exactly, and need no random choice.
        errors[0], errors[-1] = failures.errors.mean(), ensemble.mean(failures.vote_loss)
    independent = [majority_error(if_independent, size) for size in sizes]
    return _Errors(
        correlation=correlations(failures.together, failures.errors),
        member_loss=failures.wrong / ensemble.size,
        vote_loss=failures.vote_loss,
        by_size=Curve(x=list(map(float, sizes)), y=errors.tolist()),
        independent_by_size=Curve(x=list(map(float, sizes)), y=independent),
        joint_ratio=joint,
        excess_ratio=_excess_ratio(joint, ensemble, failures.errors),
        diversity=diversity_measures(failures.together, by_count),
        why_no_ratio=joint.reason if joint.value is None else None,
    )


def _of_numbers(ensemble: MemberOutputs) -> _Errors:
    """Returns how regressors err, from the mean products of their residuals."""
    members = ensemble.size
    products, means = np.zeros((members, members)), np.zeros(members)
    member_loss, vote_loss = np.empty(len(ensemble.truth)), np.empty(len(ensemble.truth))
    centred_truth = ensemble.truth - ensemble.mean(ensemble.truth)
    standard_truth = ensemble.share * centred_truth / (math.sqrt(ensemble.mean(centred_truth**2)) or 1)
    with_truth = np.zeros(members)  # each member's covariance with the standardised truth
    for rows, outputs in ensemble.blocks():
        residuals = np.subtract(outputs, ensemble.truth[rows], dtype=float)
        products += ensemble.products(rows, residuals)
        means += residuals @ ensemble.share[rows]
        with_truth += residuals @ standard_truth[rows]
        member_loss[rows] = np.einsum("mr,mr->r", residuals, residuals) / members
        vote_loss[rows] = residuals.mean(axis=0) ** 2

    sizes = np.array(_sizes(members), dtype=float)

    def by_size(pair_products: Floats) -> Curve:
        """Returns the MSE of the mean of m members, for each m.

        It is the average member's MSE / m + (1 − 1/m) × the mean product of two members' residuals.
        """
        shared = mean_of_pairs(pair_products) or 0.0
        errors = np.diag(products).mean() / sizes + (1 - 1 / sizes) * shared
        return Curve(x=sizes.tolist(), y=errors.clip(0).tolist())

    return _Errors(
        correlation=correlations(products, means),
        member_loss=member_loss,
        vote_loss=vote_loss,
        by_size=by_size(products),
        independent_by_size=by_size(np.outer(means, means)),
        excess_correlation=mean_of_pairs(correlations(products - np.outer(with_truth, with_truth), means)),
        why_no_ratio=_("a predicted number is not right or wrong, so residuals are correlated instead"),
    )


def _excess_ratio(joint: Interval, ensemble: MemberOutputs, errors: Floats) -> Interval | None:
    """Returns the joint-error ratio, over that of members who err independently within each class.

    A class that is hard for all of them makes their errors coincide, and is no shared fault.
    """
    if joint.value is None or joint.ends is None:
        return None
    truth, share = ensemble.truth, ensemble.share
    wrong = np.array(
        map_columns(
            lambda output: np.bincount(truth, share * (output != truth)), ensemble.outputs, len(truth)
        )
    )
    mass = np.maximum(np.bincount(truth, share), 1e-300)
    # Both sums run over pairs of different members, by (Σ e)² − Σ e².
    within = ((wrong.sum(axis=0) ** 2 - (wrong**2).sum(axis=0)) / mass).sum()
    overall = errors.sum() ** 2 - errors @ errors
    ratio_from_classes = within / overall
    if ratio_from_classes < 1e-9:
        return None
    value, low, high = (figure / ratio_from_classes for figure in (joint.value, *joint.ends))
    return Interval(value=value, low=low, high=high, method=joint.method, unreliable=joint.unreliable)


def _sizes(members: int) -> list[int]:
    """Returns the numbers of members at which the vote's error is shown.

    Beyond five they are odd, since a tie counts half and an even vote is no better than the odd one below it.
    """
    if members <= 5:
        return list(range(1, members + 1))
    wanted = range(1, members) if members <= 2 * _MOST_SIZES else np.geomspace(1, members - 1, _MOST_SIZES)
    return sorted({round(size) | 1 for size in wanted} | {members})


def _effective_members(members: int, mean_correlation: float | None) -> float | None:
    """Returns how many independent members would average their errors out as well as these do.

    This is their number over the design effect, 1 + (members − 1) × the mean correlation.
    """
    if mean_correlation is None:
        return None
    return members / (1 + (members - 1) * max(mean_correlation, 0))


def evenly_spread(count: int, most: int) -> Ints:
    """Returns at most `most` of `count` places, from the first to the last at even steps."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def matrix_of(names: Sequence[str], correlation: Floats) -> OverlapMatrix:
    """Returns the correlations of the members, or of a few spread evenly over a long list."""
    shown = evenly_spread(len(names), MOST_IN_MATRIX)
    values = [
        [None if np.isnan(v) else round(float(v), 6) for v in row]
        for row in correlation[np.ix_(shown, shown)]
    ]
    return OverlapMatrix(labels=[names[index] for index in shown], values=values)


def _extreme_pairs(ensemble: MemberOutputs, correlation: Floats) -> tuple[list[MemberPair], list[MemberPair]]:
    """Returns the most and the least correlated pairs. No pair is in both lists."""
    first, second = np.nonzero(np.triu(np.isfinite(correlation), 1))
    values = correlation[first, second]
    order, shown = np.argsort(-values, kind="stable"), min(_PAIRS_SHOWN, len(values) // 2)

    def pairs(places: Array) -> list[MemberPair]:
        return [
            MemberPair(
                first=ensemble.names[first[at]], second=ensemble.names[second[at]], correlation=values[at]
            )
            for at in places[:shown]
        ]

    return pairs(order), pairs(order[::-1])
