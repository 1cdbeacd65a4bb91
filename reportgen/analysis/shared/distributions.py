"""A column as the shares of a few bins, which is all that a run keeps of it."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.shared.design_effects import rows_for_shares
from reportgen.analysis.shared.histograms import joined_with_neighbours, round_off
from reportgen.inputs.names import find_labels, spell
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.drift import Distribution
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.binning import edges_reached
from reportgen.stats.counted import finite_counts
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import Design

BINS = 10
MOST_LABELS = 100
_SPARSE = 0.25
"""Values that fill no more than this share of a column get too few of its deciles to show a change."""
_FLOAT_NOISE = 1e-12
_ROWS_PER_ROW_OF_LEEWAY = 400
"""To be a round number, an edge may move past about one row in this many."""
Values = Any
"""A series of numbers, or a categorical one."""


def distribution_of(column: str, values: Values, bootstrap: Bootstrap) -> Distribution:
    """Returns the column's distribution, and within it that of its other values if it is mostly one value."""
    design = bootstrap.design
    distinct, sizes = _distinct(values, design)
    whole = _binned(column, values, bootstrap, distinct, sizes)
    usual = None
    if len(sizes) and sizes.max() > sizes.sum() / 2:
        commonest = distinct[sizes.argmax()]
        usual = str(commonest) if values.dtype == "category" else float(commonest)
    others = sizes.sum() - (0 if usual is None else sizes.max())
    if not 2 * SMALLEST_GROUP <= others <= _SPARSE * design.count():
        return whole
    values, bootstrap = other_values(values, usual, bootstrap)
    rest = _binned(column, values, bootstrap, *_distinct(values, bootstrap.design))
    return whole.model_copy(update={"usual": usual, "rest": rest}) if rest.can_show_change else whole


def other_values(values: Values, usual: float | str | None, bootstrap: Bootstrap) -> tuple[Values, Bootstrap]:
    """Returns the rows that are neither gaps nor the usual value, and how they are resampled."""
    rows = np.flatnonzero(values.notna().to_numpy() & ~_equals(values, usual))
    return values.iloc[rows], Bootstrap(bootstrap.design.take(rows), bootstrap.plan)


def _equals(values: Values, usual: float | str | None) -> Bools:
    """Returns which rows hold the usual value, however it is spelt."""
    if usual is None:
        return np.zeros(len(values), dtype=bool)
    if values.dtype != "category":
        return np.asarray(values == pd.to_numeric(usual, errors="coerce"))
    matches = np.flatnonzero(np.array(find_labels(values.cat.categories, [usual])) == 0)
    return np.isin(values.cat.codes, matches)


def _distinct(values: Values, design: Design) -> tuple[Any, Ints]:
    """Returns the categories, or the finite numbers in order, and how many rows have each."""
    if values.dtype == "category":
        categories = values.cat.categories
        # A gap has the code -1, so the codes are shifted by one and the first count is dropped.
        return categories, design.counts(values.cat.codes.to_numpy(np.intp) + 1, len(categories) + 1)[1:]
    return finite_counts(values.to_numpy(), design.times)


def _binned(column: str, values: Values, bootstrap: Bootstrap, distinct: Any, sizes: Ints) -> Distribution:
    """Returns the shares of the column's deciles or commonest labels, hiding any of under ten rows.

    `distinct` holds the column's different values, and `sizes` the number of rows with each.
    """
    edges = None if values.dtype == "category" else _edges(distinct, sizes)
    labels = []
    if not edges:
        commonest = np.sort(np.argsort(-sizes, kind="stable")[:MOST_LABELS])
        labels = [spell(distinct[at]) for at in commonest if sizes[at] >= SMALLEST_GROUP]
    # A number that hardly varies has no deciles. As a label, it shows when any other value comes.
    bins = Distribution(column=column, edges=None if labels else edges, labels=labels, shares=[], rows=0)
    mass, rows, independent = tally(bins, values, bootstrap)
    is_hidden = are_too_few(rows)
    # Shares are of the shown bins only, or a hidden one could be found by subtraction.
    shares = mass / (mass[~is_hidden].sum() or 1)
    shown = [None if hide else share for share, hide in zip(shares.tolist(), is_hidden, strict=True)]
    return bins.model_copy(update={"shares": shown, "rows": independent, "count": bootstrap.design.count()})


def are_too_few(rows: Ints) -> Bools:
    """Returns which bins get no figure: those with one to nine rows, unless these are all the rows."""
    return np.asarray((rows > 0) & (rows < min(SMALLEST_GROUP, rows.sum())))


