"""How far the errors of a set of members coincide, and what combining them gains."""

import math
from collections.abc import Sequence
from typing import Any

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
from reportgen.wording import _

MOST_IN_MATRIX = 20
_PAIRS_SHOWN = 3
_MOST_SIZES = 16


def error_overlap(
    ensemble: MemberOutputs, n_classes: int, bootstrap: Bootstrap, combined: Array | None = None, **known: Any
) -> ErrorOverlap:
    """`combined` is the ensemble's own prediction; `known` holds the fields that only the caller can give."""
    if ensemble.task.predicts_numbers:
        fields, correlation, member_loss, vote_loss = _of_numbers(ensemble)
    else:
        fields, correlation, member_loss, vote_loss = _of_labels(ensemble, n_classes, bootstrap)
    own_loss = vote_loss
    if combined is not None:
        own_loss = (
            (combined - ensemble.truth) ** 2
            if ensemble.task.predicts_numbers
            else 1.0 * (combined != ensemble.truth)
        )
    saved = member_loss - own_loss
    saved[np.abs(saved) <= 1e-9 * member_loss] = 0  # like members gain nothing, not a rounding error
    (gain,) = bootstrap.run([Mean(saved, bootstrap.design.weight)])
    mean_correlation = mean_of_pairs(correlation)
    redundant, complementary = _extreme_pairs(ensemble, correlation)
    return ErrorOverlap(
        members=list(ensemble.names),
        distinct_members=ensemble.distinct(),
        rows=bootstrap.design.count(),
        member_error=ensemble.mean(member_loss),
        vote_error=ensemble.mean(vote_loss),
        ensemble_error=None if combined is None else ensemble.mean(own_loss),
        gain=interval_of(gain),
        mean_correlation=mean_correlation,
        correlation_error=bootstrap.design.count() ** -0.5,
        effective_members=_effective_members(ensemble.size, mean_correlation),
        matrix=matrix_of(ensemble.names, correlation),
        most_redundant=redundant,
        most_complementary=complementary,
        **fields,
        **known,
    )


def _of_labels(
    ensemble: MemberOutputs, n_classes: int, bootstrap: Bootstrap
) -> tuple[dict[str, Any], Floats, Floats, Floats]:
    failures = Failures.of(ensemble, n_classes)
    by_count, if_independent = failures.by_count(ensemble), independent_counts(failures.errors)
    (ratio,) = bootstrap.run([joint_error_ratio(failures, bootstrap.design.weight)])
    joint = interval_of(ratio)

    sizes = _sizes(ensemble.size)
    if n_classes == 2:
        errors = np.array([majority_error(by_count, size) for size in sizes])
    else:
        errors = plurality_errors(ensemble, sizes, n_classes, np.random.default_rng(bootstrap.plan.seed))
        errors[0], errors[-1] = failures.errors.mean(), ensemble.mean(failures.vote_loss)
    independent = [majority_error(if_independent, size) for size in sizes]
    fields = {
        "independent_vote_error": independent[-1],
        "independence_is_upper_bound": n_classes > 2,
        "joint_error_ratio": joint.value,
        "joint_error_interval": joint,
        "excess_ratio": _beyond_the_truth(joint, ensemble, failures.errors),
        "diversity": diversity_measures(failures.together, by_count),
        "error_by_size": Curve(x=list(map(float, sizes)), y=errors.tolist()),
        "independent_by_size": Curve(x=list(map(float, sizes)), y=independent),
        "reason": joint.reason if joint.value is None else None,
    }
    correlation = correlations(failures.together, failures.errors)
    return fields, correlation, failures.wrong / ensemble.size, failures.vote_loss


