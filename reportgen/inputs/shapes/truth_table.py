"""`--truth-from`: a second table joined to the predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.codes import MOST_UNBINNED, numbers_the_rows
from reportgen.inputs.columns.dates import is_dates, read_times
from reportgen.inputs.names import listing, loose_key, name_key, quote
from reportgen.inputs.readers.table import Dropped, Table
from reportgen.inputs.shapes.cases import case_codes, check_one_truth
from reportgen.inputs.table_names import for_readers
from reportgen.stats.arrays import Bools, Ints
from reportgen.wording import _, listed, quoted


@dataclass(frozen=True, eq=False)
class Joined:
    data: Table
    """The predictions, with the other table's further columns."""
    truths: Table
    """The other table, row for row."""
    rows_not_chosen: int
    matched_on: list[str]
    """The columns of the id that both tables have."""


def with_truth_table(
    data: Table,
    truths: Table,
    truth: Sequence[str],
    ids: Mapping[str, str],
    chosen: tuple[Bools, Bools],
    *,
    keeps_unmatched: bool,
    are_quantiles: bool,
) -> Joined:
    """Returns the two tables matched by `ids`, which gives each column's name in `data` and in `truths`.

    `chosen` marks the rows of each that meet --where. With `keeps_unmatched`, truths that the data lacks
    become rows without a prediction.
    """
    truths = _with_names_of_data(truths, ids)
    shared = _shared_ids(data, truths, list(ids), chosen[0])
    notes = []
    if len(shared) < len(ids):
        notes.append(_("The truths were matched on {columns} alone.", columns=listed(map(quoted, shared))))
    data_rows, truth_rows = _by_id(data, truths, truth, shared, chosen) if ids else _by_position(data, truths)
    # A row of -1, which one table lacks, takes the True at the end: only the other table decides.
    is_chosen = np.append(chosen[0], True)[data_rows] & np.append(chosen[1], True)[truth_rows]
    data_rows, truth_rows = data_rows[is_chosen], truth_rows[is_chosen]
    not_chosen = int(np.count_nonzero(~is_chosen))
    if not (data_rows >= 0).any():
        raise InputError(f"No row with a prediction is left after {flag('where')}. Check its conditions.")
    if are_quantiles or len(shared) < len(ids):
        is_history = _outside_forecast_period(data, truths, shared, data_rows, truth_rows)
        data_rows, truth_rows = data_rows[~is_history], truth_rows[~is_history]
        if is_history.any():
            notes.append(
                _(
                    "Truths dated before the first forecast or after the last were left out ({count:,}).",
                    count=int(is_history.sum()),
                )
            )
    unmatched = data_rows < 0
    if unmatched.any() and not keeps_unmatched:
        part = Dropped(
            "no prediction", _("not in {table}", table=for_readers(data.name)), int(unmatched.sum())
        )
        data = replace(data, dropped=(*data.dropped, part))
        data_rows, truth_rows = data_rows[~unmatched], truth_rows[~unmatched]
    beside = truths.take(truth_rows)
    joined = _with_columns_of(
        beside,
        data.chosen(data_rows),
        truth,
        shared,
        is_added=data_rows < 0,
        has_unmatched=bool(unmatched.any()),
    )
    joined = replace(
        joined,
        name=f"{data.name} and {truths.name}",
        notes=(*joined.notes, *truths.notes, *notes),
        dropped=joined.dropped + truths.dropped,
    )
    return Joined(joined, beside, not_chosen, shared)


def _with_columns_of(
    truths: Table,
    data: Table,
    truth: Sequence[str],
    ids: Sequence[str],
    *,
    is_added: Bools,
    has_unmatched: bool,
) -> Table:
    """Returns `data` with the further columns of `truths`, which has the same rows.

    The rows that `is_added` marks are only in `truths`, and get their id from there.
    """
    id_keys, truth_keys = set(map(name_key, ids)), set(map(name_key, truth))
    for position, values in truths.cells.items():
        name = truths.header[position]
        if name_key(name) in id_keys:
            if has_unmatched:
                place = data.position(name)
                both = data.column_at(place).text.where(~is_added, truths.column_at(position).text)
                data = replace(data, cells=data.cells | {place: both})
        elif name.strip() and not data.matches(name) and name_key(name) not in truth_keys:
            labels = {len(data.header): truths.value_labels.get(position, {})}
            data = replace(data.with_column(name, values), value_labels={**data.value_labels, **labels})
    return data


def _with_names_of_data(truths: Table, ids: Mapping[str, str]) -> Table:
    """Returns the truths with each column of the id also under the name that it has in the data."""
    for in_data, in_truths in ids.items():
        if name_key(in_data) == name_key(in_truths):
            continue
        values = truths.column(in_truths).values
        if truths.matches(in_data):
            truths = replace(truths, cells=truths.cells | {truths.position(in_data): values})
        else:
            truths = truths.with_column(in_data, values)
    return truths


