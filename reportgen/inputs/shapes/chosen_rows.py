"""The first steps of shaping: `--where`, the match with `--truth-from`, and `--count`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.given import Columns, names_in
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.counts import repeats_of
from reportgen.inputs.shapes.truth_table import with_truth_table
from reportgen.inputs.shapes.where import Condition, Selection, prediction_names, select
from reportgen.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class RowChoice:
    """What `--where` and `--count` did to the rows."""

    rows_not_chosen: int
    idle_conditions: tuple[str, ...]
    """The conditions of `--where` that leave out no row."""
    count_name: str | None = None
    times: Floats | None = None
    """How many rows each row stands for, where the counts are too large for the rows to be repeated."""


@dataclass(frozen=True, eq=False)
class ChosenRows:
    """The rows that meet the conditions, each beside its truth."""

    tables: list[Table]
    truth_tables: list[Table]
    """For each table, the one that holds its truth row for row. Without `--truth-from` that is itself."""
    ids_of_truth: list[str]
    """The columns of the id that tell one truth from another. Forecasts at several horizons share a truth."""
    choice: RowChoice


def choose_rows(tables: Sequence[Table], ids: Sequence[str], options: ColumnOptions) -> ChosenRows:
    """Returns the rows that meet `--where`, of tables that hold their own truth."""
    conditions = [Condition.of(text) for text in options.where]
    _require_columns(tables, conditions)
    predictions, truths = prediction_names(options), set(names_in(options.truth))
    selections = [select(table, conditions, predictions, truths) for table in tables]
    chosen = [_kept_rows(selection) for selection in selections]
    rows_not_chosen = sum(table.rows for table in tables) - sum(table.rows for table in chosen)
    return ChosenRows(chosen, chosen, list(ids), RowChoice(rows_not_chosen, _idle(options.where, selections)))


def choose_and_match_rows(
    data: Table, truths: Table, ids: Mapping[str, str], options: ColumnOptions, *, has_learners: bool
) -> ChosenRows:
    """Returns the rows of `data` that meet `--where`, matched to those of the table of `truths`.

    `ids` gives each column of the id with its name in `truths`. A condition may be about either table.
    """
    conditions = [Condition.of(text) for text in options.where]
    _require_columns([data], [condition for condition in conditions if not truths.matches(condition.column)])
    if not ids and truths.rows != data.rows:
        raise InputError(
            f"{data.name} has {data.rows:,} rows and {truths.name} has {truths.rows:,}, so they cannot be "
            f"paired by position. Name the column that identifies a case in both with {flag('id')}."
        )
    of_data = select(data, conditions, prediction_names(options))
    truth_names = [column.name for column in Columns(truths).truth(options.truth)]
    of_truths = select(truths, conditions, truths=set(names_in(options.truth)))
    joined = with_truth_table(
        of_data.table,
        of_truths.table,
        truth_names,
        ids,
        (of_data.kept, of_truths.kept),
        keeps_unmatched=not has_learners,
        are_quantiles=options.quantile is not None,
    )
    choice = RowChoice(int(joined.rows_not_chosen), _idle(options.where, [of_data, of_truths]))
    return ChosenRows([joined.data], [joined.truths], joined.matched_on, choice)


def with_counts_unfolded(chosen: ChosenRows, count: Any) -> ChosenRows:
    """Returns the rows, each repeated as often as the column `count` says or marked with that number."""
    (table,), (truth_table,) = chosen.tables, chosen.truth_tables
    counts = Columns(table).one(count, "count")
    rows, times = repeats_of(counts)
    unfolded = replace(table.chosen(rows), times=times)
    return replace(
        chosen,
        tables=[unfolded],
        truth_tables=[unfolded if truth_table is table else replace(truth_table.chosen(rows), times=times)],
        choice=replace(chosen.choice, count_name=counts.name, times=times),
    )


def _require_columns(tables: Sequence[Table], conditions: Sequence[Condition]) -> None:
    """Stops unless every table has the column of every condition."""
    for condition in conditions:
        for table in tables:
            table.position(condition.column)  # raises an error that suggests the nearest name


def _kept_rows(selection: Selection) -> Table:
    return selection.table if selection.kept.all() else selection.table.chosen(np.flatnonzero(selection.kept))


def _idle(where: Sequence[str], selections: Sequence[Selection]) -> tuple[str, ...]:
    """Returns the conditions that every row of every table meets."""
    acting = {condition for selection in selections for condition in selection.acting}
    return tuple(text for text in where if Condition.of(text) not in acting)
