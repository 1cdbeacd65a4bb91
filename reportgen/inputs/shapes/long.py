"""`--model-column`: a long table, with one row for each model and case."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.sampling import joint_codes
from reportgen.inputs.limits import check_models
from reportgen.inputs.names import quote
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.cases import case_codes, check_one_truth
from reportgen.stats.arrays import Ints


def side_by_side(
    table: Table, truth: Column, outputs: Sequence[Outputs], model_column: str, ids: Sequence[str]
) -> tuple[Table, Column, list[Outputs]]:
    """Returns the table and the truth with one row for each case, and each model's columns beside them.

    A model has gaps for the cases that it lacks. Without `ids`, the models' rows are paired in order.
    """
    if len(outputs) != 1:
        raise InputError(
            f"With {flag('model_column')}, give one {flag('score')}, one {flag('pred')}, or one of each: "
            "all models share them."
        )
    shared, column = outputs[0], table.column(model_column)
    model, names = _models_of_rows(table, column, shared)
    if ids:
        (case,) = case_codes([table], ids)
    elif np.ptp(np.bincount(model[model >= 0])):
        raise InputError(
            f"The models in {quote(column.name)} have different numbers of rows, so they cannot be paired "
            f"by position. Name the column that identifies a case with {flag('id')}."
        )
    else:
        case = np.zeros(table.rows, dtype=np.intp)
    # A model's second row for a case is paired with the other models' second rows.
    repeat = pd.DataFrame({"model": model, "case": case}).groupby(["model", "case"]).cumcount()
    new_row = joint_codes(case, np.asarray(repeat, dtype=np.intp))
    first = np.unique(new_row, return_index=True)[1]
    check_one_truth(truth, first[new_row])

    models = []
    for code, name in enumerate(names):
        rows = np.full(len(first), -1)
        rows[new_row[model == code]] = np.flatnonzero(model == code)
        pred = None if shared.pred is None else shared.pred.gather(rows)
        scores = tuple(score.gather(rows) for score in shared.scores)
        models.append(replace(shared, name=name, scores=scores, pred=pred))
    return table.chosen(first), truth.gather(first), models


def _models_of_rows(table: Table, column: Column, shared: Outputs) -> tuple[Ints, list[str]]:
    """Returns each row's model and the models' names, in the order in which they appear.

    A row that `--truth-from` added for a truth without any prediction gets -1.
    """
    is_predicted = np.ones(table.rows, dtype=bool)
    if table.numbers is not None:
        is_predicted = ~column.gaps() | ~shared.columns[0].gaps()
    column.require(column.gaps() & is_predicted, "model")
    labels = read_labels(column.take(np.flatnonzero(is_predicted)), most=None)
    model = np.full(table.rows, -1)
    model[is_predicted], in_order = pd.factorize(labels.codes)
    check_models(len(in_order))
    return model, [labels.names[code] for code in in_order]
