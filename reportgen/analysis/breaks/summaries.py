"""What a run keeps of each watched column, overall and by slice, for later runs to compare with."""

from collections.abc import Iterator

import numpy as np

from reportgen.analysis.shared.distributions import Values
from reportgen.inputs.dataset import Rows, take_rows
from reportgen.inputs.names import number_in, spell
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.breaks import ColumnSummary
from reportgen.result.drift import Distribution
from reportgen.result.scores import Slice
from reportgen.stats.arrays import Floats, Ints

_MOST_CATEGORIES, _MOST_NUMBERS, _MOST_IN_A_SLICE = 30, 8, 3
"""So many of the commonest values are kept."""
_FEWEST_ROWS = 30
"""A slice needs this many rows, and quartiles this many numbers."""
_MOST_SUMMARIES = 400
"""Slices are kept until the result would hold more summaries than this, or until there are ten."""
_FEWEST_SLICES, _MOST_SLICES_OF_A_WATCHED_COLUMN = 10, 12
_QUARTILES = np.array([0.25, 0.5, 0.75])


def summaries_of(rows: Rows, cluster_column: str | None) -> list[ColumnSummary]:
    """Returns each watched column's summary overall, and then within each slice."""
    slices = list(_slices(rows, cluster_column))[: max(_MOST_SUMMARIES // len(rows.watched), _FEWEST_SLICES)]
    summaries = []
    for name, values in rows.watched.items():
        numbers, labels = _as_numbers(values)
        whole = ColumnSummary(column=name, rows=0, is_category=values.dtype == "category")
        summaries.append(_filled(whole, numbers, labels, rows.times))
        for part, members in slices:
            if part.column != name:
                in_slice = whole.model_copy(update={"slice": part})
                summaries.append(_filled(in_slice, numbers[members], labels, take_rows(rows.times, members)))
    return summaries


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


def _as_numbers(values: Values) -> tuple[Floats, list[str] | None]:
    """Returns the column as numbers, with NaN for gaps. Those of text are places in the list beside them."""
    if values.dtype != "category":
        return values.to_numpy(float), None
    labels = [str(label) for label in values.cat.categories]
    numbers = [number_in(label) for label in labels]
    is_text = None in numbers
    of_code = np.array([*(range(len(labels)) if is_text else numbers), np.nan], dtype=float)
    return of_code[values.cat.codes.to_numpy()], labels if is_text else None


def _filled(
    summary: ColumnSummary, numbers: Floats, labels: list[str] | None, times: Floats | None
) -> ColumnSummary:
    """Returns the summary with the figures of these values."""
    is_known = np.isfinite(numbers)
    if times is None:
        distinct, sizes = np.unique(numbers[is_known], return_counts=True)
    else:
        distinct, codes = np.unique(numbers[is_known], return_inverse=True)
        sizes = np.bincount(codes, times[is_known]).astype(np.intp)
    rows, known = len(numbers) if times is None else round(times.sum()), int(sizes.sum())
    figures: dict[str, object] = {"rows": rows, "gaps": _share(rows - known, rows)}
    if known >= SMALLEST_GROUP:
        most = (
            _MOST_IN_A_SLICE if summary.slice else _MOST_CATEGORIES if summary.is_category else _MOST_NUMBERS
        )
        repeated = np.flatnonzero(sizes >= SMALLEST_GROUP)
        ranked = repeated[np.argsort(-sizes[repeated], kind="stable")]
        figures["commonest"] = {
            labels[int(distinct[at])] if labels else _spelt(distinct[at]): _share(sizes[at], known)
            for at in ranked[:most]
        }
        next_largest = sizes[ranked[most]] if len(ranked) > most else SMALLEST_GROUP - 1
        figures["others_at_most"] = _rounded(next_largest / known, 2)
    if labels is None:
        figures |= _sizes(distinct[distinct != 0], sizes[distinct != 0])
    return summary.model_copy(update=figures)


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
