"""The report's tables as data, one file a topic. The HTML names them in each table's `data-table`."""

from reportgen.errors import InputError
from reportgen.render.tidy import (
    calibration,
    comparison,
    ensembles,
    groups,
    monitoring,
    outputs,
    performance,
    review,
    stability,
)
from reportgen.render.tidy.table import Table
from reportgen.result.audit import Result

_TOPICS = (performance, outputs, calibration, comparison, groups, monitoring, stability, ensembles, review)
TABLES: dict[str, Table] = {table.name: table for topic in _TOPICS for table in topic.TABLES}


def tables_of(result: Result) -> list[Table]:
    """Return the tables that have at least one row for this result."""
    return [table for table in TABLES.values() if table.rows(result)]


def table_named(name: str) -> Table:
    """Return the table of this name, or raise an error that lists the names."""
    if not isinstance(name, str) or name not in TABLES:
        raise InputError(f"There is no table {name!r}. Use one of {', '.join(TABLES)}.")
    return TABLES[name]
