"""Checks that a prediction only rises, or only falls, with an input, by moving each row a step each way."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.importance.grids import MOST_BINS, grid_of_numbers, numbers_of
from reportgen.analysis.importance.runner import NoAnswer, Runner
from reportgen.analysis.importance.workload import Sample
from reportgen.analysis.shared.context import Context
from reportgen.errors import InputError, flag
from reportgen.inputs.models.cells import decimals_as_numbers
from reportgen.inputs.models.input_table import Change
from reportgen.inputs.names import name_key, quote, suggestion
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.importance import Direction, DirectionCheck, Stretch
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.intervals.wilson import proportions
from reportgen.wording import _

_ROUNDING = 1e-6
"""A move of less than this share of the prediction and its spread is noise in single precision."""
_CROWDED = 1 / 3
"""A bin is named if its steps go wrong at least this often, as a share of those of the worst bin."""
_MOST_STRETCHES = 3


def declared_directions(context: Context, runners: Sequence[Runner]) -> dict[str, Direction]:
    """Returns each column of --monotone under the models' own name for it, or stops if it cannot be used."""
    option, task = flag("monotone"), context.task
    declared: Mapping[str, Direction] = context.settings.monotone
    if declared and not runners:
        raise InputError(
            f"{option} needs a model that can be run on a table with one column changed. Give one with "
            f"{flag('model')} or {flag('estimator')}, or leave the option out."
        )
    if declared and not (task.predicts_numbers or task.has_positive_class):
        raise InputError(
            f"{option} needs one prediction a row, and three or more classes have no one direction. Leave it "
            "out, or audit one class against the rest."
        )
    readers = {name: runner for runner in reversed(runners) for name in runner.table.names}
    found = {}
    for given, direction in declared.items():
        spellings = (name_key(given), name_key(f"column {given}"))
        name = given if given in readers else next((n for n in readers if name_key(n) in spellings), None)
        if name is None:
            hint = suggestion(given, readers, "inputs")
            raise InputError(f"{option} names {quote(given)}, which no model reads. {hint}")
        table = readers[name].table
        if _order_of(table.column(table.names.index(name), np.arange(len(table.cells)))) is None:
            raise InputError(
                f"{option} names {quote(name)}, whose values have no order. It takes numbers, dates and "
                "ordered categories."
            )
        found[name] = direction
    return found


def _order_of(column: "pd.Series[Any]") -> Floats | None:
    """Returns numbers that rise with the column's values, with NaN for gaps; None if they have no order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        if column.dtype.ordered:
            return np.where(column.isna(), np.nan, column.cat.codes)
        column = column.astype(object)
    column = decimals_as_numbers(column.infer_objects())
    if column.dtype.kind in "bmM":
        column = column.rank(method="dense")
    return numbers_of(column)


def direction_check(runner: Runner, feature: str, direction: Direction, sample: Sample) -> DirectionCheck:
    """Returns for what share of the rows, where and by how much the prediction goes the wrong way."""
    check = DirectionCheck(model=runner.model, feature=feature, direction=direction, output=runner.output)
    place = runner.table.names.index(feature)
    column = runner.table.column(place, sample.rows)
    values = _order_of(column)
    known = np.flatnonzero(np.isfinite(values)) if values is not None else np.empty(0, np.intp)
    if values is None or len(known) < SMALLEST_GROUP or not np.ptp(values[known]):
        return check.model_copy(update={"reason": _("too few {cases} differ in it")})

    rows, (lower, higher) = sample.rows[known], _neighbours(values[known])
    changes = [Change(rows, (place,), rows[lower]), Change(rows), Change(rows, (place,), rows[higher])]
    try:
        outputs = np.hstack(runner.outputs(changes, is_timed=False))
    except NoAnswer as refusal:
        return check.model_copy(update={"reason": str(refusal)})
    falls = np.diff(outputs) * (-1 if direction == "up" else 1)  # on the step below, and on the step above
    noise = _ROUNDING * (np.abs(outputs[:, 1]) + outputs[:, 1].std())
    is_wrong = falls.max(axis=1) > noise

    found: dict[str, object] = {"rows": len(rows), "is_reversed": bool(is_wrong.any())}
    if 0 < is_wrong.sum() < SMALLEST_GROUP:
        return check.model_copy(update=found)
    # A row with a gap in the input was not moved, and is counted in a cell of its own.
    is_hit, cell = np.zeros(len(values), dtype=bool), np.ones(len(values), dtype=np.intp)
    is_hit[known], cell[known] = is_wrong, 0
    found["share"] = proportions(sample.bootstrap, is_hit, cell, 2)[0]
    if is_wrong.any():
        weight = None if sample.weight is None else sample.weight[known][is_wrong]
        found["size"] = float(np.average(falls.max(axis=1)[is_wrong], weights=weight))
    if is_wrong.any() and numbers_of(column) is not None:
        middles = (values[known, None] + values[known][np.c_[lower, higher]]) / 2
        found["where"] = _stretches(middles, falls > noise[:, None], values[known])
    return check.model_copy(update=found)


def _neighbours(values: Floats) -> tuple[Ints, Ints]:
    """Returns for each row one whose value is a step lower, and one whose value is a step higher.

    The steps lie at evenly spaced ranks from the least value to the greatest, so all values are real ones.
    """
    distinct, examples = np.unique(values, return_index=True)
    if len(distinct) > MOST_BINS + 1:
        at_ranks = np.argsort(values)[np.linspace(0, len(values) - 1, MOST_BINS + 1).round().astype(np.intp)]
        distinct, first = np.unique(values[at_ranks], return_index=True)
        examples = at_ranks[first]
    below = (np.searchsorted(distinct, values, "left") - 1).clip(min=0)
    above = np.searchsorted(distinct, values, "right").clip(max=len(distinct) - 1)
    return examples[below], examples[above]


def _stretches(middles: Floats, is_wrong: Bools, values: Floats) -> list[Stretch]:
    """Returns the few ranges that hold most of the reversals, or none if those are scattered.

    `middles` are those of each row's two steps, and `is_wrong` marks the steps that go the wrong way.
    """
    points = grid_of_numbers(values).points
    if len(points) < 2:
        return []
    cell, bins = np.searchsorted(points[1:-1], middles), len(points) - 1
    wrong, steps = np.bincount(cell[is_wrong], minlength=bins), np.bincount(cell.ravel(), minlength=bins)
    shares = wrong / np.maximum(steps, 1)
    is_crowded = np.r_[False, shares >= _CROWDED * shares.max(), False]
    rows_in = {
        (start, stop): int((is_wrong & (cell >= start) & (cell < stop)).any(axis=1).sum())
        for start, stop in np.flatnonzero(np.diff(is_crowded)).reshape(-1, 2).tolist()
    }
    large_enough = [run for run, count in rows_in.items() if count >= SMALLEST_GROUP]
    fullest = sorted(large_enough, key=lambda run: -rows_in[run])[:_MOST_STRETCHES]
    if 2 * sum(rows_in[run] for run in fullest) <= is_wrong.any(axis=1).sum():
        return []
    # The outer bins also hold whatever lies beyond them.
    ends: list[float | None] = [
        None if values.min() < points[0] else points[0],
        *points[1:-1],
        None if values.max() > points[-1] else points[-1],
    ]
    return [Stretch(low=ends[start], high=ends[stop]) for start, stop in sorted(fullest)]
