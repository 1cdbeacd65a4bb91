"""Parses the columns that describe the kept rows: clusters, times, weights, slices, folds and ids."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.inputs.columns.dates import read_times
from reportgen.inputs.columns.exposure import as_rates
from reportgen.inputs.columns.folds import read_folds
from reportgen.inputs.columns.grades import read_grades
from reportgen.inputs.columns.labels import read_labels
from reportgen.inputs.columns.outcomes import Outcomes
from reportgen.inputs.columns.sampling import case_keys, kept_weights, read_clusters, read_groupings
from reportgen.inputs.columns.search import read_searched
from reportgen.inputs.columns.slices import binned, range_labels, read_slices
from reportgen.inputs.columns.watch import not_watched, with_watched
from reportgen.inputs.dataset import Labelled, Rows, Slicing, Target, take_rows
from reportgen.inputs.roles import Roles
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.wording import _

_RANGES_OF_TRUTH = 10


@dataclass(frozen=True, eq=False)
class ReadRows:
    """The rows, with what was learnt in reading them."""

    parts: list[Rows]
    """One for each table. The last is scored. `Rows.numbers` are still places in the shaped tables."""
    eligible_slices: dict[str, Slicing]
    """The slices of the scored rows together with those that lack only a prediction."""
    time_is_date: bool
    not_searched: dict[str, str]
    notes: list[str]


def read_rows(roles: Roles, outcomes: Outcomes) -> ReadRows:
    """Returns the kept rows of the data and of the test set, with the predictions that columns hold."""
    whole, time_is_date, time_notes = _rows_of_all_tables(roles, outcomes)
    training, scored = [], whole
    if roles.unscored:
        is_scored = outcomes.kept >= roles.unscored
        training, scored = [whole.take(np.flatnonzero(~is_scored))], whole.take(np.flatnonzero(is_scored))

    kept, eligible = _in_scored_table(outcomes.kept, roles), _in_scored_table(outcomes.eligible, roles)
    eligible_slices, slice_notes = _read_by(roles, eligible, _in_scored_table(outcomes.unlabelled, roles))
    by = eligible_slices
    if len(kept) < len(eligible):
        predicted = np.flatnonzero(np.isin(eligible, kept))
        by = {name: slicing.take(predicted) for name, slicing in by.items()}

    scored = _with_sampling(replace(scored, numbers=kept + 1, by=by), roles, kept)
    if roles.grade is not None:
        scored = replace(scored, grades=read_grades(roles.grade.take(kept), roles.truth.name))
    searched, not_searched = read_searched(roles.search, kept, [roles.truth.name])
    scored = replace(scored, searched=searched, predictions=outcomes.predictions)
    if roles.exposure is not None:  # the models' copies of the truth are still counts
        rates = {name: replace(model, truth=scored.truth) for name, model in scored.predictions.items()}
        scored = replace(scored, predictions=rates)
    scored = with_watched(scored, roles.watch, are_named=not roles.watches_all)
    notes = [*time_notes, *slice_notes, *scored.unwatched.values()]
    if roles.watches_all:
        scored = replace(scored, unwatched=scored.unwatched | _unwatched_for_their_roles(roles))
    return ReadRows([*training, scored], eligible_slices, time_is_date, not_searched, notes)


def _in_scored_table(positions: Ints, roles: Roles) -> Ints:
    """Returns those of the positions in all tables that lie in the scored one, counted from its start."""
    return positions[positions >= roles.unscored] - roles.unscored


def _rows_of_all_tables(roles: Roles, outcomes: Outcomes) -> tuple[Rows, bool, list[str]]:
    """Returns the kept rows of all tables, whether their times are dates, and notes for the reader.

    Clusters, groupings and times are read here, since the data and the test set must share their codes.
    """
    kept = outcomes.kept
    rows = Rows(outcomes.truth, kept + 1)
    if roles.exposure is not None:
        rows = as_rates(rows, roles.exposure, kept)
    if roles.cluster:
        rows = replace(rows, cluster=read_clusters([column.take(kept) for column in roles.cluster]))
    if roles.unscored:
        rows = replace(rows, groupings=read_groupings(roles.tables, kept, roles.names_not_to_group_by))
    if roles.time is None:
        return rows, False, []
    time, is_date, notes = read_times(roles.time.take(kept))
    return replace(rows, time=time), is_date, notes


def _read_by(roles: Roles, eligible: Ints, unlabelled: Ints) -> tuple[dict[str, Slicing], list[str]]:
    """Returns the slices of the eligible rows by each column, and notes for the reader."""
    cluster_names = {column.name for column in roles.cluster}
    slices, notes = {}, []
    for column in roles.by:
        left_out = unlabelled
        if column.name in roles.references:
            # A protected group must not vanish unseen for any reason, be it a weight of zero.
            left_out = np.delete(np.arange(len(column)), eligible)
        slices[column.name], remarks = read_slices(
            column.take(eligible), column.take(left_out), are_codes=column.name in cluster_names
        )
        notes += remarks
    return slices, notes


def _with_sampling(scored: Rows, roles: Roles, kept: Ints) -> Rows:
    """Returns the scored rows with their weights, folds and ids, and the columns that may group them."""
    weight = None if roles.weight is None else kept_weights(roles.weight, kept)
    weight = _total_weight(weight, scored.exposure)
    times = take_rows(roles.times, kept)
    groupings = read_groupings(
        roles.tables[-1:], kept, roles.names_not_to_group_by, roles.by, are_counted=bool(roles.count_name)
    )
    return replace(
        scored,
        weight=_total_weight(weight, times),
        times=times,
        fold=read_folds([column.take(kept) for column in roles.fold]) if roles.fold else None,
        case=case_keys([column.take(kept) for column in roles.ids]) if roles.ids else None,
        groupings=groupings | scored.groupings,
    )


def _total_weight(weight: Floats | None, times: Floats | None) -> Floats | None:
    """Returns each row's weight times the number of rows, or the exposure, that it stands for."""
    if weight is None or times is None:
        return times if weight is None else weight
    return weight * times


