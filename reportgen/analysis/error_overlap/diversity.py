"""The ten measures of diversity of Kuncheva and Whitaker (2003)."""

import math

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.stats.resampling.statistic import ratio


def mean_of_pairs(values: Floats) -> float | None:
    """Returns the mean of a (members, members) table over the pairs for which it is defined."""
    pairs = values[np.triu_indices(len(values), 1)]
    pairs = pairs[np.isfinite(pairs)]
    return float(pairs.mean()) if len(pairs) else None


def correlations(products: Floats, means: Floats) -> Floats:
    """Returns correlations from mean products and means, with NaN where a member's error never varies."""
    covariance = products - np.outer(means, means)
    variance = np.diag(covariance)
    deviation = np.sqrt(np.where(variance > 1e-12 * np.diag(products), variance, 0))
    return ratio(covariance, np.outer(deviation, deviation)).clip(-1, 1)


def diversity_measures(together: Floats, by_count: Floats) -> dict[str, float | None]:
    """Returns each measure by its name, with None where it is undefined.

    `together` holds the share of rows on which each pair fails, and `by_count` the share on which exactly 0,
    1, ... members fail.
    """
    members, errors = len(together), np.diag(together)
    only_first = _without_rounding(errors[:, None] - together)
    # From each pair's 2 × 2 table come the two products in Yule's Q: both fail × neither fails, and only the
    # first fails × only the second does.
    concordant = together * _without_rounding(1 - errors[:, None] - only_first.T)
    discordant = only_first * only_first.T

    failing = np.arange(members + 1)
    error = by_count @ failing / members
    kohavi_wolpert = by_count @ (failing * (members - failing)) / members**2
    pair_fails = by_count @ (failing * (failing - 1)) / (members * (members - 1))
    any_fails = by_count[1:].sum()
    measures = {
        "q": mean_of_pairs(ratio(concordant - discordant, concordant + discordant)),
        "correlation": mean_of_pairs(correlations(together, errors)),
        "disagreement": mean_of_pairs(only_first + only_first.T),
        "double_fault": mean_of_pairs(together),
        "entropy": by_count @ np.minimum(failing, members - failing) / (members // 2),
        "kohavi_wolpert": kohavi_wolpert,
        "kappa": 1 - ratio(members * kohavi_wolpert, (members - 1) * error * _without_rounding(1 - error)),
        "difficulty": by_count @ (failing / members - error) ** 2,
        "generalised_diversity": 1 - ratio(pair_fails, error),
        "coincident_failure": by_count[1:] @ (members - failing[1:]) / (members - 1) / (any_fails or 1),
    }
    return {name: None if v is None or math.isnan(v) else float(v) for name, v in measures.items()}


def _without_rounding(shares: Array) -> Floats:
    """Returns the shares with zero in place of those that are only rounding error."""
    return np.where(shares > 1e-12, shares, 0)
