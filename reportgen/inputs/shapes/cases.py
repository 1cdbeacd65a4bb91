"""`--id`: which rows are one case."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.inputs.column import Column, stack
from reportgen.inputs.columns.dates import is_dates, read_times
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.sampling import id_codes, joint_codes
from reportgen.inputs.names import quote
from reportgen.inputs.readers.table import Table
from reportgen.stats.arrays import Ints


def case_codes(tables: Sequence[Table], ids: Sequence[str]) -> list[Ints]:
    """For each table, codes that agree across them all."""
    codes = np.zeros(sum(table.rows for table in tables), dtype=np.intp)
    for name in ids:
        columns = [table.column(name) for table in tables]
        for column in columns:
            column.require(column.gaps(), "id")
        if all(map(is_dates, columns)):  # in whatever spelling
            own = pd.factorize(np.concatenate([read_times(column)[0] for column in columns]))[0]
        else:
            own = id_codes(stack([replace(column, values=column.text) for column in columns]))
        codes = joint_codes(codes, own)
    return np.split(codes, np.cumsum([table.rows for table in tables])[:-1])


def first_of_each(table: Table, keys: Sequence[str]) -> tuple[Ints, Ints]:
    """Each row's case, in the order in which they appear; and each case's first row."""
    case = pd.factorize(case_codes([table], keys)[0])[0] if keys else np.arange(table.rows)
    return case, np.unique(case, return_index=True)[1]


def check_one_truth(truth: Column, first: Ints) -> None:
    """`first` gives, for each row, the first row of its case."""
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
        raise truth.fault(row, problem, "Correct one, or add the columns that tell the two apart to --id.")
