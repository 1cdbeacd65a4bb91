"""How far a column has moved from its earlier distribution: the population stability index (PSI)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import chdtrc, chndtr, chndtrinc, xlogy

from reportgen.analysis.shared.distributions import (
    MOST_LABELS,
    Values,
    are_too_few,
    distribution_of,
    other_values,
    tally,
)
from reportgen.inputs.columns.slices import range_labels
from reportgen.inputs.names import find_labels, number_in, spell
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.drift import DRIFT_ERROR_RATE, Distribution, Drift
from reportgen.result.scores import MISSING
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.intervals.quantiles import critical
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.wording import _

_FEWEST_IN_A_BIN = 5


def drift_of(
    before: Distribution, column: str, values: Values, bootstrap: Bootstrap, columns: int = 1
) -> Drift:
    """Returns the drift of the whole column, or of its rarer values where these have clearly moved further.

    `columns` is how many are compared in this run, which share the chance of a false alarm.
    """
    whole = _compared(before, column, values, bootstrap)
    if before.rest is None:
        return whole
    values, bootstrap = other_values(values, before.usual, bootstrap)
    if bootstrap.design.count() < SMALLEST_GROUP:
        return whole
    rest = _compared(before.rest, column, values, bootstrap)
    p_value = 2 * rest.p_value  # this is the column's second test
    if p_value * columns >= DRIFT_ERROR_RATE or rest.low <= whole.low:
        return whole
    usual = "" if before.usual is None else _shortened([spell(before.usual)])[0]
    return rest.model_copy(update={"apart_from": usual, "p_value": p_value})


def of_the_model(name: str, drifts: Sequence[Drift]) -> Drift:
    """Returns the drift of a model's output: its own, or that of the training run that has moved furthest.

    A bound must then hold for every run, and the chance of a false alarm is shared among them.
    """
    furthest = max(drifts, key=lambda drift: drift.psi - drift.noise)
    changes = {
        "column": name,
        "is_output": True,
        "run": None if furthest.column == name and len(drifts) == 1 else furthest.column,
        "high": max(drift.high for drift in drifts),
        "p_value": min(furthest.p_value * len(drifts), 1.0),
    }
    return furthest.model_copy(update=changes)


def _compared(before: Distribution, column: str, values: Values, bootstrap: Bootstrap) -> Drift:
    """Returns the PSI, Σ (now − before) log(now / before), with half a row for an empty bin.

    Divided by 1/n + 1/m it is a noncentral chi-square, which gives its noise and its interval (Yurdakul
    2018). The last two bins are always those of the other labels and of the missing values.
    """
    mass, rows_now, independent = tally(before, values, bootstrap)
    now = mass / mass.sum()
    sizes = np.array([[before.rows], [independent]])
    counts = np.array([_filled_in(before, now), now]) * sizes
    is_rare = (counts.sum(axis=0) < 2 * _FEWEST_IN_A_BIN) & (before.edges is None)
    is_rare[-2:] = False
    # Rare labels join the other labels, and bins that are empty on both sides go.
    bin_of = np.where(is_rare, len(now) - 2, np.arange(len(now)))
    used = np.flatnonzero(np.bincount(bin_of, counts.sum(axis=0)))

    def joined(figures: Floats | Ints) -> Floats:
        """Returns one figure for each bin that is used, with the rare labels pooled."""
        return np.asarray(np.bincount(bin_of, figures)[used], dtype=float)

    counts, scale = np.array([joined(side) for side in counts]), float((1 / sizes).sum())
    earlier, later = np.maximum(counts, 0.5) / sizes
    psi, freedom = float((later - earlier) @ np.log(later / earlier)), max(len(used) - 1, 1)
    expected = counts.sum(axis=0) * sizes / sizes.sum()
    # The p-value takes the smaller of this G statistic and the scaled PSI.
    likelihood_ratio = 2 * xlogy(counts, counts / expected).sum()
    tail = (1 - bootstrap.plan.confidence) / 2
    low, high = (scale * _noncentrality(psi / scale, freedom, chance) for chance in (1 - tail, tail))
    names = _bin_names(before)
    was_empty = before.shares[-1] == 1 and None not in before.shares
    is_filled = was_empty and rows_now[:-1].sum() >= SMALLEST_GROUP
    newly_holds: Literal["numbers", "labels"] | None = None
    if is_filled:
        newly_holds = "numbers" if rows_now[0] > rows_now[-2] else "labels"
    return Drift(
        column=column,
        psi=psi,
        low=min(low, psi),
        high=max(high, psi),
        noise=freedom * scale,
        p_value=chdtrc(freedom, max(min(likelihood_ratio, psi / scale), 0)),
        bins=[names[place] for place in used],
        before=_shown(joined(np.array([share or 0 for share in before.shares])), joined(_least_rows(before))),
        now=_shown(joined(now), joined(rows_now)),
        new_labels=_new_labels(before, values, bootstrap),
        newly_holds=newly_holds,
    )


def _filled_in(before: Distribution, now: Floats) -> Floats:
    """Returns the earlier shares. A bin of one to nine rows gets the share nearest to today's."""
    shares = np.array(before.shares, dtype=float)
    is_hidden, rows = np.isnan(shares), before.count or before.rows
    guesses = now.clip(1 / rows, (SMALLEST_GROUP - 1) / rows) * is_hidden
    filled = np.where(is_hidden, guesses, shares * max(1 - guesses.sum(), 0))
    return np.asarray(filled / filled.sum())


