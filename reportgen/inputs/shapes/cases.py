"""`--id`: which rows are one case."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, stack
from reportgen.inputs.columns.dates import is_dates, read_times
from reportgen.inputs.columns.given import Columns, names_in, split_name
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.sampling import id_codes, joint_codes
from reportgen.inputs.names import quote
from reportgen.inputs.readers.table import Table
from reportgen.stats.arrays import Bools, Ints
from reportgen.stats.counted import count_in_all


def id_columns(option: Any, table: Table) -> dict[str, str]:
    """Returns the columns that `--id` names, each with its name in the table of `--truth-from`."""
    items = option if isinstance(option, list | tuple) else [option]
    if all(isinstance(item, str) for item in items) and any("=" in item for item in items):
        columns = Columns(table)
        names = [name for item in items for name in columns.names(item)]
        pairs = [(None, name) if table.matches(name) else split_name(name) for name in names]
        return {table.column(in_data or in_truths).name: in_truths.strip() for in_data, in_truths in pairs}
    names = [column.name for column in Columns(table).several(option, "id")]
    if not all(map(table.matches, names)):
        raise InputError(f"{flag('id')} takes the names of columns, not their values.")
    return {name: name for name in names}


def id_names_to_read(option: Any) -> list[str]:
    """Returns both sides of each `COL=COL` in `--id`, before the header is known."""
    return [side for name in names_in(option) for side in name.split("=")]


def case_codes(
    tables: Sequence[Table], ids: Sequence[str], may_lack: Sequence[Bools] | None = None
) -> list[Ints]:
    """Returns, for each table, a code for each row's id. The codes agree across the tables.

    `may_lack` marks the rows of each table that may have gaps in their id. By default they are the rows that
    only `--truth-from` has, which have no model or horizon.
    """
    if may_lack is None:
        may_lack = [only_in_truths(table) for table in tables]
    codes = np.zeros(sum(table.rows for table in tables), dtype=np.intp)
    for name in ids:
        columns = [table.column(name) for table in tables]
        gaps = [column.gaps() for column in columns]
        for column, is_gap, is_excused in zip(columns, gaps, may_lack, strict=True):
            column.require(is_gap & ~is_excused, "id")
        filled = [column.take(np.flatnonzero(~is_gap)) for column, is_gap in zip(columns, gaps, strict=True)]
        column_codes = np.zeros(len(codes), dtype=np.intp)
        if all(map(is_dates, filled)):  # in whatever spelling
            filled_codes = pd.factorize(np.concatenate([read_times(column)[0] for column in filled]))[0]
        else:
            filled_codes = id_codes(stack([replace(column, values=column.text) for column in filled]))
        column_codes[~np.concatenate(gaps)] = filled_codes + 1  # 0 is for gaps
        codes = joint_codes(codes, column_codes)
    return np.split(codes, np.cumsum([table.rows for table in tables])[:-1])


def only_in_truths(table: Table) -> Bools:
    """Returns which rows `--truth-from` added, for truths that have no prediction."""
    return np.zeros(table.rows, dtype=bool) if table.numbers is None else np.asarray(table.numbers == 0)


def repeating_ids(tables: Sequence[Table], ids: Sequence[str]) -> list[str]:
    """Returns `ids` if some rows share their values, and otherwise no names."""
    if not ids:
        return []
    cases = np.concatenate(case_codes(tables, ids))
    return list(ids) if count_in_all(len(cases), tables[-1].times) > cases.max(initial=0) + 1 else []


def first_of_each(table: Table, keys: Sequence[str]) -> tuple[Ints, Ints]:
    """Returns each row's case, numbered as the cases appear, and each case's first row."""
    case = pd.factorize(case_codes([table], keys)[0])[0] if keys else np.arange(table.rows)
    return case, np.unique(case, return_index=True)[1]


def check_one_truth(truth: Column, first: Ints) -> None:
    """Stops if two rows of one case differ in their truth. `first` gives each row's case's first row."""
    if truth.is_numeric:
        values = truth.parsed.values
        differs = ~np.isclose(values, values[first], rtol=1e-6, atol=0, equal_nan=True)
    else:
        codes = read_labels(truth, most=None).codes
        differs = codes != codes[first]
    if differs.any():
        row = int(differs.argmax())
        problem = (
            f"is not {quote(truth.text.iloc[int(first[row])])}, which the same case has in "
            f"{truth.place(int(first[row]))}"
        )
        raise truth.fault(
            row,
            problem,
            f"Correct one, choose one with {flag('where')}, or add the columns that tell the two apart to "
            f"{flag('id')}.",
        )
