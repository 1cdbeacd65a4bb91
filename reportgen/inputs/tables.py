"""Reads the tables of an audit: the data, a test set, and a table of truths."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Spelling, check_pairing
from reportgen.inputs.columns.given import columns_beside, names_in, pandas_objects
from reportgen.inputs.engines.find import Request, from_engine
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.models.metrics import has_own_metric
from reportgen.inputs.names import name_key
from reportgen.inputs.options import ColumnOptions, EngineOptions, FormatOptions, SourceOptions
from reportgen.inputs.readers.sources import read_data, read_table
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.nested import with_fields
from reportgen.inputs.wanted import wanted_columns

_ROLES_OF_ALL_ROWS = ("exposure", "cluster", "time")
"""With a test set, these cover the training rows too."""
_ROLES_OF_SCORED_ROWS = (
    "score",
    "pred",
    "item_score",
    "measure",
    "checked",
    "quantile",
    "by",
    "weight",
    "protected",
    "grade",
    "search",
    "watch",
    "fold",
)


@dataclass(frozen=True, eq=False)
class Tables:
    """The tables as they were read."""

    parts: list[Table]
    """The data, and then the test set if there is one. The last is the one that is scored."""
    truth_options: list[Any]
    """For each part, the option that gives its truth."""
    truth_table: Table | None
    """The table of `--truth-from`."""
    are_arrays: bool
    """Whether no data was given, so that the only part is an empty table of the arrays' length."""


def read_tables(
    sources: SourceOptions,
    options: ColumnOptions,
    formats: FormatOptions,
    learners: Sequence[Loaded],
    engine: EngineOptions,
    *,
    names_rows: bool = False,
) -> Tables:
    """Returns the tables, with only those columns that the audit may need.

    An engine may count or sample the rows of a large one, unless each is to be named, as for `--mistakes`.
    """
    test, test_truth = _test_set_and_truth(sources.test, options.truth)
    _check_rows_can_be_paired(sources.data, test, test_truth, options)
    wanted = wanted_columns(options, test_truth, learners, has_decimal_comma=formats.decimal == ",")
    has_arrays = _has_arrays(options)

    by_position = (
        has_arrays or (sources.truth_from is not None and options.id is None) or test is not sources.test
    )
    # Training knows no weights, and a user's metric may know neither weights nor counts.
    has_recipes = any(learner.role == "estimator" for learner in learners)
    may_weigh = not (has_recipes or has_own_metric(options.metric))
    request = Request(
        options,
        formats,
        engine,
        wanted,
        needs_every_row=_why_every_row(sources, by_position, names_rows),
        applies_where=not by_position,
        may_count=may_weigh and not learners and test is None,
        may_weigh=may_weigh,
    )

    def read(source: Any, request: Request) -> Table:
        return from_engine(source, request) or read_table(
            source, request.wanted, formats, has_arrays=has_arrays
        )

    if sources.data is None or sources.query or sources.database_env:
        data = read_data(sources, wanted, formats, has_arrays=has_arrays)
    else:
        of_training = replace(request, may_weigh=False, is_scored=False)
        data = read(sources.data, request if test is None else of_training)
    if data is None and (learners or test is not None):
        raise InputError("A model, a recipe or a test set needs features. Give a table or an array as data.")
    parts = [_table_beside_arrays(options, formats) if data is None else data]
    truth_options = [options.truth]
    if test is not None:
        parts.append(read(test, request))
        truth_options.append(test_truth)
    parts = [with_fields(table, wanted.names) for table in parts]

    truth_table = None
    if sources.truth_from is not None:
        only_named = replace(wanted, everything=False)
        truth_table = read(sources.truth_from, replace(request, wanted=only_named, applies_where=False))
        truth_table = with_fields(truth_table, wanted.names)
    return Tables(parts, truth_options, truth_table, are_arrays=data is None)


