"""Rows whose truth has not arrived yet. They cannot be scored, but they show drift and who is flagged."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.exposure import without_unexposed
from reportgen.inputs.columns.kept_rows import KeptRows, weighted_rows
from reportgen.inputs.columns.outcomes import Outcomes, read_outcomes, read_with_pending, read_without_truth
from reportgen.inputs.columns.sampling import read_weights
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.dataset import Rows
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.names import quote
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.roles import Roles
from reportgen.inputs.rows import numbered_as_in_source, read_rows
from reportgen.inputs.run_models import run_models
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.tasks import task_of
from reportgen.tasks.base import Task


@dataclass(frozen=True, eq=False)
class Arrivals:
    """The outcomes to audit, and what became of the rows that await their truth."""

    outcomes: Outcomes
    everyone: Rows | None = None
    """The audited rows together with those that lack only a truth, if there are such."""
    is_unlabelled: bool = False
    """Whether too few truths have arrived for any row to be scored."""


def read_arrivals(
    roles: Roles, hints: Hints, learners: Sequence[Loaded], options: ColumnOptions, earlier: Result | None
) -> Arrivals:
    """Returns the outcomes of the rows, according to whether all, some or none have their truth."""
    weights, sample = None if roles.weight is None else read_weights(roles.weight), roles.tables[-1].reduction
    weightless = None if weights is None else weights == 0
    rows = weighted_rows(roles.truth, roles.outputs, weightless, roles.unscored, roles.times)
    if weights is not None and sample and sample.is_weighted and not roles.unscored:
        rows = replace(rows, shares=weights / weights.sum())
    if roles.exposure is not None:
        rows = without_unexposed(rows, roles.exposure)
    is_gap = roles.truth.gaps()
    # Where a model is trained, a row without a truth is of no use, and is only left out.
    is_training = roles.unscored > 0 or any(learner.role == "estimator" for learner in learners)
    if is_training or not is_gap.any():
        return Arrivals(read_outcomes(rows, hints))

    if earlier and _can_lend_its_task(earlier, hints) and _has_too_few_truths(roles):
        return Arrivals(_read_as_in(earlier, rows, hints), is_unlabelled=True)
    if is_gap.all():
        raise _no_truth(roles.truth.name, task_of(earlier) if earlier and not hints.task else hints.task)

    outcomes = read_outcomes(rows, hints)
    try:
        with_pending = read_with_pending(rows, replace(hints, task=outcomes.target.task))
        everyone = _rows_with_pending(with_pending, roles, learners, options)
    except InputError:
        if roles.references or earlier:
            raise
        # Rows without a truth may be no cases at all, and neither fairness nor drift asks about them.
        return Arrivals(outcomes)
    if with_pending.target.classes != outcomes.target.classes:
        # Some label is predicted only where there is no truth yet. Both sets of rows need the same codes.
        outcomes = read_outcomes(rows, replace(hints, known_classes=with_pending.target.own_classes))
    is_labelled = np.isin(with_pending.kept, outcomes.kept)
    return Arrivals(outcomes, None if is_labelled.all() else replace(everyone, is_labelled=is_labelled))


def _has_one_truth_a_row(task: Task) -> bool:
    """Returns whether the task's predictions can be read from its classes alone, or as plain numbers."""
    return task.has_classes or task.predicts_numbers


def _can_lend_its_task(earlier: Result, hints: Hints) -> bool:
    """Returns whether rows without a truth can be read with the earlier run's task and classes."""
    if task_of(earlier).has_exposure and hints.task is not task_of(earlier):
        return False
    return all(_has_one_truth_a_row(task) for task in (task_of(earlier), hints.task) if task)


def _has_too_few_truths(roles: Roles) -> bool:
    """Returns whether there are under ten truths, or all are the same."""
    known = roles.truth.take(np.flatnonzero(~roles.truth.gaps()))
    return known.cases < SMALLEST_GROUP or known.values.nunique() < 2


def _read_as_in(earlier: Result, rows: KeptRows, hints: Hints) -> Outcomes:
    """Returns the outcomes of rows without a truth, with the task and the classes of an earlier run."""
    classes = earlier.data.class_codes or [count.label for count in earlier.data.classes]
    positive = hints.positive
    if positive is None and earlier.data.positive is not None:
        positive = classes[1]
    task = hints.task if hints.task and hints.task.has_exposure else task_of(earlier)
    hints = replace(hints, task=task, positive=positive, needs_two_classes=False)
    return read_without_truth(rows, classes, hints)


def _no_truth(column: str, task: Task | None) -> InputError:
    """Returns the error for a table without any truth, and without an earlier run to read it by."""
    if task and not _has_one_truth_a_row(task):
        return InputError(
            f"No row has a truth. With {task.kind}, there is no audit before the labels arrive."
        )
    return InputError(
        f"No rows are left: column {quote(column)} is empty, so there is no truth. Check its "
        f"name. To monitor a model before its labels arrive, give {flag('reference')}, or a "
        f"{flag('history')} that holds a run."
    )


def _rows_with_pending(
    outcomes: Outcomes, roles: Roles, learners: Sequence[Loaded], options: ColumnOptions
) -> Rows:
    """Returns the rows with every model's predictions. Nothing is scored on them, so they need no folds."""
    parts = read_rows(replace(roles, search=[], fold=[]), outcomes).parts
    parts = run_models(parts, learners, roles, options, outcomes.target).parts
    return numbered_as_in_source(parts, roles)[0]
