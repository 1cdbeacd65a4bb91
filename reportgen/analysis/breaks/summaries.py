"""What a run keeps of each watched column, overall and by slice, for later runs to compare with."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from reportgen.analysis.shared.distributions import Values
from reportgen.inputs.dataset import Rows
from reportgen.inputs.names import number_in, spell
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.breaks import ColumnSummary
from reportgen.result.drift import Distribution
from reportgen.result.scores import Slice
from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.counted import count_in_all, finite_counts
from reportgen.stats.threads import map_columns

_MOST_CATEGORIES, _MOST_NUMBERS, _MOST_IN_A_SLICE = 30, 8, 3
"""So many of the commonest values are kept."""
_FEWEST_ROWS = 30
"""A slice needs this many rows, and quartiles this many numbers."""
_MOST_SUMMARIES = 400
"""Slices are kept until the result would hold more summaries than this, or until there are ten."""
_FEWEST_SLICES, _MOST_SLICES_OF_A_WATCHED_COLUMN = 10, 12
_QUARTILES = np.array([0.25, 0.5, 0.75])
_SLIGHT = 0.02
"""Hidden rows that cannot be more than this share of a column do not matter to any sign of a break."""
_MOST_SPELLS, _CHANCE_OF_A_SPELL = 2, 1e-4


def summaries_of(rows: Rows, cluster_column: str | None) -> list[ColumnSummary]:
    """Returns each watched column's summary overall, and then within each slice."""
    most = max(_MOST_SUMMARIES // len(rows.watched), _FEWEST_SLICES)
    slices = list(islice(_slices(rows, cluster_column), most))
    of_columns = map_columns(lambda name: _of_column(name, rows, slices), list(rows.watched), len(rows))
    return [summary for summaries in of_columns for summary in summaries]


def _of_column(name: str, rows: Rows, slices: Sequence[tuple[Slice, Ints]]) -> list[ColumnSummary]:
    """Returns one column's summary overall, and then within each slice of another column."""
    values = rows.watched[name]
    numbers, codes, labels = _as_numbers(values)

    def summary_of(part: Slice | None, members: Ints | slice) -> ColumnSummary:
        blank = ColumnSummary(column=name, rows=0, is_category=codes is not None, slice=part)
        times = None if rows.times is None else rows.times[members]
        if codes is None:
            return _filled(blank, numbers[members], labels, times)
        sizes = np.bincount(codes[members], times, len(numbers)).astype(float)  # quicker than sorting
        return _filled(blank, numbers[sizes > 0], labels, sizes[sizes > 0])

    overall = summary_of(None, slice(None))
    over_time = _over_time(overall, numbers if codes is None else numbers[codes], labels, rows.time)
    in_slices = [summary_of(part, members) for part, members in slices if part.column != name]
    return [overall.model_copy(update=over_time), *in_slices]


def _slices(rows: Rows, cluster_column: str | None) -> Iterator[tuple[Slice, Ints]]:
    """Yields the values of the --by columns, and then of watched columns with few, each with its rows.

    Ranges are left out, since they differ from run to run, and so are clusters, which may be persons.
    """
    columns = {name: (by.codes, by.labels) for name, by in rows.by.items() if not by.edges}
    for name, values in rows.watched.items():
        if values.dtype == "category" and len(values.cat.categories) <= _MOST_SLICES_OF_A_WATCHED_COLUMN:
            columns.setdefault(name, (values.cat.codes.to_numpy(np.intp), tuple(values.cat.categories)))
    for name, (codes, labels) in columns.items():
        sizes = np.bincount(codes + 1, rows.times, len(labels) + 1)[1:]  # a gap has the code -1
        for code in np.argsort(-sizes, kind="stable") if name != cluster_column else ():
            if _FEWEST_ROWS <= sizes[code] <= rows.cases - SMALLEST_GROUP:
                yield Slice(column=name, value=str(labels[code])), np.flatnonzero(codes == code)


def _as_numbers(values: Values) -> tuple[Floats, Array | None, list[str] | None]:
    """Returns the column as numbers, with NaN for gaps; for categories one each, with the rows' codes.

    The numbers of text are places in the list of labels that comes last.
    """
    if values.dtype != "category":
        return values.to_numpy(float), None, None
    labels = [str(label) for label in values.cat.categories]
    numbers = [number_in(label) for label in labels]
    is_text = None in numbers
    of_code = np.array([np.nan, *(range(len(labels)) if is_text else numbers)], dtype=float)
    return of_code, values.array.codes + 1, labels if is_text else None  # a gap has the code -1


def _filled(
    summary: ColumnSummary, numbers: Floats, labels: list[str] | None, times: Floats | None
) -> ColumnSummary:
    """Returns the summary with the figures of these values."""
    distinct, sizes = finite_counts(numbers, times)
    rows, known = count_in_all(len(numbers), times), int(sizes.sum())
    figures: dict[str, object] = {"rows": rows, "gaps": _share(rows - known, rows)}
    figures["gaps_within"] = _bounds(rows - known, rows)
    if known >= SMALLEST_GROUP:
        most = (
            _MOST_IN_A_SLICE if summary.slice else _MOST_CATEGORIES if summary.is_category else _MOST_NUMBERS
        )
        repeated = np.flatnonzero(sizes >= SMALLEST_GROUP)
        ranked = repeated[np.argsort(-sizes[repeated], kind="stable")]
        figures["commonest"] = {_name(distinct[at], labels): _share(sizes[at], known) for at in ranked[:most]}
        if len(ranked) and (bounds := _bounds(sizes[ranked[0]], known)):
            figures["commonest_at_least"] = bounds[0]
        next_largest = sizes[ranked[most]] if len(ranked) > most else SMALLEST_GROUP - 1
        figures["others_at_most"] = _rounded(next_largest / known, 2)
    if labels is None:
        figures |= _sizes(distinct[distinct != 0], sizes[distinct != 0])
    return summary.model_copy(update=figures)


def _over_time(
    summary: ColumnSummary, numbers: Floats, labels: list[str] | None, time: Floats | None
) -> dict[str, object]:
    """Returns the time that the rows span, and the longest spell of each of the commonest values."""
    if time is None or not summary.commonest:
        return {}
    is_known = np.isfinite(numbers) & np.isfinite(time)
    if not is_known.any():
        return {}
    numbers, time = numbers[is_known], time[is_known]
    spells = {}
    for name, share in list(summary.commonest.items())[:_MOST_SPELLS]:
        if not _SLIGHT < share < 1:
            continue
        is_it = numbers == labels.index(name) if labels else np.isclose(numbers, float(name), 1e-6, 0)
        length, rows = _longest_spell(time[is_it], np.unique(time[~is_it]))
        # Rows that are independent of each other have short spells too, which say nothing of seasons.
        if rows >= SMALLEST_GROUP and len(time) * share**rows < _CHANCE_OF_A_SPELL:
            spells[name] = _rounded(length, 2)
    return {"span": _rounded(float(np.ptp(time)), 2), "spells": spells}


def _longest_spell(own: Floats, others: Floats) -> tuple[float, int]:
    """Returns the length and the rows of the longest spell of `own` times that one of the `others` ended.

    A spell that lasts to the end does not count, since a feed that has just broken looks like that.
    """
    own = np.sort(own[~np.isin(own, others)])
    ended_by = np.searchsorted(others, own)
    ends, starts, rows = np.unique(ended_by[ended_by < len(others)], return_index=True, return_counts=True)
    if not len(ends):
        return 0.0, 0
    lengths = own[starts + rows - 1] - own[starts]
    longest = np.lexsort((rows, lengths))[-1]
    return float(lengths[longest]), int(rows[longest])


def _sizes(distinct: Floats, sizes: Ints) -> dict[str, object]:
    """Returns the quartiles of the numbers' sizes and the share that is negative; nothing if they are few."""
    count = int(sizes.sum())
    if count < _FEWEST_ROWS:
        return {}
    order = np.argsort(np.abs(distinct), kind="stable")
    places = order[np.searchsorted(np.cumsum(sizes[order]), _QUARTILES * count)]
    return {
        "quartiles": [_rounded(abs(number), 2) for number in distinct[places]],
        "negative": _share(int(sizes[distinct < 0].sum()), count),
    }


def _share(part: int, whole: int) -> float:
    """Returns the share, as none or all if under ten rows lie on one side."""
    if min(part, whole - part) < SMALLEST_GROUP:
        return float(part > whole / 2)
    return _rounded(part / whole, 3)


def _bounds(part: int, whole: int) -> tuple[float, float] | None:
    """Returns what a share that is given as none or all lies between, unless it is right or nearly so."""
    most_hidden = min((SMALLEST_GROUP - 1) / whole, 0.5)
    if not 0 < min(part, whole - part) < SMALLEST_GROUP or most_hidden <= _SLIGHT:
        return None
    return (_rounded(1 - most_hidden, 3), 1.0) if part > whole / 2 else (0.0, _rounded(most_hidden, 3))


def _name(number: float, labels: list[str] | None) -> str:
    """Returns the text of one of the numbers that `_as_numbers` gives."""
    return labels[int(number)] if labels else _spelt(number)


def _rounded(number: float, digits: int) -> float:
    """Returns the number with so many significant digits."""
    return float(f"{number:.{digits}g}")


def _spelt(number: float) -> str:
    """Returns the number as text that is the same in single and in double precision."""
    return spell(float(number) if float(number).is_integer() else _rounded(number, 6))


def summary_from(bins: Distribution) -> ColumnSummary:
    """Returns what a column's bins tell of it, for results before the sixth format, which kept no more."""
    *shares, other, gaps = (share or 0.0 for share in bins.shares)
    rows, known = bins.count or round(bins.rows), (1 - gaps) or 1
    summary = ColumnSummary(column=bins.column, rows=rows, gaps=gaps, is_category=bins.edges is None)
    if bins.edges is None:
        commonest = {label: share / known for label, share in zip(bins.labels, shares, strict=True)}
        rarest = min(commonest.values(), default=1)
        ceiling = max(min(other / known, rarest), SMALLEST_GROUP / rows)
        return summary.model_copy(update={"commonest": commonest, "others_at_most": ceiling})
    quartiles = []
    below = np.cumsum(shares)[:-1] / known
    if bins.edges and bins.edges[0] > 0 and below[0] <= _QUARTILES[0] and below[-1] >= _QUARTILES[-1]:
        quartiles = np.interp(_QUARTILES, below, bins.edges).tolist()
    return summary.model_copy(update={"others_at_most": max(shares) / known, "quartiles": quartiles})
