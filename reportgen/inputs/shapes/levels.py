"""`--quantile`: a column for each level, or a long table with a row for each."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.column import Column, gathered
from reportgen.inputs.columns.given import Columns, Outputs
from reportgen.inputs.limits import MAX_LEVELS
from reportgen.inputs.names import listing, number_in, quote
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.cases import check_one_truth, first_of_each

Levels = tuple[float, ...]


def quantile_items(option: Any, model: str | None = None) -> Iterator[tuple[str | None, Any, Any]]:
    """(model, level, column) from `[NAME:]LEVEL=COL`, {level: column} or {name: {level: column}}."""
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
            "--quantile takes LEVEL=COL, such as 0.1=low. In Python give {0.1: 'low', 0.9: 'high'}."
        )


def with_levels(
    table: Table, truth: Column, option: Any, keys: Sequence[str]
) -> tuple[Table, Column, list[Outputs], Levels]:
    """Each model's columns, by level. `keys` say which rows of a long table are one forecast."""
    items, columns = list(quantile_items(option)), Columns(table)
    if len(items) == 1 and _as_number(items[0][1]) is None and table.matches(items[0][1]):
        return _from_long(table, truth, table.column(items[0][1]), columns.one(items[0][2], "quantile"), keys)
    models: dict[str, dict[float, Column]] = {}
    for name, given, column in items:
        own, level = models.setdefault(name or "model", {}), _level(_as_number(given), given)
        if level in own:
            raise InputError(
                f"--quantile gives the level {level:g} twice. For several models, write NAME:LEVEL=COL."
            )
        own[level] = columns.one(column, f"quantile {level:g}")
    levels = {tuple(sorted(own)) for own in models.values()}
    if len(levels) != 1:
        raise InputError(
            f"The models {listing(models)} need the same levels in --quantile, or they do not compare."
        )
    (shared,) = levels
    return (
        table,
        truth,
        [Outputs(name, tuple(own[x] for x in shared)) for name, own in models.items()],
        _few(shared),
    )


def _as_number(given: Any) -> float | None:
    text = str(given)
    number = number_in(text.removesuffix("%"))
    return None if number is None else float(number) / (100 if text.endswith("%") else 1)


def _level(number: float | None, given: Any) -> float:
    if number is None or not 0 < number < 1:
        raise InputError(
            f"The quantile's level {quote(given)} is not between 0 and 1. Write it like 0.9 or 90%."
        )
    return round(number, 9)


def _few(levels: Levels) -> Levels:
    if len(levels) > MAX_LEVELS:
        raise InputError(f"There are {len(levels):,} quantiles, and the limit is {MAX_LEVELS}. Give fewer.")
    return levels


def _from_long(
    table: Table, truth: Column, levels: Column, values: Column, keys: Sequence[str]
) -> tuple[Table, Column, list[Outputs], Levels]:
    if not keys:
        raise InputError(
            f"With the levels in {quote(levels.name)}, name what identifies a forecast with --id."
        )
    case, first = first_of_each(table, keys)
    check_one_truth(truth, first[case])
    given = levels.numbers()
    levels.require(np.isnan(given) & ~values.gaps(), "level (--where can leave out the means)")
    found = _few(tuple(np.unique(given[~np.isnan(given)]).tolist()))
    columns = []
    for level in found:
        own, rows = np.flatnonzero(given == level), np.full(len(first), -1)
        rows[case[own]] = own
        if len(lost := own[rows[case[own]] != own]):
            raise levels.fault(
                int(lost[0]), "is there twice for one forecast", "Add what tells them apart to --id."
            )
        columns.append(replace(values.take(first), values=gathered(values.values, rows)))
    outputs = [Outputs(values.name, tuple(columns))]
    return table.chosen(first), truth.take(first), outputs, tuple(_level(level, level) for level in found)
