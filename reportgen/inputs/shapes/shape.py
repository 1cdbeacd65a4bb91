"""The steps from the tables as they were read to one row a case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.column import Column, stack
from reportgen.inputs.columns.given import Columns, Outputs, names_in
from reportgen.inputs.readers.sources import read_table
from reportgen.inputs.readers.table import Table, Wanted
from reportgen.inputs.shapes.cases import case_codes
from reportgen.inputs.shapes.counts import repeats_of
from reportgen.inputs.shapes.long import side_by_side
from reportgen.inputs.shapes.nested import with_fields
from reportgen.inputs.shapes.truth_table import with_truth_table
from reportgen.inputs.shapes.where import Condition, meeting, with_markers_as_gaps
from reportgen.settings import Settings
from reportgen.stats.arrays import Floats


@dataclass(frozen=True, eq=False)
class Shaped:
    tables: list[Table]
    truth: Column
    outputs: list[Outputs]
    ids: list[str]
    has_repeats: bool
    names: set[str]
    """Of the columns that are used up."""
    rows_not_chosen: int
    count_name: str | None
    times: Floats | None


def in_shape(
    tables: list[Table], truths: Sequence[Any], settings: Settings, wanted: Wanted, *, has_learners: bool
) -> Shaped:
    """`truths` says where each table's truth is."""
    _refuse_mixtures(settings, has_learners)
    tables = [with_fields(table, wanted.names) for table in tables]
    ids = [column.name for column in Columns(tables[-1]).several(settings.id, "id")]
    if any(not tables[-1].matches(name) for name in ids):
        raise InputError("--id takes the names of columns, not their values.")
    conditions = [Condition.of(text) for text in settings.where]
    other = (
        None
        if settings.truth_from is None
        else with_fields(
            read_table(settings.truth_from, replace(wanted, everything=False), settings), wanted.names
        )
    )
    for condition in conditions:
        if not (other and other.matches(condition.column)):
            for table in tables:
                table.position(condition.column)
    before = sum(table.rows for table in tables)
    if other and not ids and other.rows != before:
        raise InputError(
            f"{tables[0].name} has {before:,} rows and {other.name} has {other.rows:,}, so they cannot be "
            "paired by position. Name the column that identifies a case in both with --id."
        )
    predictions = {*names_in(settings.score), *names_in(settings.pred)}
    marked = [with_markers_as_gaps(table, conditions, predictions) for table in tables]
    tables, masks = [table for table, _mask in marked], [mask for _table, mask in marked]
    if other:
        names, chosen = Columns(other).truth(settings.truth)[1], (masks[0], meeting(conditions, other))
        joined, beside, not_chosen = with_truth_table(
            tables[0], other, names, ids, chosen, keeps_unmatched=not has_learners
        )
        tables, holders = [joined], [beside]
    else:
        pairs = zip(tables, masks, strict=True)
        tables = holders = [
            table if mask.all() else table.chosen(np.flatnonzero(mask)) for table, mask in pairs
        ]
        not_chosen = before - sum(table.rows for table in tables)
    count_name = times = None
    if settings.count is not None:
        counts = Columns(tables[0]).one(settings.count, "count")
        (rows, times), count_name = repeats_of(counts), counts.name
        tables, holders = [tables[0].chosen(rows)], [holders[0].chosen(rows)]

    found = [Columns(table).truth(truth) for table, truth in zip(holders, truths, strict=False)]
    truth, outputs = (
        stack([column for column, _names in found]),
        Columns(tables[-1]).outputs(settings.score, settings.pred),
    )
    if settings.model_column is not None:
        table, truth, outputs = side_by_side(tables[0], truth, outputs, settings.model_column, ids)
        tables = [table]
    cases = np.concatenate(case_codes(tables, ids)) if ids else np.arange(0)
    used = {*found[0][1], *ids, *filter(None, [count_name])}
    return Shaped(
        tables,
        truth,
        outputs,
        ids,
        len(cases) > cases.max(initial=0) + 1,
        used,
        int(not_chosen),
        count_name,
        times,
    )


def _refuse_mixtures(settings: Settings, has_learners: bool) -> None:
    flags = {
        "truth_from": "--truth-from",
        "model_column": "--model-column",
        "count": "--count",
        "test": "--test",
    }
    given = [name for name in flags if getattr(settings, name) is not None]
    for pair in combinations(given, 2):
        if "test" in pair or pair == ("model_column", "count"):
            raise InputError(
                f"{flags[pair[0]]} cannot be used with {flags[pair[1]]}. Prepare one table first."
            )
    if has_learners and settings.model_column is not None:
        raise InputError("--model-column is for a table of predictions. Leave out --model and --estimator.")
    if settings.truth_from is not None and not any(names_in(settings.truth)):
        raise InputError("With --truth-from, --truth names a column of that table.")
