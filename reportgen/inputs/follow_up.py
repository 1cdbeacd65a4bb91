"""`--follow-up`: turns "was the event seen by the end of this time" into the outcome at the horizon."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.labels import read_labels, rows_with
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.dataset import Dataset, Rows, Target
from reportgen.inputs.names import listing, quote
from reportgen.inputs.roles import Roles
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import SMALLEST_GROUP
from reportgen.settings import Settings
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.censoring import FollowUp
from reportgen.tasks import BINARY

_HARDLY_BEGUN = 0.02
"""A horizon is refused if under ten events, and under this share of all, have come by then."""


def refuse_half_of_follow_up(settings: Settings) -> None:
    """Stops unless the options of follow-up come together, and without those that cannot allow for it."""
    if settings.follow_up is None:
        if settings.horizon is not None or settings.competing:
            raise InputError(
                f"{flag('competing' if settings.horizon is None else 'horizon')} needs {flag('follow_up')}, "
                "which names the column that says how long each row was followed."
            )
        return
    if settings.horizon is None:
        raise InputError(
            f"{flag('follow_up')} needs {flag('horizon')}: the time by which the score is the risk of the "
            "event, in the unit of that column."
        )
    if settings.estimator is not None:
        raise InputError(
            f"{flag('estimator')} cannot be used with {flag('follow_up')}: each refit would learn that a "
            "censored row had no event. Fit a survival model yourself, and give its risks by the horizon "
            f"with {flag('score')}, and with {flag('fold')} if they come from cross-validation."
        )
    of_other_tasks = (settings.item_score, settings.quantile, settings.exposure)
    if settings.task not in (None, BINARY.name) or any(option is not None for option in of_other_tasks):
        raise InputError(
            f"{flag('follow_up')} is for a binary task, in which the truth says whether the event was seen."
        )


def with_two_outcomes(roles: Roles, hints: Hints, competing: Sequence[Any]) -> tuple[Roles, Hints]:
    """Returns the roles with a truth of two labels, and the hints for reading it.

    A competing event borrows one of the two, and `at_horizon` later makes it a row without the event.
    """
    truth, hints = roles.truth, replace(hints, task=BINARY)
    is_competing = _has_any(truth, competing)
    others = np.flatnonzero(~is_competing & ~truth.gaps() & ~_has_any(truth, hints.drop_truth))
    if not len(others):
        return roles, hints
    labels = read_labels(truth.take(others), most=None).names
    if len(labels) > 2:
        raise InputError(
            f"With {flag('follow_up')}, the truth says whether the event was seen, but {quote(truth.name)} "
            f"holds {listing(labels)}. Name each outcome that rules the event out with {flag('competing')}; "
            f"if this is the time, give it to {flag('follow_up')}."
        )
    if hints.positive is not None and _has_any(truth, [hints.positive])[is_competing].any():
        raise InputError(
            f"{quote(hints.positive)} is given as both {flag('positive')} and {flag('competing')}."
        )
    if not is_competing.any():
        return roles, hints
    borrowed = others[0]
    if len(labels) == 1:  # no row is censored, so the competing events are the other class
        borrowed = is_competing.argmax()
        hints = hints if hints.positive is not None else replace(hints, positive=labels[0])
    source = np.where(is_competing, borrowed, np.arange(len(truth)))
    return replace(roles, truth=replace(truth, values=truth.gather(source).values)), hints


def _has_any(truth: Column, labels: Sequence[Any]) -> Bools:
    """Returns which rows have one of the labels."""
    return sum((rows_with(truth, label) for label in labels), np.zeros(len(truth), dtype=bool))


def at_horizon(dataset: Dataset, roles: Roles, kept: Ints, settings: Settings) -> Dataset:
    """Returns the dataset with the scored rows' outcomes at the horizon, and their weights for censoring.

    `roles` has the truth as it was given. `kept` holds the scored rows' positions in their table.
    """
    column, horizon = roles.follow_up, settings.horizon
    if column is None or horizon is None or dataset.is_unlabelled:
        return dataset
    is_competing = _has_any(roles.truth, settings.competing)[roles.unscored + kept]
    time = _read_times(column.take(kept))

    def follow_up_of(rows: Rows, time: Floats, is_competing: Bools, has_event: Bools) -> FollowUp:
        score = rows.predictions[dataset.reviewed].score
        return FollowUp(horizon, time, has_event, is_competing, rows.weight, rows.times, score)

    scored = dataset.test or dataset.rows
    has_event = (scored.truth == 1) & ~is_competing
    follow_up = follow_up_of(scored, time, is_competing, has_event)
    _refuse_stray_horizon(follow_up, column.name)
    scored, everyone = _followed(scored, follow_up), dataset.everyone
    if everyone and everyone.is_labelled is not None:
        # A row that awaits its truth is censored at once, whatever its follow-up says.
        place = np.where(everyone.is_labelled, everyone.is_labelled.cumsum(), 0)
        ends = np.r_[-1.0, time][place], np.r_[False, is_competing][place], np.r_[False, has_event][place]
        everyone = _followed(everyone, follow_up_of(everyone, *ends))
    if settings.competing and settings.pred is None and not dataset.fitted:  # no model answers with the name
        dataset = replace(dataset, target=_with_competing_named(dataset.target, settings.competing))
    if dataset.test:
        return replace(dataset, test=scored)
    return replace(dataset, rows=scored, everyone=everyone)


def _with_competing_named(target: Target, competing: Sequence[Any]) -> Target:
    """Returns the target with a name for the rows without the event, lest the dead be called alive."""
    negative, positive = target.classes
    return replace(target, classes=(" / ".join(dict.fromkeys([negative, *map(str, competing)])), positive))


def _read_times(column: Column) -> Floats:
    """Returns how long each row was followed, and stops at a gap, a date or a negative time."""
    column.require(column.gaps(), "follow-up")
    if column.values.dtype.kind in "mM" or column.parsed.is_bad.all():
        raise column.fault(
            0,
            "is not a number",
            f"{flag('follow_up')} takes the time from the prediction to the event or the last contact, as a "
            f"number in the unit of {flag('horizon')}, such as days.",
        )
    time = column.numbers()
    if (time < 0).any():
        raise column.fault(
            int(np.argmax(time < 0)),
            "is a negative time",
            "Follow-up runs from the prediction to the event or the last contact. Correct the row, or leave "
            f"it out with {flag('where', column.name + '>=0')}.",
        )
    return time


def _refuse_stray_horizon(follow_up: FollowUp, name: str) -> None:
    """Stops at a horizon beyond all follow-up, or before nearly all of the events."""
    horizon, longest = flag("horizon", f"{follow_up.horizon:g}"), follow_up.time.max()
    if follow_up.horizon > longest:
        raise InputError(
            f"{horizon} lies beyond all follow-up: the longest time in {quote(name)} is {longest:g}. Give "
            "the horizon in the unit of that column, and the risk by a time that some rows reach."
        )
    in_time, events = follow_up.count(follow_up.is_event), follow_up.count(follow_up.ends_in_event)
    if in_time < min(SMALLEST_GROUP, _HARDLY_BEGUN * events):
        raise InputError(
            f"Only {in_time} of the {events:,} events come by {horizon}, and the median of {quote(name)} is "
            f"{np.median(follow_up.time):g}. Give the horizon in the unit of that column: five years are "
            "1826 days, or 60 months."
        )


def _followed(rows: Rows, follow_up: FollowUp) -> Rows:
    """Returns the rows with their outcomes at the horizon. A censored row has no event and no weight."""
    truth = follow_up.is_event.astype(rows.truth.dtype)

    def at_the_horizon(model: Predictions) -> Predictions:
        runs = [replace(run, truth=truth, follow_up=follow_up) for run in model.each_run]
        return Predictions.of_runs(runs) if model.runs else runs[0]

    return replace(
        rows,
        truth=truth,
        predictions={name: at_the_horizon(model) for name, model in rows.predictions.items()},
        weight=follow_up.scoring_weight if follow_up.is_censored.any() else rows.weight,
        follow_up=follow_up,
    )
