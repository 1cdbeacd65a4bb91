"""The steps from the tables as they were read to one row a case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from os import PathLike
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, column_of, stack
from reportgen.inputs.columns.given import Columns, Outputs, names_in
from reportgen.inputs.columns.labels import rows_with
from reportgen.inputs.columns.markers import marked_rows, with_gaps
from reportgen.inputs.names import listing, name_key, quote
from reportgen.inputs.readers.sources import read_table
from reportgen.inputs.readers.table import Table, Wanted
from reportgen.inputs.shapes.cases import id_columns, repeating_ids
from reportgen.inputs.shapes.counts import repeats_of
from reportgen.inputs.shapes.label_sets import (
    are_label_sets,
    as_label_sets,
    refuse_positive,
    with_unknown_cells,
)
from reportgen.inputs.shapes.levels import with_levels
from reportgen.inputs.shapes.long import side_by_side
from reportgen.inputs.shapes.nested import one_value, with_fields
from reportgen.inputs.shapes.one_hot import from_one_hot
from reportgen.inputs.shapes.samples import one_row_an_item
from reportgen.inputs.shapes.truth_table import with_truth_table
from reportgen.inputs.shapes.where import Condition, select
from reportgen.settings import Settings
from reportgen.stats.arrays import Floats
from reportgen.tasks import ITEM_SCORES, MULTILABEL, QUANTILES, TASKS
from reportgen.tasks.base import Task


@dataclass(frozen=True, eq=False)
class Shaped:
    tables: list[Table]
    truth: Column
    outputs: list[Outputs]
    ids: list[str]
    repeated_ids: list[str]
    """The columns whose equal values mark rows of one case, if there are such rows."""
    names: set[str]
    """Of the columns that are used up."""
    rows_not_chosen: int
    idle_conditions: tuple[str, ...]
    """Those of `--where` that leave out no row."""
    count_name: str | None
    times: Floats | None
    task: Task | None
    """If the columns leave no doubt of it."""
    form: Any


def in_shape(
    tables: list[Table], truths: Sequence[Any], settings: Settings, wanted: Wanted, *, has_learners: bool
) -> Shaped:
    """`truths` says where each table's truth is."""
    _refuse_mixtures(settings, has_learners)
    tables = [with_fields(table, wanted.names) for table in tables]
    id_names = id_columns(settings.id, tables[-1])
    ids = ids_of_truth = list(id_names)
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
            f"paired by position. Name the column that identifies a case in both with {flag('id')}."
        )
    predictions = set(names_in([settings.score, settings.pred, settings.item_score, settings.quantile]))
    truth_names = set(names_in(settings.truth))
    selections = [select(table, conditions, predictions, () if other else truth_names) for table in tables]
    tables, masks = [one.table for one in selections], [one.kept for one in selections]
    acting = {condition for one in selections for condition in one.acting}
    if other:
        names = [column.name for column in Columns(other).truth(settings.truth)]
        of_truths = select(other, conditions, truths=truth_names)
        acting |= of_truths.acting
        chosen = masks[0], of_truths.kept
        joined = with_truth_table(
            tables[0],
            of_truths.table,
            names,
            id_names,
            chosen,
            keeps_unmatched=not has_learners,
            are_quantiles=settings.quantile is not None,
        )
        tables, holders = [joined.data], [joined.truths]
        not_chosen, ids_of_truth = joined.rows_not_chosen, joined.matched_on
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

    pairs_of_truth = zip(holders, truths, strict=False)
    found = [Columns(table).truth(truth) for table, truth in pairs_of_truth if truth is not None]
    keys = [*ids, *filter(None, [settings.model_column])] if ids else []
    tables[-1], truth, outputs, task, form = _truth_and_outputs(tables[-1], found, keys, settings)
    if task and (has_learners or len(tables) > 1):
        raise InputError(
            f"Only columns of predictions can be audited for {task.kind}. Leave out {flag('model')}, "
            f"{flag('estimator')} and {flag('test')}."
        )
    if times is not None and len(times) != tables[0].rows:
        raise InputError(
            f"{flag('count')} cannot be used with rows that {flag('id')} joins. Repeat the rows instead."
        )
    if settings.model_column is not None:
        table, truth, outputs = side_by_side(tables[0], truth, outputs, settings.model_column, ids)
        tables = [table]
        _require_review(settings, outputs)
    used = {
        *(column.name for column in (found[0] if found else ())),
        *ids,
        *id_names.values(),
        *filter(None, [count_name]),
    }
    return Shaped(
        tables,
        truth,
        outputs,
        ids,
        repeating_ids(tables, ids_of_truth),  # forecasts of one truth from several horizons go together
        used,
        int(not_chosen),
        tuple(text for text in settings.where if Condition.of(text) not in acting),
        count_name,
        times,
        task,
        form,
    )