def _beyond_the_truth(joint: Interval, ensemble: MemberOutputs, errors: Floats) -> Interval | None:
    """The joint-error ratio over the one that members would show who erred apart within each class."""
    if joint.value is None or joint.ends is None:
        return None
    truth, share = ensemble.truth, ensemble.share
    wrong = np.array([np.bincount(truth, share * (output != truth)) for output in ensemble.outputs])
    mass = np.maximum(np.bincount(truth, share), 1e-300)
    within = ((wrong.sum(axis=0) ** 2 - (wrong**2).sum(axis=0)) / mass).sum()
    if (by_truth := within / (errors.sum() ** 2 - errors @ errors)) < 1e-9:
        return None
    value, low, high = (figure / by_truth for figure in (joint.value, *joint.ends))
    return Interval(value=value, low=low, high=high, method=joint.method, unreliable=joint.unreliable)


def _of_numbers(ensemble: MemberOutputs) -> tuple[dict[str, Any], Floats, Floats, Floats]:
    members = ensemble.size
    products, means = np.zeros((members, members)), np.zeros(members)
    member_loss, vote_loss = np.empty(len(ensemble.truth)), np.empty(len(ensemble.truth))
    centred, with_truth = ensemble.truth - ensemble.mean(ensemble.truth), np.zeros(members)
    standard = ensemble.share * centred / (math.sqrt(ensemble.mean(centred**2)) or 1)
    for rows, outputs in ensemble.blocks():
        residuals = np.subtract(outputs, ensemble.truth[rows], dtype=float)
        products += ensemble.products(rows, residuals)
        means += residuals @ ensemble.share[rows]
        with_truth += residuals @ standard[rows]
        member_loss[rows] = np.einsum("mr,mr->r", residuals, residuals) / members
        vote_loss[rows] = residuals.mean(axis=0) ** 2

    sizes = np.array(_sizes(members), dtype=float)

    def by_size(pair_products: Floats) -> Curve:
        """The mean of m members has MSE = own/m + (1 − 1/m) × the mean product of two members' residuals."""
        shared = mean_of_pairs(pair_products) or 0.0
        errors = np.diag(products).mean() / sizes + (1 - 1 / sizes) * shared
        return Curve(x=sizes.tolist(), y=errors.clip(0).tolist())

    independent = by_size(np.outer(means, means))
    fields = {
        "independent_vote_error": independent.y[-1],
        "joint_error_ratio": None,
        "excess_correlation": mean_of_pairs(correlations(products - np.outer(with_truth, with_truth), means)),
        "error_by_size": by_size(products),
        "independent_by_size": independent,
        "reason": _("a predicted number is not right or wrong, so residuals are correlated instead"),
    }
    return fields, correlations(products, means), member_loss, vote_loss


def _sizes(members: int) -> list[int]:
    """Odd ones, since a tie counts half and an even vote is no better than the odd one below it."""
    if members <= 5:
        return list(range(1, members + 1))
    wanted = range(1, members) if members <= 2 * _MOST_SIZES else np.geomspace(1, members - 1, _MOST_SIZES)
    return sorted({round(size) | 1 for size in wanted} | {members})


def _effective_members(members: int, mean_correlation: float | None) -> float | None:
    if mean_correlation is None:
        return None
    return members / (1 + (members - 1) * max(mean_correlation, 0))


def evenly_spread(count: int, most: int) -> Ints:
    """Returns at most `most` of `count` places, from the first to the last at even steps."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def matrix_of(names: Sequence[str], correlation: Floats) -> OverlapMatrix:
    """Returns the correlations of as many members as a chart can show."""
    shown = evenly_spread(len(names), MOST_IN_MATRIX)
    values = [
        [None if np.isnan(v) else round(float(v), 6) for v in row]
        for row in correlation[np.ix_(shown, shown)]
    ]
    return OverlapMatrix(labels=[names[index] for index in shown], values=values)


def _extreme_pairs(ensemble: MemberOutputs, correlation: Floats) -> tuple[list[MemberPair], list[MemberPair]]:
    """The most and the least correlated; no pair is in both lists."""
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
