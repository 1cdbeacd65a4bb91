"""The engine's rows as a short table of counts, with one score cut into very narrow bins.

Each bin's rows get the middle of the lowest and the highest score among them. So a score that has its bin to
itself, as a grade or a marker does, stays exact, and no score crosses the edge of a bin. The edges include
the threshold and every round number. Near 0 and 1 the bins shrink with the distance, since log loss and rare
events depend on the digits there.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import narwhals as nw
import numpy as np
import pandas as pd

from reportgen.inputs.columns.sampling import FEWEST_GROUPS
from reportgen.inputs.engines.lazy_table import LazyTable
from reportgen.inputs.engines.native import Frame, column_at
from reportgen.inputs.numbers import TEXT
from reportgen.stats.arrays import Floats

ROWS = "rows"
MOST_LINES = 600_000
"""A longer table of counts is slower to audit than a sample."""
LINES_AIMED_AT = 200_000
BINS = 10_000
"""The fewest bins from 0 to 1. They are split further while the table stays short."""

_ROOM = LINES_AIMED_AT / 2
_SPLITS = np.outer(10 ** np.arange(5), (1, 2, 5)).ravel()
"""With these factors, round numbers remain edges."""
_TAIL, _BINS_OF_LOGARITHM, _TINY = 0.01, 100, 1e-300
"""Within `_TAIL` of 0 or 1, each unit of the distance's logarithm has this many bins as well."""
_MOST_FIRST_SPLIT = 20
"""The first rows may be too alike, and far too many bins would fill the engine."""
_MOST_TIED, _FEW_TIED = 1e-3, 2e-4
"""Shares of a class's pairs of rows that rounding ties: the limit, and what is not worth another query."""
_BIN, _ODD, _LOW, _HIGH = "bin", "odd", "low", "high"


@dataclass(frozen=True)
class Rounding:
    """The column of scores that may be rounded."""

    place: int
    cuts: Sequence[float]
    """Thresholds, on which a score must stay exactly."""
    certain: float
    """The score that means certainty: 1, or 100 for percentages."""


@dataclass(frozen=True, eq=False)
class Counts:
    """A line for each combination of values, with the number of its rows in the column `ROWS`."""

    lines: pd.DataFrame
    is_rounded: bool


def count(
    table: LazyTable, pilot: pd.DataFrame, keys: Sequence[int], truths: Sequence[int], score: Rounding | None
) -> Counts | None:
    """Returns the counts by the `keys` and the score, or None if they would not make a short table.

    The `pilot` holds the first rows. They may be unlike the rest, so they settle only what is tried first.
    """
    names = [column_at(place) for place in keys]
    if score is None:
        is_hopeless = _lines_expected(pilot[names]) > 2 * MOST_LINES
        lines = None if is_hopeless else _lines(table, _keyed(table, keys, {}), names, {})
        return None if lines is None else Counts(_in_order(lines), is_rounded=False)

    bins, unit = _bins_in_pilot(table, pilot, score)
    expected = _lines_expected(pilot[names].assign(**{_BIN: bins}))
    if expected > 2 * MOST_LINES:
        return None
    counts, split = None, min(_split_for(expected, LINES_AIMED_AT), _MOST_FIRST_SPLIT)
    for _attempt in range(3):
        lines = _binned_lines(table, keys, score, unit, split)
        if lines is None:
            if counts or split == 1:
                break
            split = 1
            continue
        lines = _with_shared_ends(lines, [x for x in (*names, _BIN) if x not in map(column_at, truths)])
        tied = _tied_share(lines, list(map(column_at, truths)))
        # A long table of counts is better than none.
        finer = _split_for(len(lines) / split, LINES_AIMED_AT if tied <= _MOST_TIED else MOST_LINES)
        if tied <= _MOST_TIED:
            is_rounded = bool((lines[_LOW] < lines[_HIGH]).any())
            counts = Counts(_in_order(_with_scores(lines, table, score.place)), is_rounded)
        if tied <= _FEW_TIED or finer <= split:
            break
        split = finer
    return counts


def keys_with_room(
    table: LazyTable, pilot: pd.DataFrame, keys: Sequence[int], others: Sequence[int], score: Rounding | None
) -> list[int]:
    """Returns as many of the `others` as can join the `keys` and leave the table short, by the pilot."""
    lines = pilot[[column_at(place) for place in keys]]
    if score is not None:  # however narrow its range, it is to keep its bins
        lines = lines.assign(**{_BIN: pd.factorize(pilot[column_at(score.place)])[0] % BINS})
    joined: list[int] = []
    for place in others:
        cells = pilot[column_at(place)]
        # A table that is sorted by a column shows few of its values at the top.
        is_seen = len(pilot) == table.rows or (cells != cells.shift()).sum() > 2 * cells.nunique()
        longer = lines.assign(**{column_at(place): cells})
        if is_seen and FEWEST_GROUPS <= cells.nunique() < len(cells) and _lines_expected(longer) <= _ROOM:
            lines, joined = longer, [*joined, place]
    return joined


def _bins_in_pilot(table: LazyTable, pilot: pd.DataFrame, score: Rounding) -> tuple[Floats, float]:
    """Returns the unsplit bin of each of the first rows, and the unit of the scale that they show."""
    numbers = table.column_of(score.place, pilot[column_at(score.place)]).parsed.values
    numbers = np.where(np.isfinite(numbers), numbers, 0)
    unit, scores = _unit_of(numbers, score.certain), nw.from_dict({"score": numbers}, backend="pandas")
    return scores.select(_bin_of(nw.col("score"), score, unit, 1).alias(_BIN))[_BIN].to_numpy(), unit