def _truth_and_outputs(
    table: Table, truths: Sequence[list[Column]], keys: Sequence[str], settings: Settings
) -> tuple[Table, Column, list[Outputs], Task | None, Any]:
    """Also the task, where it has several values a row, and what those share."""
    columns = Columns(table)
    if settings.item_score is not None:
        constant = [
            c
            for role in ("by", "cluster", "weight", "protected")
            for c in _named(table, getattr(settings, role))
        ]
        table, outputs = one_row_an_item(
            table, columns.outputs(settings.item_score, None), keys, constant, settings.model_column
        )
        return table, column_of(np.zeros(table.rows), "item"), outputs, ITEM_SCORES, settings.lower_is_better
    if settings.quantile is not None:
        *rest, levels = with_levels(table, one_value(truths[-1][0]), settings.quantile, keys)
        return *rest, QUANTILES, levels  # type: ignore[return-value]
    asked = TASKS[settings.task] if settings.task else None
    has_several_preds = len(truths[-1]) > 1 and any(
        len(own) > 1 for own in columns.label_columns(settings.pred, []).values()
    )
    marks = with_unknown_cells(truths[-1], settings.drop_truth) if len(truths[-1]) > 1 else truths[-1]
    if asked is MULTILABEL or (asked is None and are_label_sets(marks, has_several_preds)):
        refuse_positive(settings.positive)
        scored = columns.outputs(settings.score, None)
        given = settings.classes.split(",") if isinstance(settings.classes, str) else settings.classes
        classes = [] if given is None else [str(label).strip() for label in given]
        preds = columns.label_columns(settings.pred, scored)
        truth, outputs, labels = as_label_sets(
            marks, scored, preds, classes, table.empty_rows, settings.drop_truth
        )
        return table, truth, outputs, MULTILABEL, labels
    outputs = columns.outputs(settings.score, settings.pred)
    scores = [column.name for model in outputs for column in model.scores]
    truth = stack([from_one_hot(own, scores) if len(own) > 1 else one_value(own[0]) for own in truths])
    for model in outputs:
        if model.pred is not None:
            _refuse_other_value_labels(truth, model.pred)
    truth, outputs = _with_dropped_markers_as_gaps(truth, outputs, settings.drop_truth)
    return table, truth, outputs, None, None


def _with_dropped_markers_as_gaps(
    truth: Column, outputs: list[Outputs], dropped: Sequence[Any]
) -> tuple[Column, list[Outputs]]:
    """Returns the columns with gaps for each marker of `--drop-truth`: such an outcome is not known.

    Predictions are often padded with the truth's marker in the same rows, and become gaps there too.
    """
    if not dropped:
        return truth, outputs
    values = truth.parsed.values
    is_marked = marked_rows(values, np.any([rows_with(truth, label) for label in dropped], axis=0))
    if not is_marked.any():
        return truth, outputs

    def without_padding(model: Outputs) -> Outputs:
        if model.pred is None:
            return model
        scored = slice(len(truth) - len(model.pred), None)  # rows that only train come first
        is_padding = is_marked[scored] & (model.pred.parsed.values == values[scored])
        return replace(model, pred=with_gaps(model.pred, is_padding))

    return with_gaps(truth, is_marked), [without_padding(model) for model in outputs]


def _require_review(settings: Settings, models: Sequence[Outputs]) -> None:
    """Stops where the order of a long table's rows would choose the model that is judged or compared."""
    is_at_stake = settings.require or settings.history is not None or settings.reference is not None
    are_files = name_key(settings.model_column) == "file" and isinstance(settings.data, str | PathLike)
    if is_at_stake and len(models) > 1 and settings.review is None and not are_files:
        raise InputError(
            f"Column {quote(settings.model_column)} holds the models "
            f"{listing(sorted(model.name for model in models))}, and the order of its rows must not decide "
            f"which is judged. Name the one under review with {flag('review')}."
        )


def _refuse_other_value_labels(truth: Column, pred: Column) -> None:
    """Stata's `encode` numbers each column's words by themselves, so one word may have two numbers."""
    for number, label in pred.value_labels.items():
        if label in truth.value_labels.values() and truth.value_labels.get(number) != label:
            raise InputError(
                f"{quote(label)} is {number:g} in {quote(pred.name)} and another number in "
                f"{quote(truth.name)}. Give both the same value labels, or decode them."
            )


def _named(table: Table, option: Any) -> list[Column]:
    return [table.column(name) for name in names_in(option) if table.matches(name)]


def _refuse_other_tasks_options(settings: Settings) -> None:
    def given(*names: str) -> list[str]:
        return [flag(name) for name in names if getattr(settings, name) is not None]

    of_classes = ("score", "pred", "positive", "classes", "threshold", "score_type")
    for task, option, others in (
        (ITEM_SCORES, "item_score", ("truth", "truth_from", "quantile", "search", *of_classes)),
        (QUANTILES, "quantile", of_classes),
    ):
        asked = settings.task and TASKS[settings.task]
        if given(option) and (clashes := given(*others) + [flag("task")] * (asked not in (None, task))):
            raise InputError(
                f"{clashes[0]} does not apply to {task.kind}. Leave it out, or leave out {flag(option)}."
            )
        if asked is task and not given(option):
            raise InputError(f"For {task.kind}, name the columns with {flag(option)}.")
    if settings.lower_is_better and settings.item_score is None:
        raise InputError(
            f"{flag('lower_is_better')} is about {flag('item_score')}. Every other metric knows its "
            "direction."
        )


def _refuse_mixtures(settings: Settings, has_learners: bool) -> None:
    _refuse_other_tasks_options(settings)
    shapes = ("truth_from", "model_column", "count", "test")
    given = [name for name in shapes if getattr(settings, name) is not None]
    for pair in combinations(given, 2):
        if "test" in pair or pair == ("model_column", "count"):
            raise InputError(f"{flag(pair[0])} cannot be used with {flag(pair[1])}. Prepare one table first.")
    if has_learners and settings.model_column is not None:
        raise InputError(
            f"{flag('model_column')} is for a table of predictions. Leave out {flag('model')} and "
            f"{flag('estimator')}."
        )
    if settings.truth_from is not None and not any(names_in(settings.truth)):
        raise InputError(f"With {flag('truth_from')}, {flag('truth')} names a column of that table.")