def _shared_ids(data: Table, truths: Table, ids: list[str], is_chosen: Bools) -> list[str]:
    """Returns the columns of the id that the truths have too. They may lack one, such as the horizon."""
    shared = [name for name in ids if truths.matches(name)]
    lacking = [name for name in ids if name not in shared]
    if not lacking:
        return shared
    dates = [name for name in ids if is_dates(data.column(name).take(np.flatnonzero(is_chosen)))]
    # Without any of its dates, a forecast would be set against the truth of some other day.
    if not shared or (dates and set(dates).isdisjoint(shared)):
        name = (dates or lacking)[-1]
        raise InputError(
            f"{truths.name} has no column {quote(name)}; its columns are {listing(truths.header)}. If it "
            f"has another name there, write {name}=NAME in {flag('id')}."
        )
    return shared


def _outside_forecast_period(
    data: Table, truths: Table, ids: Sequence[str], data_rows: Ints, truth_rows: Ints
) -> Bools:
    """Returns which pairs of rows are a truth from before the first forecast's date or after the last's.

    A truth without a forecast between those dates is not marked: a model may have skipped a hard week.
    """
    is_outside, unmatched = np.zeros(len(data_rows), dtype=bool), data_rows < 0
    if not unmatched.any():
        return is_outside
    forecasts, history = data.take(data_rows[~unmatched]), truths.take(truth_rows[unmatched])
    for name in ids:
        if is_dates(forecasts.column(name)) and is_dates(history.column(name)):
            period, times = read_times(forecasts.column(name))[0], read_times(history.column(name))[0]
            is_outside[unmatched] |= (times < period.min()) | (times > period.max())
    return is_outside


def _by_position(data: Table, truths: Table) -> tuple[Ints, Ints]:
    """Returns the rows paired in order, unless a column of both shows that they are other cases."""
    for place in data.cells:
        name = data.header[place]
        is_shared = len(data.matches(name)) == len(truths.matches(name)) == 1
        if is_shared and truths.position(name) in truths.cells and _shows_other_cases(data, truths, name):
            raise InputError(
                f"Both tables have {quote(name)}, and it differs row by row. Match them with "
                f"{flag('id', name)}."
            )
    return np.arange(data.rows), np.arange(data.rows)


def _shows_other_cases(data: Table, truths: Table, name: str) -> bool:
    """Returns whether the column holds ids that differ, and not a truth and a prediction under one name."""
    columns = [table.column(name) for table in (data, truths)]
    if any(column.gaps().any() or (column.parsed.values % 1 > 0).any() for column in columns):
        return False
    data_cases, truth_cases = case_codes([data, truths], [name])
    if (data_cases == truth_cases).all():
        return False
    is_varied = len(np.unique(data_cases)) > min(MOST_UNBINNED, len(data_cases) - 1)
    if is_varied and (np.sort(data_cases) == np.sort(truth_cases)).all():
        return True  # the same values in another order
    return all(
        column.text.is_unique and (not column.is_numeric or numbers_the_rows(column)) for column in columns
    )


def _by_id(
    data: Table, truths: Table, truth: Sequence[str], ids: Sequence[str], chosen: tuple[Bools, Bools]
) -> tuple[Ints, Ints]:
    """Returns the matching rows of the two tables, with -1 where one of them lacks the other's id."""
    data_cases, truth_cases = case_codes([data, truths], ids, may_lack=[~is_chosen for is_chosen in chosen])
    candidates = np.flatnonzero(chosen[1])
    row_of = np.full(max(data_cases.max(), truth_cases.max()) + 1, -1)
    row_of[truth_cases] = np.arange(truths.rows)
    # The last assignment wins, so each case gets its first chosen row among the truths, if it has one.
    row_of[truth_cases[candidates[::-1]]] = candidates[::-1]
    # Two truths of one id are harmless if no prediction is set against them.
    used = candidates[np.isin(truth_cases[candidates], data_cases[chosen[0]])]
    if len(used):
        for name in truth:
            check_one_truth(truths.column(name).take(used), np.searchsorted(used, row_of[truth_cases[used]]))
    if not (row_of[data_cases] >= 0).any():
        examples = [
            quote(", ".join(table.column(name).text.iloc[0] for name in ids)) for table in (data, truths)
        ]
        raise InputError(
            f"No id of {data.name}, such as {examples[0]}, is in {truths.name}, which has such as "
            f"{examples[1]}. Check {flag('id')}, and that both spell it alike."
        )
    lacking = np.unique(row_of[truth_cases[~np.isin(truth_cases, data_cases)]])
    _refuse_other_spellings(
        data.take(np.flatnonzero(row_of[data_cases] < 0)[:1000]), truths.take(lacking[:100_000]), ids
    )
    return np.r_[np.arange(data.rows), np.full(len(lacking), -1)], np.r_[row_of[data_cases], lacking]


def _refuse_other_spellings(unmatched: Table, truths: Table, ids: Sequence[str]) -> None:
    """Stops if an id without a match differs from one of the truths' only in its spelling."""

    def spelled(table: Table) -> dict[tuple[str, ...], str]:
        """Returns each row's id as it is written, keyed by what its spellings share."""
        rows = zip(*(table.column(name).text for name in ids), strict=True)
        return {tuple(map(loose_key, row)): ", ".join(row) for row in rows}

    in_data = spelled(unmatched)
    if not in_data:
        return
    for key, in_truths in spelled(truths).items():
        if key in in_data:
            raise InputError(
                f"{unmatched.name} has the id {quote(in_data[key])} and {truths.name} has "
                f"{quote(in_truths)}, and neither has a match. Ids count as they are written: spell "
                "them alike."
            )