def _lines_expected(pilot: pd.DataFrame) -> float:
    """Returns about how many different rows the whole table has, by Chao's estimate from those seen once."""
    sizes = pd.util.hash_pandas_object(pilot, index=False).value_counts()
    once, twice = int((sizes == 1).sum()), int((sizes == 2).sum())
    return len(sizes) + once * (once - 1) / (2 * (twice + 1))


def _split_for(lines: float, most: int) -> int:
    """Returns into how many parts each bin can be split, if unsplit bins make so many lines."""
    return int(max(_SPLITS[_SPLITS * lines <= most], default=1))


def _unit_of(scores: Floats, certain: float) -> float:
    """Returns the length of the scale that gets `BINS` bins: a power of ten near the scores' spread."""
    low, high = np.quantile(scores, [0.05, 0.95])
    if (low >= 0 and high <= certain) or low == high:
        return certain
    if (np.diff(scores) >= 0).all() or (
        np.diff(scores) <= 0
    ).all():  # the top of a sorted table hardly spreads
        low, high = 0, np.abs(scores).max()
    return float(10 ** np.floor(np.log10(high - low)))


def _bin_of(scores: nw.Expr, score: Rounding, unit: float, split: int) -> nw.Expr:
    """Returns each score's bin. Each term only rises with the score, so their sum changes at all edges."""
    # Without the small margin, 0.29 times 100 would fall just short of 29.
    bins = (scores * (BINS * split / unit) + 1e-6).floor()
    share = scores / score.certain
    for sign, distance in ((1, share), (-1, 1 - share)):
        steps = ((distance.clip(_TINY, _TAIL) / _TAIL).log() * (_BINS_OF_LOGARITHM * split)).floor()
        bins += nw.when(distance < _TAIL).then(sign * steps).otherwise(0.0)
    for cut in score.cuts:
        bins += nw.when(scores > cut).then(2.0).otherwise(nw.when(scores == cut).then(1.0).otherwise(0.0))
    return bins


def _keyed(table: LazyTable, keys: Sequence[int], more: dict[str, nw.Expr]) -> Frame:
    return table.frame.select(**{column_at(place): table.key_at(place) for place in keys}, **more)


def _lines(table: LazyTable, frame: Frame, names: list[str], ends: dict[str, nw.Expr]) -> pd.DataFrame | None:
    """Returns the groups of the frame with their rows, or None if they are too many."""
    lines = table.fetch(frame.group_by(names).agg(nw.len().alias(ROWS), **ends).head(MOST_LINES + 1))
    return lines if len(lines) <= MOST_LINES else None


def _binned_lines(
    table: LazyTable, keys: Sequence[int], score: Rounding, unit: float, split: int
) -> pd.DataFrame | None:
    """Returns the groups by the keys and the score's bin, each with its lowest and highest score."""
    names, columns = [*map(column_at, keys), _BIN], {"score": table.number_at(score.place)}
    if table.type_at(score.place) == nw.String:  # such cells go to the ordinary reader as they are
        columns[_ODD] = nw.when(columns["score"].is_null()).then(table.key_at(score.place))
        names.append(_ODD)
    scores = nw.col("score")
    binned = _keyed(table, keys, columns).with_columns(_bin_of(scores, score, unit, split).alias(_BIN))
    return _lines(table, binned, names, {_LOW: scores.min(), _HIGH: scores.max()})


def _with_shared_ends(lines: pd.DataFrame, cells: list[str]) -> pd.DataFrame:
    """Returns the lines with the ends that all classes of a cell share, so that the truth moves no score."""
    by_cell = lines.groupby(cells, dropna=False, sort=False)
    return lines.assign(**{_LOW: by_cell[_LOW].transform("min"), _HIGH: by_cell[_HIGH].transform("max")})


def _tied_share(lines: pd.DataFrame, truths: list[str]) -> float:
    """Returns the largest share, in any class, of the pairs of rows that share a bin of different scores."""
    rows = lines[ROWS].astype(float)
    rounded = lines.assign(rounded=rows.where(lines[_LOW] < lines[_HIGH], 0.0), everyone=0)
    classes = truths or ["everyone"]
    in_bins = rounded.groupby([*classes, _BIN], dropna=False)["rounded"].sum().reset_index()
    in_bins["pairs"] = in_bins["rounded"] * (in_bins["rounded"] - 1)
    pairs = in_bins.groupby(classes, dropna=False)["pairs"].sum().to_numpy()
    sizes = rounded.groupby(classes, dropna=False)[ROWS].sum().to_numpy(dtype=float)
    # A class of a few rows has so wide an interval that one tie cannot show.
    return float((pairs / sizes.clip(min=1 / _MOST_TIED) ** 2).max())


def _with_scores(lines: pd.DataFrame, table: LazyTable, place: int) -> pd.DataFrame:
    """Returns the lines with a column of scores in place of their bins."""
    low, high = lines[_LOW], lines[_HIGH]
    scores = low.where(low == high, low / 2 + high / 2)
    if _ODD in lines:
        odd = table.column_of(place, lines[_ODD].astype(TEXT))
        if odd.is_numeric:
            scores = scores.fillna(pd.Series(odd.parsed.values))
        else:  # the reader will quote the first that is no number
            scores = scores.astype(TEXT).str.replace(".", table.decimal_at(place)).fillna(odd.values)
    return lines.drop(columns=[_BIN, _ODD, _LOW, _HIGH], errors="ignore").assign(**{column_at(place): scores})


def _in_order(lines: pd.DataFrame) -> pd.DataFrame:
    """Returns the lines in an order that their values settle, since an engine's own order varies."""
    order = np.argsort(pd.util.hash_pandas_object(lines, index=False).to_numpy(), kind="stable")
    return lines.iloc[order].reset_index(drop=True)
