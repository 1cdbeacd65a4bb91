"""The steps from the tables as they were read to one row for each case."""

from dataclasses import dataclass, replace

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Columns
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.cases import id_columns, repeating_ids
from reportgen.inputs.shapes.chosen_rows import (
    ChosenRows,
    RowChoice,
    choose_and_match_rows,
    choose_rows,
    with_counts_unfolded,
)
from reportgen.inputs.shapes.layouts import Cases, find_cases
from reportgen.inputs.shapes.long import side_by_side
from reportgen.inputs.table_names import for_readers
from reportgen.inputs.tables import Tables
from reportgen.wording import _, listed


@dataclass(frozen=True, eq=False)
class Shaped:
    """The tables with one row for each case, and what was done to get there."""

    source: str
    """What the report calls the data."""
    tables: list[Table]
    cases: Cases
    choice: RowChoice
    ids: list[str]
    repeated_ids: list[str]
    """The columns whose equal values mark rows of one case, if there are such rows."""
    used_names: set[str]
    """The columns that gave the table its shape: those of the truth, the id and the count."""
    has_truth_table: bool
    """Whether the truth came from a table of its own."""


def in_shape(tables: Tables, options: ColumnOptions, hints: Hints, *, has_learners: bool) -> Shaped:
    """Returns the chosen rows, one for each case, with the truth and the models' columns side by side."""
    names_in_truth_table = id_columns(options.id, tables.parts[-1])
    ids = list(names_in_truth_table)
    if tables.truth_table is None:
        chosen = choose_rows(tables.parts, ids, options)
    else:
        chosen = choose_and_match_rows(
            tables.parts[0], tables.truth_table, names_in_truth_table, options, has_learners=has_learners
        )
    if options.count is not None:
        chosen = with_counts_unfolded(chosen, options.count)

    truths = _truth_columns(chosen, tables)
    cases = find_cases(chosen.tables[-1], truths, ids, options, hints)
    _refuse_unsupported_layout(cases, chosen, has_learners)
    if options.model_column is not None:
        table, truth, outputs = side_by_side(
            cases.table, cases.truth, cases.outputs, options.model_column, ids
        )
        cases = replace(cases, table=table, truth=truth, outputs=outputs)

    shaped = [*chosen.tables[:-1], cases.table]
    used_names = {*ids, *names_in_truth_table.values()}
    if truths:
        used_names |= {column.name for column in truths[0]}
    if chosen.choice.count_name:
        used_names.add(chosen.choice.count_name)
    names = [table.name for table in (*tables.parts, tables.truth_table) if table is not None]
    return Shaped(
        source=_("arrays") if tables.are_arrays else listed(map(for_readers, dict.fromkeys(names))),
        tables=shaped,
        cases=cases,
        choice=chosen.choice,
        ids=ids,
        repeated_ids=repeating_ids(shaped, chosen.ids_of_truth),
        used_names=used_names,
        has_truth_table=tables.truth_table is not None,
    )


def _truth_columns(chosen: ChosenRows, tables: Tables) -> list[list[Column]]:
    """Returns the one or more columns of truth of each table. Item scores have none."""
    pairs = zip(chosen.truth_tables, tables.truth_options, strict=True)
    return [Columns(table).truth(option) for table, option in pairs if option is not None]


def _refuse_unsupported_layout(cases: Cases, chosen: ChosenRows, has_learners: bool) -> None:
    """Stops if the task's layout rules out the models, the test set or the counts that were given."""
    has_test_set = len(chosen.tables) > 1
    if cases.task and (has_learners or has_test_set):
        raise InputError(
            f"Only columns of predictions can be audited for {cases.task.kind}. Leave out {flag('model')}, "
            f"{flag('estimator')} and {flag('test')}."
        )
    if chosen.choice.times is not None and len(chosen.choice.times) != cases.table.rows:
        raise InputError(
            f"{flag('count')} cannot be used with rows that {flag('id')} joins. Repeat the rows instead."
        )