def _why_every_row(sources: SourceOptions, by_position: bool, names_rows: bool) -> str | None:
    """Returns why an engine may neither count nor sample the rows, with advice; or None if it may."""
    if sources.truth_from is not None:
        return f"{flag('truth_from')} needs them all. Join the two tables on the engine, and give the result."
    if by_position:
        return "Arrays are paired with them by position. Put the arrays into the table as columns."
    if names_rows:
        return (
            f"The list of mistakes needs them all. Choose fewer with {flag('where')}, or do without the list."
        )
    return None


def with_reduction(options: ColumnOptions, tables: Tables) -> ColumnOptions:
    """Returns the options with the column of counts or weights that an engine added to the scored table."""
    reduction = tables.parts[-1].reduction
    if reduction is None or reduction.column is None:
        return options
    if reduction.method == "counts":
        return replace(options, count=reduction.column)
    return replace(options, weight=reduction.column)


def with_awaited_truth(tables: Tables, earlier_truth: str) -> Tables:
    """Returns the tables with an empty column for the truth, if an earlier run had it and the data does not.

    Its labels have then not arrived yet. Any other missing column is more likely a slip, and stays an error.
    """
    data, truth = tables.parts[0], tables.truth_options[0]
    if len(tables.parts) > 1 or tables.truth_table is not None or not isinstance(truth, str):
        return tables
    if data.matches(truth) or name_key(truth) != name_key(earlier_truth):
        return tables
    return replace(tables, parts=[data.with_column(earlier_truth, pd.Series(np.full(data.rows, np.nan)))])


def _test_set_and_truth(test: Any, truth: Any) -> tuple[Any, Any]:
    """Returns the test set and its truth, which is the second of a pair or else the data's own column."""
    if test is None:
        return None, None
    if isinstance(test, tuple | list) and len(test) == 2:
        return test[0], test[1]
    if not isinstance(truth, str | int):
        raise InputError("The test set has no truth. Give test=(X_test, y_test), or name the truth's column.")
    return test, truth


def _check_rows_can_be_paired(data: Any, test: Any, test_truth: Any, options: ColumnOptions) -> None:
    """Stops unless everything that was given for one set of rows can be paired by position."""

    def series_of(*roles: str) -> list[tuple[str, Any]]:
        return [pair for role in roles for pair in pandas_objects(role, getattr(options, role))]

    of_data = [*pandas_objects("data", data), *series_of("truth")]
    if test is None:
        check_pairing([*of_data, *series_of(*_ROLES_OF_ALL_ROWS, *_ROLES_OF_SCORED_ROWS)])
        return
    check_pairing(of_data)
    check_pairing([("the test set", test), ("its truth", test_truth), *series_of(*_ROLES_OF_SCORED_ROWS)])
    for role in _ROLES_OF_ALL_ROWS:
        option = getattr(options, role)
        if option is not None and not any(names_in(option)):
            raise InputError(f"With a test set, {role} cannot be an array. Name a column of both tables.")
    if all(isinstance(source, str) and source == "-" for source in (test, data)):
        raise InputError("Standard input can be read only once. Give the data or the test set as a file.")


def _has_arrays(options: ColumnOptions) -> bool:
    """Returns whether some column is given as its values, which are paired with the rows by position."""
    roles = (
        options.truth,
        options.score,
        options.pred,
        options.by,
        options.grade,
        options.cluster,
        options.time,
        options.weight,
        options.exposure,
    )
    items = [item for option in roles for item in _items_of(option)]
    return not all(item is None or isinstance(item, str | bool) for item in items)


def _items_of(option: Any) -> list[Any]:
    """Returns a dictionary's values, a list's items, or else the option alone in a list."""
    if isinstance(option, Mapping):
        return list(option.values())
    return list(option) if isinstance(option, list | tuple) else [option]


def _table_beside_arrays(options: ColumnOptions, formats: FormatOptions) -> Table:
    """Returns a table without columns, with as many rows as the truth or the item scores have."""
    marks = options.measure if options.item_score is None else options.item_score
    first_array = options.truth if marks is None else marks
    if isinstance(marks, dict):
        first_array = next(iter(marks.values()))
    return columns_beside(first_array, Spelling(formats.decimal, formats.date_order)).table
