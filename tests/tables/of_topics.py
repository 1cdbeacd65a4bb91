"""Finds what each topic's own tests add to the tests of the tables.

A topic that prints a table has a `tests/TOPIC/expected_tables.py`. That file gives the table's cells with
`expected.rows_of`, and lists in `AUDITS` the functions that return a report with the table in it.
"""

from importlib import import_module
from pathlib import Path

TOPIC_MODULES = [
    import_module(f"tests.{file.parent.name}.expected_tables")
    for file in sorted(Path(__file__).parents[1].glob("*/expected_tables.py"))
]
