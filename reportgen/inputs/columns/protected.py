"""`--protected COL[=GROUP]`: which columns, and which group the others are compared with."""

from collections.abc import Mapping
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Columns, split_name
from reportgen.inputs.dataset import Slicing
from reportgen.inputs.limits import MAX_PROTECTED_GROUPS
from reportgen.inputs.names import find_labels, quote, suggestion
from reportgen.stats.arrays import Ints


def names_to_read(option: Any) -> list[Any]:
    """Returns whatever in the option could be a column's name, before the header is known."""
    if isinstance(option, Mapping):
        return list(option)
    items = option if isinstance(option, list | tuple) else [option]
    return [name for item in items[:100] if isinstance(item, str) for name in (item, item.partition("=")[0])]


def protected_columns(option: Any, columns: Columns) -> list[tuple[Column, Any]]:
    """Returns each protected column with its reference group, or with None if none is named."""
    if isinstance(option, Mapping):
        return [(columns.one(name, "protected"), group) for name, group in option.items()]
    if isinstance(option, str) and not columns.table.matches(option) and "=" in option:
        name, group = split_name(option)
        return [(columns.one(name, "protected"), group)]
    # A list with an item for each row holds the groups themselves, and not names of columns.
    is_names = isinstance(option, list | tuple) and len(option) != columns.table.rows
    if is_names and all(isinstance(item, str) for item in option):
        return [pair for item in option for pair in protected_columns(item, columns)]
    return [(column, None) for column in columns.several(option, "protected")]


def reference_group(column: str, slicing: Slicing, sizes: Ints, asked: Any) -> int:
    """Returns the code of the group that was asked for, or else of the largest group with a value.

    `sizes` gives the rows of each group, with every counted row taken as often as its count says.
    """
    if len(slicing.labels) < 2:
        raise InputError(
            f"Column {quote(column)} holds one group, so {flag('protected')} has none to compare it with."
        )
    if len(slicing.labels) > MAX_PROTECTED_GROUPS:
        raise InputError(
            f"Column {quote(column)} has {len(slicing.labels):,} groups, and the limit for "
            f"{flag('protected')} is {MAX_PROTECTED_GROUPS}. Merge the small ones."
        )
    if asked is None:
        return int(sizes[: len(slicing.labels) - slicing.has_gaps].argmax())
    if (code := find_labels([asked], slicing.labels)[0]) < 0:
        hint = suggestion(asked, slicing.labels, "groups")
        raise InputError(f"{flag('protected')} names no group {quote(asked)} of {quote(column)}. {hint}")
    return code
