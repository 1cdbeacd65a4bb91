"""Checks that a prediction only rises, or only falls, with an input, by moving each row a step each way."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.importance.grids import MOST_BINS, grid_of_numbers, numbers_of
from reportgen.analysis.importance.runner import NoAnswer, Runner
from reportgen.analysis.importance.workload import MOST_ROWS, Sample
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.progress import with_progress
from reportgen.analysis.shared.unseen import Unseen
from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import take_rows
from reportgen.inputs.models.cells import decimals_as_numbers
from reportgen.inputs.models.input_table import Change, InputTable
from reportgen.inputs.names import name_key, quote, suggestion
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.importance import Direction, DirectionCheck, Stretch
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.intervals.wilson import proportions
from reportgen.wording import _

_ROUNDING = 1e-6
"""A move of less than this share of the prediction and its spread is noise in single precision."""
_CROWDED = 1 / 3
"""A bin is named if its steps go wrong at least this often, as a share of those of the worst bin."""
_MOST_STRETCHES = 3
_PARTS, _SMALLEST_PART, _LARGEST_PART = 20, 100, 10_000
"""The rows are moved in parts, which bounds the memory and lets a time budget stop the work."""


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


def direction_checks(
    context: Context, runner: Runner, declared: Mapping[str, Direction]
) -> Iterator[DirectionCheck]:
    """Yields the check of each declared input. For a group of training runs it is that of the worst run.

    A rival has none for an input that it does not read.
    """
    if not declared:
        return
    runs = _runs_of(context, runner)
    # Only a table of counts can stand for more rows than this, and its figures are then of a sample.
    sample = Sample.of(context, max(len(context.rows), MOST_ROWS))
    for feature, direction in declared.items():
        if runner.model != context.reviewed and feature not in runner.table.names:
            continue
        check = DirectionCheck(model=runner.model, feature=feature, direction=direction, output=runner.output)
        of_runs = (_checked(context, one, check, sample).model_copy(update={"run": run}) for run, one in runs)
        yield max(of_runs, key=lambda one: (one.is_reversed, bool(one.reason), one.share_at_most))


def _runs_of(context: Context, runner: Runner) -> list[tuple[str | None, Runner | None]]:
    """Returns each training run's name, with its runner if it has one. A single model has no such name."""
    runs: list[tuple[str | None, Runner | None]] = []
    for run, learner in context.dataset.fitted_runs.get(runner.model, {}).items():
        if learner and (table := InputTable.of(learner, context.rows.features)):
            split = replace(context.split, fitted={runner.model: learner})
            unseen = Unseen(runner.model, split, context.target, context.plan.seed)
            runs.append((run, Runner(unseen, table, runner.clock)))
        else:
            runs.append((run, None))
    return runs or [(None, runner)]


def _checked(
    context: Context, runner: Runner | None, check: DirectionCheck, sample: Sample
) -> DirectionCheck:
    """Returns the check with its outcome, or else with the reason that there is none."""
    try:
        if runner is None:
            raise NoAnswer(_("the model cannot be run with an input changed"))
        if check.feature not in runner.table.names:
            raise NoAnswer(_("the model has no input of that name"))
        return _with_outcome(context, runner, check, sample)
    except NoAnswer as refusal:
        return check.model_copy(update={"reason": str(refusal)})


