"""`--truth-from`: a second table joined to the predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.names import name_key, quote
from reportgen.inputs.readers.table import Dropped, Table, looks_like_id
from reportgen.inputs.shapes.cases import case_codes, check_one_truth
from reportgen.stats.arrays import Bools, Ints
from reportgen.wording import _, listed


def with_truth_table(
    data: Table,
    truths: Table,
    truth: Sequence[str],
    ids: Sequence[str],
    is_chosen: Bools,
    *,
    keeps_unmatched: bool,
) -> tuple[Table, Table]:
    """The data with the other table's further columns, and that table row for row beside it.

    `is_chosen` marks the rows of `truths` that meet --where. With `keeps_unmatched`, those that the data
    lacks become rows without a prediction.
    """
    own, theirs = (
        _by_id(data, truths, truth, ids, is_chosen) if ids else _by_position(data, truths, is_chosen)
    )
    unmatched = own < 0
    if unmatched.any() and not keeps_unmatched:
        part = Dropped("no prediction", _("not in {table}", table=data.name), int(unmatched.sum()))
        data, own, theirs = replace(data, dropped=(*data.dropped, part)), own[~unmatched], theirs[~unmatched]
    joined, beside = data.chosen(own), truths.take(theirs)
    for position, values in beside.cells.items():
        name = truths.header[position]
        if name_key(name) in map(name_key, ids):  # so that rows of either table have their id
            place = joined.position(name)
            both = joined.column_at(place).text.where(own >= 0, beside.column_at(position).text)
            joined = replace(joined, cells=joined.cells | {place: both}) if unmatched.any() else joined
        elif name.strip() and not joined.matches(name) and name_key(name) not in map(name_key, truth):
            joined = joined.with_column(name, values)
    return replace(
        joined,
        name=listed([data.name, truths.name]),
        notes=joined.notes + truths.notes,
        dropped=joined.dropped + truths.dropped,
    ), beside


def _by_position(data: Table, truths: Table, is_chosen: Bools) -> tuple[Ints, Ints]:
    places = np.arange(data.rows) if data.numbers is None else data.numbers - 1
    for name in filter(looks_like_id, data.header):
        if (
            len(truths.matches(name)) == 1
            and data.position(name) in data.cells
            and truths.position(name) in truths.cells
        ):
            ours, theirs = case_codes([data, truths.take(places)], [name])
            if (ours != theirs).any():
                raise InputError(
                    f"Both tables have {quote(name)}, and it differs row by row. Match them with --id {name}."
                )
    own = np.flatnonzero(is_chosen[places])
    return own, places[own]


def _by_id(
    data: Table, truths: Table, truth: Sequence[str], ids: Sequence[str], is_chosen: Bools
) -> tuple[Ints, Ints]:
    ours, theirs = case_codes([data, truths], ids)
    chosen = np.flatnonzero(is_chosen)
    row_of = np.full(max(ours.max(), theirs.max()) + 1, -1)
    row_of[theirs[chosen[::-1]]] = chosen[::-1]
    for name in truth:
        check_one_truth(truths.column(name).take(chosen), np.searchsorted(chosen, row_of[theirs[chosen]]))
    if not (row_of[ours] >= 0).any():
        examples = [quote(", ".join(t.column(name).text.iloc[0] for name in ids)) for t in (data, truths)]
        raise InputError(
            f"No id of {data.name}, such as {examples[0]}, is in {truths.name}, which has such as "
            f"{examples[1]}. Check --id, and that both spell it alike."
        )
    own = np.flatnonzero((row_of[ours] >= 0) | ~np.isin(ours, theirs))  # less those that --where left out
    lacking = np.unique(row_of[np.setdiff1d(theirs[chosen], ours)])
    return np.r_[own, np.full(len(lacking), -1)], np.r_[row_of[ours[own]], lacking]