def _edges(distinct: Floats, sizes: Ints) -> list[float]:
    """Returns round numbers near the deciles, with at least ten rows between neighbours."""
    if len(distinct) < 2:
        return []
    distinct, sizes = _without_float_noise(distinct, sizes)
    edges = np.unique(_rounded_edges(distinct, sizes, _starts_of_deciles(sizes)))
    bin_of_value = np.searchsorted(edges, distinct, "right")
    rows_in_bin = np.bincount(bin_of_value, sizes, len(edges) + 1).astype(np.intp)
    still_parts_bins = np.diff(joined_with_neighbours(rows_in_bin)) > 0
    return list(edges[still_parts_bins].tolist())


def _without_float_noise(distinct: Floats, sizes: Ints) -> tuple[Floats, Ints]:
    """Returns the values and their rows, with 0.3 and 0.30000000000000004 as one, so no edge parts them."""
    is_new = np.r_[True, np.diff(distinct) > _FLOAT_NOISE * np.abs(distinct[1:])]
    starts = np.flatnonzero(is_new)
    return distinct[starts], np.add.reduceat(sizes, starts)


def _place_at_rank(sizes: Ints, ranks: Ints) -> Ints:
    """Returns which distinct value the row of each rank has. Ranks count from 0, in sorted order."""
    return np.searchsorted(np.cumsum(sizes), ranks.clip(0, sizes.sum() - 1), "right")


def _starts_of_deciles(sizes: Ints) -> Ints:
    """Returns the place, among the distinct values, at which each bin but the first begins."""
    deciles = _place_at_rank(sizes, np.arange(1, BINS) * sizes.sum() // BINS)
    # A value that fills several tenths gets an edge on each side.
    repeated = deciles[1:][np.diff(deciles) == 0]
    starts = np.union1d(deciles, repeated + 1)
    return starts[(starts > 0) & (starts < len(sizes))]


def _rounded_edges(distinct: Floats, sizes: Ints, starts: Ints) -> list[float]:
    """Returns an edge for each bin that begins at one of `starts`, as round as the rows near it allow."""
    leeway = max(sizes.sum() // _ROWS_PER_ROW_OF_LEEWAY, 1)
    rows_below = np.cumsum(sizes)[starts - 1]
    lowest = distinct[_place_at_rank(sizes, rows_below - leeway)]
    highest = distinct[_place_at_rank(sizes, rows_below + leeway - 1)]
    return [
        _edge(float(distinct[start - 1]), float(distinct[start]), sizes[start], room)
        for start, room in zip(starts, highest - lowest, strict=True)
    ]


def _edge(previous: float, first: float, rows: int, room: float) -> float:
    """Returns a bin's first value if it is short and ten rows share it, and else a round number below it.

    Short means four significant digits at most. `previous` is the last value of the bin before, `rows` the
    number of rows with the value `first`, and `room` the width within which the edge may move.
    """
    if rows >= SMALLEST_GROUP and float(f"{first:.4g}") == first:
        return first
    return round_off((previous + first) / 2, room / 2)


def tally(like: Distribution, values: Values, bootstrap: Bootstrap) -> tuple[Floats, Ints, float]:
    """Returns the weight and the rows in each of the bins of `like`, and the independent rows in all."""
    codes, design = bins_of(like, values), bootstrap.design
    width = 2 + (len(like.labels) if like.edges is None else len(like.edges) + 1)
    rows = design.counts(codes, width)
    mass = rows if design.is_plain else np.bincount(codes, design.weight, width)
    return mass.astype(float), rows, rows_for_shares(bootstrap, codes)


def bins_of(like: Distribution, values: Values) -> Ints:
    """Returns each row's place among the bins of `like`.

    Two more bins follow: one for values that fit none of the others, and one for gaps.
    """
    other = len(like.labels) if like.edges is None else len(like.edges) + 1
    is_category = values.dtype == "category"
    if like.edges is None:
        codes, distinct = (values.array.codes, values.cat.categories) if is_category else pd.factorize(values)
        # A gap has the code -1, which picks the last entry.
        places = np.array([*find_labels(distinct.tolist(), like.labels), other + 1], dtype=np.intp)
        return np.asarray(np.where(places < 0, other, places).take(codes))
    parsed = pd.to_numeric(values.astype(object), errors="coerce") if is_category else values
    numbers = parsed.to_numpy(float)
    bins = edges_reached(numbers, like.edges)
    if (is_no_number := np.isnan(numbers)).any():
        bins[is_no_number] = other + values.isna().to_numpy()[is_no_number]
    return bins
