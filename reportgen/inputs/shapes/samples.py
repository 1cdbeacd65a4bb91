"""`--item-score`: an item's samples become one row, with their mean, their number and their mean square."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.names import listing, name_key, quote
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.cases import first_of_each
from reportgen.stats.arrays import Floats
from reportgen.wording import n_

HARNESS_FILTER = "filter"
"""lm-evaluation-harness logs each answer once for every way of extracting it."""
MOST_UNMARKED = 0.05
_WORDS = {
    **dict.fromkeys(("true", "yes", "c", "correct", "right", "pass", "passed"), 1.0),
    **dict.fromkeys(("false", "no", "i", "incorrect", "wrong", "fail", "failed"), 0.0),
}


def one_row_an_item(
    table: Table, outputs: Sequence[Outputs], keys: Sequence[str], constant: Sequence[Column]
) -> tuple[Table, list[Outputs]]:
    """Rows that share the `keys` are samples of one item, and so are a system's several columns."""
    item, first = first_of_each(table, keys)
    if len(first) < table.rows and table.cells.keys() & table.matches(HARNESS_FILTER):
        ways = table.column(HARNESS_FILTER).text.unique()
        if len(ways) > 1:
            raise InputError(
                f"Each answer is logged under several filters: {listing(ways)}. They are not samples. "
                f"Choose one, as in --where {HARNESS_FILTER}=NAME."
            )
    for column in constant if len(first) < table.rows else ():
        codes = pd.factorize(column.text)[0]
        if (differs := codes != codes[first][item]).any():
            problem = "differs from another sample of the same item"
            raise column.fault(
                int(differs.argmax()), problem, "Add the column to --id, or choose with --where."
            )
    models, notes = [], []
    for model in outputs:
        marks = np.column_stack([_marks(column) for column in model.scores])
        samples, total, squares = (
            np.bincount(item, np.nansum(part, axis=1)) for part in (~np.isnan(marks), marks, marks**2)
        )
        unmarked = int(np.isnan(marks)[samples[item] > 0].sum())
        if unmarked > MOST_UNMARKED * marks.size:
            raise InputError(
                f"{unmarked:,} of the {marks.size:,} samples in {quote(model.name)} have no mark, and they "
                "may be the failures. Give them the worst mark, or remove their rows."
            )
        if unmarked:
            notes.append(
                n_(
                    "{n} sample without a mark was left out.",
                    "{n} samples without a mark were left out.",
                    unmarked,
                )
            )
        size = np.where(samples > 0, samples, np.nan)
        like = model.scores[0].take(first)
        parts = (total / size, size, squares / size)
        models.append(replace(model, scores=tuple(replace(like, values=pd.Series(part)) for part in parts)))
    table = table.chosen(first) if len(first) < table.rows else table
    return replace(table, notes=(*table.notes, *notes)), models


def _marks(column: Column) -> Floats:
    if not column.is_numeric:
        codes, distinct = pd.factorize(column.text.mask(column.gaps()))
        if all(name_key(word) in _WORDS for word in distinct):
            return np.array([*(_WORDS[name_key(word)] for word in distinct), np.nan])[codes]
    return column.numbers()
