"""A column as shares of a few bins, and how far it has moved from an earlier one."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc, chndtr, chndtrinc, xlogy

from reportgen.analysis.histograms import joined_with_neighbours, round_off
from reportgen.inputs.columns.slices import range_labels
from reportgen.inputs.names import find_labels, spell
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.monitoring import Distribution, Drift
from reportgen.result.performance import MISSING
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.wording import _

BINS = 10
_MOST_LABELS = 100
_FEWEST_IN_A_BIN = 5
Values = Any
"""A series of numbers, or a categorical one."""


def independent_rows(bootstrap: Bootstrap) -> float:
    """Clusters count once. Blocks of time are too few to count, and a real drift is what they would hide."""
    return bootstrap.effective_units if bootstrap.design.unit == "clusters" else bootstrap.effective_rows


def distribution_of(column: str, values: Values, bootstrap: Bootstrap) -> Distribution:
    design = bootstrap.design
    if values.dtype == "category":
        sizes = design.counts(values.cat.codes.to_numpy() + 1, len(values.cat.categories) + 1)[1:]
        kept = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_LABELS])
        bins: dict[str, Any] = {
            "labels": [str(values.cat.categories[at]) for at in kept if sizes[at] >= SMALLEST_GROUP]
        }
    else:
        bins = {"edges": _edges(values.to_numpy(), design.times)}
    return in_bins_of(Distribution(column=column, shares=[], rows=0, **bins), values, bootstrap)


def _edges(numbers: Floats, times: Floats | None) -> list[float]:
    """Near the deciles: round numbers that lie between two rows' values."""
    is_known = np.isfinite(numbers)
    if not is_known.any():
        return []
    known, times = numbers[is_known], None if times is None else times[is_known]
    ordered = np.sort(known)
    marks = ordered[np.arange(1, BINS) * len(ordered) // BINS]
    if times is not None:
        marks = np.quantile(known, np.arange(1, BINS) / BINS, weights=times, method="inverted_cdf")
    # A value that fills several tenths gets an edge on each side.
    places = np.unique(
        np.r_[
            np.searchsorted(ordered, marks), np.searchsorted(ordered, marks[1:][np.diff(marks) == 0], "right")
        ]
    )
    places = places[(places > 0) & (places < len(ordered))]
    near = max(len(ordered) // 400, 1)
    room = ordered[np.minimum(places + near - 1, len(ordered) - 1)] - ordered[np.maximum(places - near, 0)]
    middles, gaps = (ordered[places] + ordered[places - 1]) / 2, ordered[places] - ordered[places - 1]
    is_tied = ordered[np.minimum(places + 1, len(ordered) - 1)] == ordered[places]
    edges = np.unique(
        [
            own if tied else round_off(middle, max(gap, wide) / 2)
            for own, tied, middle, gap, wide in zip(
                ordered[places].tolist(), is_tied, middles.tolist(), gaps, room, strict=True
            )
        ]
    )
    joined = joined_with_neighbours(
        np.bincount(np.searchsorted(edges, known, "right"), times, len(edges) + 1).astype(np.intp)
    )
    return list(edges[np.diff(joined) > 0].tolist())


def _codes(like: Distribution, values: Values) -> Ints:
    other = len(like.labels) if like.edges is None else len(like.edges) + 1
    if like.edges is None:
        codes, distinct = pd.factorize(values)
        places = np.array([*find_labels(distinct.tolist(), like.labels), other + 1], dtype=np.intp)
        return np.where(places < 0, other, places)[codes]
    numbers = pd.to_numeric(values.astype(object), errors="coerce") if values.dtype == "category" else values
    inside = np.searchsorted(like.edges, numbers.to_numpy(float), "right")
    return np.where(values.isna(), other + 1, np.where(numbers.isna(), other, inside))


def in_bins_of(like: Distribution, values: Values, bootstrap: Bootstrap) -> Distribution:
    width = 2 + (len(like.labels) if like.edges is None else len(like.edges) + 1)
    mass = np.bincount(_codes(like, values), bootstrap.design.weight, width)
    return like.model_copy(
        update={"shares": (mass / mass.sum()).tolist(), "rows": independent_rows(bootstrap)}
    )


def drift_of(before: Distribution, column: str, values: Values, bootstrap: Bootstrap) -> Drift:
    """PSI = Σ (now − before) log(now / before), with half a row for an empty bin.

    Over 1/n + 1/m it is a noncentral chi-square, which gives its noise and its interval (Yurdakul 2018).
    """
    now = in_bins_of(before, values, bootstrap)
    sizes = np.array([[before.rows], [now.rows]])
    counts = np.array([before.shares, now.shares]) * sizes
    ranges = (
        before.labels
        if before.edges is None
        else range_labels([spell(f"{edge:.12g}") for edge in before.edges])
    )
    names = np.array([*ranges, _("(other)"), MISSING], dtype=object)
    is_rare = (counts.sum(axis=0) < 2 * _FEWEST_IN_A_BIN) & (before.edges is None)
    is_rare[-2:] = False
    counts[:, -2] += counts[:, is_rare].sum(axis=1)
    used = ~is_rare & counts.any(axis=0)
    counts, scale = counts[:, used], float((1 / sizes).sum())
    earlier, later = np.maximum(counts, 0.5) / sizes
    psi, freedom = float((later - earlier) @ np.log(later / earlier)), max(int(used.sum()) - 1, 1)
    likelihood_ratio = 2 * xlogy(counts, counts / (counts.sum(axis=0) * sizes / sizes.sum())).sum()
    tail = (1 - bootstrap.plan.confidence) / 2
    low, high = (scale * _noncentrality(psi / scale, freedom, chance) for chance in (1 - tail, tail))
    return Drift(
        column=column,
        psi=psi,
        low=min(low, psi),
        high=max(high, psi),
        noise=freedom * scale,
        p_value=chdtrc(freedom, max(min(likelihood_ratio, psi / scale), 0)),
        bins=names[used].tolist(),
        before=(counts[0] / before.rows).tolist(),
        now=(counts[1] / now.rows).tolist(),
        new_labels=_new_labels(before, values, bootstrap),
    )


def _noncentrality(statistic: float, freedom: int, chance: float) -> float:
    if statistic > 1e5:  # where the inverse is slow, and the normal curve exact
        return float(statistic - freedom + 2 * np.sqrt(statistic) * critical(chance))
    return float(chndtrinc(statistic, freedom, chance)) if chndtr(statistic, freedom, 0) > chance else 0.0


def _new_labels(before: Distribution, values: Values, bootstrap: Bootstrap) -> list[str]:
    """Those that are now commoner than any rare label can have been before."""
    if before.edges is not None or values.dtype != "category":
        return []
    own = distribution_of(before.column, values, bootstrap)
    least = (
        min(before.shares[-2], 3 * SMALLEST_GROUP / before.rows) if len(before.labels) < _MOST_LABELS else 1
    )
    places = find_labels(own.labels, before.labels)
    return [
        label
        for label, place, share in zip(own.labels, places, own.shares, strict=False)
        if place < 0 and share > 2 * least
    ]