def _with_outcome(context: Context, runner: Runner, check: DirectionCheck, sample: Sample) -> DirectionCheck:
    """Returns for what share of the rows, where and by how much the prediction goes the wrong way.

    Every row is moved, however many there are, since a pass says that none goes the wrong way.
    """
    place = runner.table.names.index(check.feature)
    column = runner.table.column(place, np.arange(len(context.rows)))
    if (order := _order_of(column)) is None:
        order = np.full(len(column), np.nan)
    has_value = np.isfinite(order)
    known = np.flatnonzero(has_value[sample.rows])
    if len(known) < SMALLEST_GROUP or not np.ptp(order[has_value]):
        raise NoAnswer(_("too few {cases} differ in it"))

    moved = np.flatnonzero(has_value)
    donors = moved[_neighbours(order[moved], take_rows(context.rows.times, moved))]
    outputs = _outputs(runner, place, moved, donors, quiet=context.settings.quiet)
    falls = np.diff(outputs) * (-1 if check.direction == "up" else 1)  # on the steps below and above
    steps_wrong = falls > _ROUNDING * (np.abs(outputs[:, [1]]) + outputs[:, 1].std())
    counted = np.searchsorted(moved, sample.rows[known])
    is_wrong = steps_wrong[counted].any(axis=1)

    found: dict[str, object] = {"rows": len(known), "is_reversed": bool(steps_wrong.any())}
    if steps_wrong.any() and is_wrong.sum() < SMALLEST_GROUP:
        return check.model_copy(update=found)
    # A row with a gap in the input was not moved, and is counted in a cell of its own.
    is_hit, cell = np.zeros(len(sample.rows), dtype=bool), np.ones(len(sample.rows), dtype=np.intp)
    is_hit[known], cell[known] = is_wrong, 0
    found["share"] = proportions(sample.bootstrap, is_hit, cell, 2)[0]
    if is_wrong.any():
        weight = None if sample.weight is None else sample.weight[known][is_wrong]
        found["size"] = float(np.average(falls[counted[is_wrong]].max(axis=1), weights=weight))
    if is_wrong.any() and numbers_of(column) is not None:
        values = order[moved[counted]]
        middles = (values[:, None] + order[donors[counted]]) / 2
        found["where"] = _stretches(middles, steps_wrong[counted], values)
    return check.model_copy(update=found)


def _outputs(runner: Runner, place: int, rows: Ints, donors: Ints, *, quiet: bool) -> Floats:
    """Returns each row's output a step lower, as it is, and a step higher, as (rows, 3)."""

    def of_part(start: int) -> Floats:
        own, (lower, higher) = rows[start : start + size], donors[start : start + size].T
        changes = [Change(own, (place,), lower), Change(own), Change(own, (place,), higher)]
        return np.hstack(runner.outputs(changes))

    size = min(max(len(rows) // _PARTS, _SMALLEST_PART), _LARGEST_PART)
    starts = range(0, len(rows), size)
    parts = with_progress(map(of_part, starts), len(starts), quiet=quiet, work="Stepping", unit="parts")
    with closing(parts):
        return np.vstack(list(parts))


def _neighbours(values: Floats, times: Array | None) -> Ints:
    """Returns for each row one whose value is a step lower, and one whose value is a step higher.

    The steps lie at evenly spaced ranks from the least value to the greatest, so all values are real ones.
    """
    distinct, examples, inverse = np.unique(values, return_index=True, return_inverse=True)
    if len(distinct) > MOST_BINS + 1:
        rows_up_to = np.bincount(inverse, times).cumsum()
        ranks = np.linspace(0, rows_up_to[-1] - 1, MOST_BINS + 1).round()
        kept = np.unique(np.searchsorted(rows_up_to, ranks, "right"))
        distinct, examples = distinct[kept], examples[kept]
    below = (np.searchsorted(distinct, values, "left") - 1).clip(min=0)
    above = np.searchsorted(distinct, values, "right").clip(max=len(distinct) - 1)
    return np.asarray(examples[np.c_[below, above]])


def _stretches(middles: Floats, is_wrong: Bools, values: Floats) -> list[Stretch]:
    """Returns the few ranges that hold most of the reversals, or none if those are scattered.

    `middles` are those of each row's two steps, and `is_wrong` marks the steps that go the wrong way.
    """
    points = grid_of_numbers(values).points
    if len(points) < 2:
        return []
    cell, bins = np.searchsorted(points[1:-1], middles), len(points) - 1
    wrong, steps = np.bincount(cell[is_wrong], minlength=bins), np.bincount(cell.ravel(), minlength=bins)
    used = np.flatnonzero(steps)  # a narrow bin may hold the middle of no step, and must not split a range
    shares = np.interp(np.arange(bins), used, wrong[used] / steps[used])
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
