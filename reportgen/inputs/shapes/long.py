"""`--model-column`: a long table, with one row for each model and case."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, gathered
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
    """One row a case. A model has gaps for the cases that it lacks."""
    if len(outputs) != 1:
        raise InputError(
            f"With {flag('model_column')}, give one {flag('score')}, one {flag('pred')}, or one of each: "
            "all models share them."
        )
    (shared,), column = outputs, table.column(model_column)
    is_predicted = (
        np.ones(table.rows, dtype=bool)
        if table.numbers is None
        else ~column.gaps() | ~shared.columns[0].gaps()
    )
    column.require(column.gaps() & is_predicted, "model")
    labels, model = read_labels(column.take(np.flatnonzero(is_predicted)), most=None), np.full(table.rows, -1)
    model[is_predicted], in_order = pd.factorize(labels.codes)
    names = [labels.names[code] for code in in_order]
    check_models(len(names))
    if ids:
        (case,) = case_codes([table], ids)
    elif np.ptp(np.bincount(model[is_predicted])):
        raise InputError(
            f"The models in {quote(column.name)} have different numbers of rows, so they cannot be paired "
            f"by position. Name the column that identifies a case with {flag('id')}."
        )
    else:
        case = np.zeros(table.rows, dtype=np.intp)
    repeat = pd.DataFrame({"model": model, "case": case}).groupby(["model", "case"]).cumcount()
    place = joint_codes(case, np.asarray(repeat, dtype=np.intp))
    first = np.unique(place, return_index=True)[1]
    check_one_truth(truth, first[place])

    models = []
    for code, name in enumerate(names):
        rows = np.full(len(first), -1)
        rows[place[model == code]] = np.flatnonzero(model == code)
        pred = None if shared.pred is None else _at(shared.pred, rows)
        models.append(
            replace(shared, name=name, scores=tuple(_at(s, rows) for s in shared.scores), pred=pred)
        )
    return table.chosen(first), _at(truth, first), models


def _at(column: Column, rows: Ints) -> Column:
    return replace(
        column, values=gathered(column.values, rows), place=lambda row: column.place(int(rows[row]))
    )
