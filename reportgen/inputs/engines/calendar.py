"""The days of a large table, from which `--each` finds its periods without fetching its rows."""

from collections.abc import Sequence

import narwhals as nw

from reportgen.errors import InputError, flag
from reportgen.inputs.engines.conditions import MOST_LISTED, choose, day_or_value_at
from reportgen.inputs.engines.lazy_table import LazyTable
from reportgen.inputs.engines.native import column_at
from reportgen.inputs.names import quote
from reportgen.inputs.readers.table import Table
from reportgen.stats.arrays import Ints


def calendar_of(table: LazyTable, where: Sequence[str], time: str, version: str | None) -> tuple[Table, Ints]:
    """Returns a line for each day and model version among the chosen rows, and each line's number of rows."""
    place = table.top.position(time)
    keys = {column_at(place): day_or_value_at(table, place)}
    if version and (of_version := table.place_of(version)) is not None:
        keys[column_at(of_version)] = table.key_at(of_version)
    chosen = choose(table, where, predictions=(), truths=()).table
    lines = chosen.fetch(
        chosen.frame.select(**keys).group_by(list(keys)).agg(rows=nw.len()).head(MOST_LISTED)
    )
    if len(lines) == MOST_LISTED or table.top.column_at(place).is_numeric:
        raise InputError(
            f"{flag('each')} cannot find the days of {quote(time)} in so large a table. Store them as dates, "
            "or write them like 2024-12-31 23:59."
        )
    lines = lines.sort_values(list(keys), ignore_index=True)
    return table.table_of(lines, "the days of"), lines["rows"].to_numpy()
