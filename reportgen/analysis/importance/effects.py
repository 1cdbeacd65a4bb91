"""Accumulated local effects (Apley and Zhu 2020): how the prediction moves with one input.

Each row is moved only a small step from where it is, so the model is not asked about cases that never occur.
"""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.importance.grids import Grid, grid_of, numbers_of
from reportgen.analysis.importance.runner import NoAnswer, Runner
from reportgen.analysis.importance.workload import Sample
from reportgen.inputs.models.input_table import Change
from reportgen.result.importance import Effect, EffectCurve
from reportgen.stats.arrays import Floats, Ints
from reportgen.wording import _

_MOST_COPIES_TRIED = 3


def effect_of(
    features: Sequence[str], runners: Sequence[Runner], sample: Sample, classes: Sequence[str]
) -> Effect:
    """Returns the effect of an input in the first model and its rivals, or raises `NoAnswer`.

    Of near copies, it is that of the one which moves the first model most.
    """
    lead, *rivals = runners
    output = lead.output_of(lead.original.take(sample.rows))
    main_output = output[:, output.var(axis=0).argmax()]
    tried = []
    for feature in features[:_MOST_COPIES_TRIED]:
        if grid := grid_of(lead.table.column(lead.table.names.index(feature), sample.rows), main_output):
            tried.append((feature, grid, _accumulated(lead, feature, grid, sample)))
    if not tried:
        raise NoAnswer(_("it is no number or category with enough {cases} at two values"))
    feature, grid, values = max(tried, key=lambda one: float(np.ptp(one[2], axis=0).max()))
    shown = int(np.ptp(values, axis=0).argmax())

    curves = [EffectCurve(model=lead.model, values=values[:, shown].tolist())]
    for rival in rivals:
        # Ranking scores have no common scale.
        if feature in rival.table.names and rival.output == lead.output != "score":
            try:
                values_of_rival = _accumulated(rival, feature, grid, sample)
            except NoAnswer:
                continue
            curves.append(EffectCurve(model=rival.model, values=values_of_rival[:, shown].tolist()))
    return Effect(
        feature=feature,
        output=lead.output,
        label=classes[shown] if values.shape[1] > 1 else None,
        points=grid.points,
        categories=grid.categories,
        is_binned=grid.is_binned,
        counts=grid.counts,
        curves=curves,
    )


def _accumulated(runner: Runner, feature: str, grid: Grid, sample: Sample) -> Floats:
    """Returns the effect at each point as (points, outputs), with a mean of 0 over the rows."""
    place = runner.table.names.index(feature)
    if grid.is_binned and numbers_of(runner.table.column(place, sample.rows)) is None:
        raise NoAnswer(_("it is no number or category with enough {cases} at two values"))
    members, step = _steps(grid)
    rows = sample.rows[members]
    if grid.is_binned:
        points = np.array(grid.points)
        changes = [Change(rows, (place,), values=points[end]) for end in (step, step + 1)]
    else:
        # A value is copied from a row that has it, so each model gets it in the type that it expects.
        example = sample.rows[[int(np.argmax(grid.cell == point)) for point in range(grid.size)]]
        changes = [Change(rows, (place,), donors=example[end]) for end in (step, step + 1)]
    before, after = runner.outputs(changes)

    weight = np.ones(len(sample.rows)) if sample.weight is None else sample.weight
    rises = np.zeros((grid.size, before.shape[1]))
    np.add.at(rises, step + 1, (after - before) * weight[members, None])
    rises[1:] /= np.bincount(step, weight[members])[:, None]
    effect = rises.cumsum(axis=0)
    of_cell = (effect[:-1] + effect[1:]) / 2 if grid.is_binned else effect
    is_inside = grid.cell >= 0
    return np.asarray(effect - np.average(of_cell[grid.cell[is_inside]], 0, weight[is_inside]))


def _steps(grid: Grid) -> tuple[Ints, Ints]:
    """Returns the rows that are moved, and the step that each takes: number k is from point k to k + 1.

    A row in a bin crosses that bin. A row at a point takes the steps on both sides of it.
    """
    inside = np.flatnonzero(grid.cell >= 0)
    if grid.is_binned:
        return inside, grid.cell[inside]
    members, step = np.r_[inside, inside], np.r_[grid.cell[inside] - 1, grid.cell[inside]]
    exists = (step >= 0) & (step < grid.size - 1)
    return members[exists], step[exists]
