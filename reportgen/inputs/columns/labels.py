"""A column as classes or categories."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.names import find_labels, label_key, number_in, quote, spell
from reportgen.stats.arrays import Array, Bools
from reportgen.stats.counted import count_marked, counts_by_code


@dataclass(frozen=True, eq=False)
class Labels:
    """Row i of `column` has the label `names[codes[i]]`."""

    column: Column
    codes: Array
    """As narrow as they can be, so for looking up and not for arithmetic."""
    names: list[str]

    def count(self, name: str) -> int:
        """Returns how many rows have the label."""
        return count_marked(self.codes == self.names.index(name), self.column.times)

    def first_row(self, name: str) -> int:
        """Returns the position of the first row with the label."""
        return int(np.argmax(self.codes == self.names.index(name)))

    def own_values(self) -> dict[str, Any]:
        """Returns each label as a value of the user's own type."""
        firsts = pd.Series(self.codes).drop_duplicates()
        values = self.column.values.iloc[firsts.index].tolist()
        return {self.names[int(code)]: value for code, value in zip(firsts, values, strict=True)}


def read_labels(column: Column, most: int | None = MAX_CLASSES) -> Labels:
    """Returns the labels of a column without gaps. Spellings of one label merge under the commonest."""
    if column.is_typed:
        column.numbers()  # refuses infinity
    codes, distinct = pd.factorize(column.values) if column.is_typed else column.spellings
    # Merging spellings will not bring so many under the limit, so stop before that work.
    if most and len(distinct) > 4 * most:
        raise too_many_classes(column, len(distinct))
    spellings = distinct.tolist()
    merged: dict[str, int] = {}
    names: list[str] = []
    new_codes = np.empty(len(spellings), dtype=np.min_scalar_type(len(spellings)))
    for old in np.argsort(-counts_by_code(codes, column.times), kind="stable"):
        new_codes[old] = merged.setdefault(label_key(spellings[old]), len(merged))
        if len(merged) > len(names):
            names.append(spell(spellings[old]))
    if most and len(names) > most:
        raise too_many_classes(column, len(names))
    return Labels(column, new_codes[codes], names)


def rows_with(column: Column, label: object) -> Bools:
    """Returns which rows have the label, in any spelling."""
    codes, distinct = column.spellings
    return np.asarray(np.array(find_labels(distinct.tolist(), [label]))[codes] == 0)


def in_natural_order(names: list[str]) -> list[str]:
    """Returns the names sorted as scikit-learn would sort them: by value if all are numbers."""
    if all(number_in(name) is not None for name in names):
        return sorted(names, key=lambda name: (number_in(name), name))
    return sorted(names)


def as_typed(names: list[str]) -> list[Any]:
    """Returns labels from text as `pandas.read_csv` would give them, which users' recipes expect."""
    if set(names) <= {"True", "False"}:
        return [name == "True" for name in names]
    # Up to 18 digits always fit a 64-bit integer.
    if all(name.removeprefix("-").isdecimal() and len(name) < 19 for name in names):
        numbers = [int(name) for name in names]
        if len(set(numbers)) == len(names):
            return list(numbers)
    return list(names)


def too_many_classes(column: Column, count: int) -> InputError:
    """Returns the error for a column with more different labels than the limit."""
    return InputError(
        f"Column {quote(column.name)} has {count:,} different values, and the limit is {MAX_CLASSES:,} "
        "classes. It looks like a continuous column or an id, not labels. Check the column's name; for a "
        f"quantity use {flag('pred')} with {flag('task', 'regression')}."
    )
