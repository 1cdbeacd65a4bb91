"""Finds the truth and each model's predictions in a table, in the layout that the task has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.column import Column, column_of, stack
from reportgen.inputs.columns.given import Columns, Outputs, names_in
from reportgen.inputs.columns.labels import rows_with
from reportgen.inputs.columns.markers import marked_rows, with_gaps
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.names import quote
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.label_sets import (
    are_label_sets,
    as_label_sets,
    refuse_positive,
    with_unknown_cells,
)
from reportgen.inputs.shapes.levels import with_levels
from reportgen.inputs.shapes.marks import mark_columns
from reportgen.inputs.shapes.nested import one_value
from reportgen.inputs.shapes.one_hot import from_one_hot
from reportgen.inputs.shapes.samples import form_of, one_row_an_item
from reportgen.tasks import ITEM_SCORES, MULTILABEL, QUANTILES
from reportgen.tasks.base import Task


@dataclass(frozen=True, eq=False)
class Cases:
    """The scored table with one row for each case, and the columns to compare."""

    table: Table
    truth: Column
    """With a test set, it covers the training rows and then those of `table`."""
    outputs: list[Outputs]
    task: Task | None = None
    """Set for a task with several values a row, which the layout leaves no doubt of."""
    form: Any = None
    """What the rows of such a task share: the labels, the levels, or the kinds of marks."""


def find_cases(
    table: Table, truths: Sequence[list[Column]], ids: Sequence[str], options: ColumnOptions, hints: Hints
) -> Cases:
    """Returns the cases of the scored table. `truths` holds each table's one or more columns of truth."""
    # In a long table, each model's rows for a case are joined by themselves.
    keys = [*ids, options.model_column] if ids and options.model_column else list(ids)
    if options.item_score is not None or options.measure is not None:
        return _items(table, keys, options)
    if options.quantile is not None:
        table, truth, outputs, levels = with_levels(table, one_value(truths[-1][0]), options.quantile, keys)
        return Cases(table, truth, outputs, QUANTILES, levels)
    label_sets = _label_sets(table, truths[-1], options, hints)
    return label_sets or _one_value_a_row(table, truths, options, hints.drop_truth)


def _items(table: Table, keys: Sequence[str], options: ColumnOptions) -> Cases:
    """Returns one row for each item, with the mean of its samples. Item scores need no truth."""
    same_in_each_sample = [
        table.column(name)
        for option in (options.by, options.cluster, options.weight, options.protected)
        for name in names_in(option)
        if table.matches(name)
    ]
    systems, kinds = mark_columns(Columns(table), options)
    table, outputs = one_row_an_item(table, systems, kinds, keys, same_in_each_sample, options.model_column)
    no_truth = column_of(np.zeros(table.rows), "item")
    return Cases(table, no_truth, outputs, ITEM_SCORES, [form_of(kind) for kind in kinds])


def _label_sets(table: Table, truth: list[Column], options: ColumnOptions, hints: Hints) -> Cases | None:
    """Returns the cases if a row may have several labels, and otherwise None."""
    columns, has_several_preds = Columns(table), False
    if len(truth) > 1:
        has_several_preds = any(
            len(of_model) > 1 for of_model in columns.label_columns(options.pred, []).values()
        )
        truth = with_unknown_cells(truth, hints.drop_truth)
    is_multilabel = hints.task is MULTILABEL if hints.task else are_label_sets(truth, has_several_preds)
    if not is_multilabel:
        return None
    refuse_positive(hints.positive)
    scores = columns.outputs(options.score, None)
    preds = columns.label_columns(options.pred, scores)
    true_sets, outputs, labels = as_label_sets(
        truth, scores, preds, _listed_labels(hints.classes), table.empty_rows, hints.drop_truth
    )
    return Cases(table, true_sets, outputs, MULTILABEL, labels)


def _listed_labels(classes: Any) -> list[str]:
    """Returns the labels of `--classes`, as they were written."""
    if classes is None:
        return []
    labels = classes.split(",") if isinstance(classes, str) else classes
    return [str(label).strip() for label in labels]


def _one_value_a_row(
    table: Table, truths: Sequence[list[Column]], options: ColumnOptions, drop_truth: Sequence[Any]
) -> Cases:
    """Returns the cases of a classification or a regression. Several columns of truth are one-hot."""
    outputs = Columns(table).outputs(options.score, options.pred)
    score_names = [column.name for model in outputs for column in model.scores]
    truth = stack(
        [
            from_one_hot(columns, score_names) if len(columns) > 1 else one_value(columns[0])
            for columns in truths
        ]
    )
    for model in outputs:
        if model.pred is not None:
            _refuse_other_value_labels(truth, model.pred)
    truth, outputs = _with_dropped_markers_as_gaps(truth, outputs, drop_truth)
    return Cases(table, truth, outputs)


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


def _refuse_other_value_labels(truth: Column, pred: Column) -> None:
    """Stops if one word has two numbers, as Stata's `encode` gives when it numbers each column by itself."""
    for number, label in pred.value_labels.items():
        if label in truth.value_labels.values() and truth.value_labels.get(number) != label:
            raise InputError(
                f"{quote(label)} is {number:g} in {quote(pred.name)} and another number in "
                f"{quote(truth.name)}. Give both the same value labels, or decode them."
            )