def _unwatched_for_their_roles(roles: Roles) -> dict[str, str]:
    """Returns a sentence on each column that `--watch all` passes over, in case an earlier run watched it."""
    passed_over = roles.names - {column.name for column in roles.watch}
    return {name: not_watched(name, _("it has another role")) for name in sorted(passed_over)}


def labelled_rows(roles: Roles, outcomes: Outcomes, slices: dict[str, Slicing]) -> Labelled | None:
    """Returns all rows with a truth if some lack a prediction, to show whether those differ from the rest."""
    if len(outcomes.kept) == len(outcomes.eligible):
        return None
    eligible = _in_scored_table(outcomes.eligible, roles)
    is_unpredicted = ~np.isin(eligible, _in_scored_table(outcomes.kept, roles))
    weight = None
    if roles.weight is not None:
        weight = roles.weight.numbers()[eligible]
        # Only a row without a prediction may lack its weight. It gets the mean of the scored rows.
        weight = np.nan_to_num(weight, nan=float(weight[~is_unpredicted].mean()))
    times = take_rows(roles.times, eligible)
    return Labelled(
        is_unpredicted=is_unpredicted,
        truth=_truth_as_slices(roles, eligible, is_unpredicted, outcomes.target),
        has_classes=bool(outcomes.target.classes),
        by=slices,
        weight=_total_weight(weight, times),
        times=times,
    )


def _truth_as_slices(roles: Roles, eligible: Ints, is_unpredicted: Bools, target: Target) -> Slicing:
    """Returns the rows by their class or by ranges of their number. Any other truth makes one slice."""
    truth = roles.truth.take(eligible + roles.unscored)
    if target.classes:
        labels = read_labels(truth, most=None)
        return Slicing(labels.codes.astype(np.intp), tuple(labels.names))
    if not target.task.predicts_numbers:
        return Slicing(np.zeros(len(truth), dtype=np.intp), ("",))
    # The truths of rows without a prediction were never checked, so some may not be numbers.
    numbers = truth.parsed.values
    numbers = np.where(np.isfinite(numbers), numbers, np.median(numbers[~is_unpredicted]))
    codes, edges = binned(numbers, truth.times, bins=_RANGES_OF_TRUTH)
    return Slicing(codes, tuple(range_labels(edges)))


def numbered_as_in_source(parts: list[Rows], roles: Roles) -> list[Rows]:
    """Returns the rows with the numbers that they had in the user's tables, before any reshaping."""
    return [
        rows if table.numbers is None else replace(rows, numbers=table.numbers[rows.numbers - 1])
        for rows, table in zip(parts, roles.tables, strict=True)
    ]