def _least_rows(before: Distribution) -> Ints:
    """Returns how many rows each earlier bin is known to hold."""
    rows = np.array([1 if share is None else SMALLEST_GROUP * (share > 0) for share in before.shares])
    if before.count is None:  # older results kept the shares of other labels and of gaps, however small
        rows[-2:] = np.ceil(np.array(before.shares[-2:]) * before.rows - 1e-6)
    return rows


def _shown(shares: Floats, rows: Floats) -> list[float | None]:
    """Returns the shares without those of under ten rows, which must not follow from the others either."""
    is_hidden = are_too_few(rows.astype(np.intp))
    if rows[is_hidden].sum() < SMALLEST_GROUP:
        shares = shares / (shares[~is_hidden].sum() or 1)
    return [None if hide else share for share, hide in zip(shares.tolist(), is_hidden, strict=True)]


def _bin_names(before: Distribution) -> list[str]:
    """Returns the name of each bin, followed by those of the other labels and of the gaps."""
    if before.edges is None:
        names = _shortened(before.labels)
    elif before.edges:
        names = range_labels(_shortened([spell(edge) for edge in before.edges]))
    else:
        names = [_("(any number)")]
    return [*names, _("(other)"), MISSING]


def _shortened(labels: Sequence[str]) -> list[str]:
    """Returns the labels, with long fractions cut to the fewest digits, from six, that keep them apart."""
    numbers = [number_in(label) if "." in label else None for label in labels]
    for digits in range(6, 17):
        short = [
            label if x is None else min(label, spell(float(f"{x:.{digits}g}")), key=len)
            for label, x in zip(labels, numbers, strict=True)
        ]
        if len(set(short)) == len(labels):
            return short
    return list(labels)


def _noncentrality(statistic: float, freedom: int, chance: float) -> float:
    """Returns the noncentrality at which a chi-square stays below `statistic` with this chance."""
    if statistic > 1e5:  # where the inverse is slow, and the normal curve exact
        return float(statistic - freedom + 2 * np.sqrt(statistic) * critical(chance))
    return float(chndtrinc(statistic, freedom, chance)) if chndtr(statistic, freedom, 0) > chance else 0.0


def _new_labels(before: Distribution, values: Values, bootstrap: Bootstrap) -> list[str]:
    """Returns the labels that are now commoner than any rare label can have been before."""
    if before.edges is not None or values.dtype != "category":
        return []
    current, other_share = distribution_of(before.column, values, bootstrap), before.shares[-2]
    rare = SMALLEST_GROUP / before.rows
    # The share that a label without a bin can have had. If the list of labels was full, it is unknown.
    earlier_ceiling = (
        min(rare if other_share is None else other_share, 3 * rare) if len(before.labels) < MOST_LABELS else 1
    )
    places = find_labels(current.labels, before.labels)
    return _shortened(
        [
            label
            for label, place, share in zip(current.labels, places, current.shares, strict=False)
            if place < 0 and (share or 0) > 2 * earlier_ceiling
        ]
    )
