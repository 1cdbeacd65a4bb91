"""`--quantile`: a column for each level, or a long table with a row for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Columns, Outputs
from reportgen.inputs.limits import MAX_LEVELS
from reportgen.inputs.names import listing, number_in, quote
from reportgen.inputs.numbers import Numbers
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.cases import check_one_truth, first_of_each
from reportgen.stats.arrays import Ints

Levels = tuple[float, ...]

_LEVEL_DECIMALS = 7
"""So that 0.35000000000000003, and 0.35 in single precision, are the level 0.35."""


@dataclass(frozen=True, eq=False)
class _Bound(Column):
    """A quantile that may be infinite on its outer side, as conformal prediction gives on little data."""

    infinity: float = np.inf

    @cached_property
    def parsed(self) -> Numbers:
        """The cells as numbers, among which the infinity of this side is no fault."""
        numbers = Column(self.name, self.values, self.place, self.spelling).parsed
        if not numbers.is_bad.any():
            return numbers
        pattern = r"[-−](inf|infinity|∞)" if self.infinity < 0 else r"\+?(inf|infinity|∞)"
        is_open = self.text.str.lower().str.fullmatch(pattern).to_numpy(dtype=bool)
        return replace(
            numbers, values=np.where(is_open, self.infinity, numbers.values), is_bad=numbers.is_bad & ~is_open
        )


def _at_level(column: Column, level: float) -> Column:
    """Returns the column, allowed to hold minus infinity below the median and infinity above it."""
    if level == 0.5:
        return column
    return _Bound(column.name, column.values, column.place, column.spelling, infinity=np.inf * (level - 0.5))


def quantile_items(option: Any, model: str | None = None) -> Iterator[tuple[str | None, Any, Any]]:
    """Yields the model, the level and the column of each quantile that the option gives.

    It may be `[NAME:]LEVEL=COL`, {level: column}, {name: {level: column}}, or a list of these.
    """
    if isinstance(option, Mapping):
        for key, item in option.items():
            yield from quantile_items(item, str(key)) if isinstance(item, Mapping) else [(model, key, item)]
    elif isinstance(option, list | tuple):
        for item in option:
            yield from quantile_items(item, model)
    elif isinstance(option, str) and "=" in option:
        start, _sign, column = option.partition("=")
        name, _colon, level = start.rpartition(":")
        yield name.strip() or model, level.strip(), column.strip()
    elif option is not None:
        raise InputError(
            f"{flag('quantile')} takes LEVEL=COL, such as 0.1=low. In Python give {{0.1: 'low', 0.9: "
            "'high'}}."
        )


def with_levels(
    table: Table, truth: Column, option: Any, keys: Sequence[str]
) -> tuple[Table, Column, list[Outputs], Levels]:
    """Returns the table and truth with a row for each forecast, each model's columns, and the levels.

    `keys` say which rows of a long table are one forecast.
    """
    items, columns = list(quantile_items(option)), Columns(table)
    if len(items) == 1:
        _model, given, column = items[0]
        if _as_number(given) is None and table.matches(given):  # it names a column of levels
            return _from_long(table, truth, table.column(given), columns.one(column, "quantile"), keys)
    models: dict[str, dict[float, Column]] = {}
    for name, given, column in items:
        by_level, level = models.setdefault(name or "model", {}), _level(_as_number(given), given)
        if level in by_level:
            raise InputError(
                f"{flag('quantile')} gives the level {level:g} twice. For several models, write "
                "NAME:LEVEL=COL."
            )
        by_level[level] = _at_level(columns.one(column, f"quantile {level:g}"), level)
    levels = {tuple(sorted(by_level)) for by_level in models.values()}
    if len(levels) != 1:
        raise InputError(
            f"The models {listing(models)} need the same levels in {flag('quantile')}, or they do not "
            "compare."
        )
    (shared,) = levels
    outputs = [Outputs(name, tuple(by_level[level] for level in shared)) for name, by_level in models.items()]
    return table, truth, outputs, _within_limit(shared)


def _as_number(given: Any) -> float | None:
    """Returns 0.9 for `0.9` or `90%`, and None for what is no number."""
    text = str(given)
    number = number_in(text.removesuffix("%"))
    return None if number is None else float(number) / (100 if text.endswith("%") else 1)


def _level(number: float | None, given: Any) -> float:
    """Returns the number as a level, or stops. `given` is how the user wrote it."""
    if number is None or not 0 <= number <= 1:
        raise InputError(
            f"The quantile's level {quote(given)} is not between 0 and 1. Write it like 0.9 or 90%."
        )
    return round(number, _LEVEL_DECIMALS)


def _within_limit(levels: Levels) -> Levels:
    """Returns the levels, or stops if there are more than an audit takes."""
    if len(levels) > MAX_LEVELS:
        raise InputError(f"There are {len(levels):,} quantiles, and the limit is {MAX_LEVELS}. Give fewer.")
    return levels


def _from_long(
    table: Table, truth: Column, levels: Column, values: Column, keys: Sequence[str]
) -> tuple[Table, Column, list[Outputs], Levels]:
    """Returns one row for each forecast, with a column for each level."""
    if not keys:
        raise InputError(
            f"With the levels in {quote(levels.name)}, name what identifies a forecast with {flag('id')}."
        )
    case, first = first_of_each(table, keys)
    if not levels.is_numeric:
        raise levels.fault(
            int(levels.parsed.is_bad.argmax()),
            "is not a quantile's level",
            f"Keep only the quantiles with {flag('where')}, as in {flag('where', 'output_type=quantile')}.",
        )
    given = levels.numbers().round(_LEVEL_DECIMALS)
    levels.require(np.isnan(given) & ~values.gaps(), f"level ({flag('where')} can leave out the means)")
    distinct_levels = _within_limit(
        tuple(_level(level, level) for level in np.unique(given[~np.isnan(given)]).tolist())
    )
    if not distinct_levels:
        raise InputError(
            f"Column {quote(levels.name)} holds no levels. Check the names in {flag('quantile')}."
        )
    check_one_truth(truth, first[case])
    columns = []
    for level in distinct_levels:
        at_level, rows = np.flatnonzero(given == level), np.full(len(first), -1)
        rows[case[at_level]] = at_level
        # If a forecast has this level twice, its later row has just replaced the earlier one.
        overwritten = at_level[rows[case[at_level]] != at_level]
        if len(overwritten):
            pair = np.array([overwritten[0], rows[case[overwritten[0]]]])
            raise levels.fault(
                int(overwritten[0]), "is there twice for one forecast", _what_differs(table, pair, values)
            )
        columns.append(_at_level(values.gather(rows), level))
    return table.chosen(first), truth.take(first), [Outputs(values.name, tuple(columns))], distinct_levels


def _what_differs(table: Table, pair: Ints, values: Column) -> str:
    """Returns advice that names the columns in which a pair of rows differs, such as a horizon."""
    both = table.take(pair)
    columns = [both.column_at(position) for position in both.cells]
    names = [column.name for column in columns if column.name != values.name and column.text.nunique() > 1]
    advice = f"Add what tells them apart to {flag('id')}"
    return f"{advice}: they differ in {listing(names)}." if names else f"{advice}."
