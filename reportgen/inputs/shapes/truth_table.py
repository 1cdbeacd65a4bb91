"""`--truth-from`: a second table joined to the predictions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.names import loose_key, name_key, quote
from reportgen.inputs.readers.table import Dropped, Table, looks_like_id
from reportgen.inputs.shapes.cases import case_codes, check_one_truth
from reportgen.stats.arrays import Bools, Ints
from reportgen.wording import _, listed


def with_truth_table(
    data: Table,
    truths: Table,
    truth: Sequence[str],
    ids: Sequence[str],
    chosen: tuple[Bools, Bools],
    *,
    keeps_unmatched: bool,
) -> tuple[Table, Table, int]:
    """The data with the other table's further columns; that table row for row; and the rows not chosen.

    `chosen` marks the rows of each that meet --where. With `keeps_unmatched`, truths that the data lacks
    become rows without a prediction.
    """
    own, theirs = _by_id(data, truths, truth, ids, chosen[1]) if ids else _by_position(data, truths)
    is_chosen = np.append(chosen[0], True)[own] & np.append(chosen[1], True)[theirs]
    own, theirs, not_chosen = own[is_chosen], theirs[is_chosen], int(np.count_nonzero(~is_chosen))
    if not (own >= 0).any():
        raise InputError("No row with a prediction is left after --where. Check its conditions.")
    unmatched = own < 0
    if unmatched.any() and not keeps_unmatched:
        part = Dropped("no prediction", _("not in {table}", table=data.name), int(unmatched.sum()))
        data, own, theirs = replace(data, dropped=(*data.dropped, part)), own[~unmatched], theirs[~unmatched]
    joined, beside = data.chosen(own), truths.take(theirs)
    for position, values in beside.cells.items():
        name = truths.header[position]
        if name_key(name) in map(name_key, ids):  # so that rows of either table have their id
            if unmatched.any():
                place = joined.position(name)
                both = joined.column_at(place).text.where(own >= 0, beside.column_at(position).text)
                joined = replace(joined, cells=joined.cells | {place: both})
        elif name.strip() and not joined.matches(name) and name_key(name) not in map(name_key, truth):
            joined = joined.with_column(name, values)
    return (
        replace(
            joined,
            name=listed([data.name, truths.name]),
            notes=joined.notes + truths.notes,
            dropped=joined.dropped + truths.dropped,
        ),
        beside,
        not_chosen,
    )


def _by_position(data: Table, truths: Table) -> tuple[Ints, Ints]:
    for name in filter(looks_like_id, data.header):
        if (
            len(truths.matches(name)) == 1
            and data.position(name) in data.cells
            and truths.position(name) in truths.cells
        ):
            ours, theirs = case_codes([data, truths], [name])
            if (ours != theirs).any():
                raise InputError(
                    f"Both tables have {quote(name)}, and it differs row by row. Match them with --id {name}."
                )
    return np.arange(data.rows), np.arange(data.rows)


def _by_id(
    data: Table, truths: Table, truth: Sequence[str], ids: Sequence[str], is_chosen: Bools
) -> tuple[Ints, Ints]:
    ours, theirs = case_codes([data, truths], ids)
    chosen = np.flatnonzero(is_chosen)
    row_of = np.full(max(ours.max(), theirs.max()) + 1, -1)
    row_of[theirs] = np.arange(truths.rows)
    row_of[theirs[chosen[::-1]]] = chosen[::-1]
    for name in truth:
        check_one_truth(truths.column(name).take(chosen), np.searchsorted(chosen, row_of[theirs[chosen]]))
    if not (row_of[ours] >= 0).any():
        examples = [quote(", ".join(t.column(name).text.iloc[0] for name in ids)) for t in (data, truths)]
        raise InputError(
            f"No id of {data.name}, such as {examples[0]}, is in {truths.name}, which has such as "
            f"{examples[1]}. Check --id, and that both spell it alike."
        )
    lacking = np.unique(row_of[theirs[~np.isin(theirs, ours)]])
    _refuse_other_spellings(
        data.take(np.flatnonzero(row_of[ours] < 0)[:1000]), truths.take(lacking[:100_000]), ids
    )
    return np.r_[np.arange(data.rows), np.full(len(lacking), -1)], np.r_[row_of[ours], lacking]


def _refuse_other_spellings(unmatched: Table, truths: Table, ids: Sequence[str]) -> None:
    def spelled(table: Table) -> dict[tuple[str, ...], str]:
        rows = zip(*(table.column(name).text for name in ids), strict=True)
        return {tuple(map(loose_key, row)): ", ".join(row) for row in rows}

    ours = spelled(unmatched)
    for key, theirs in spelled(truths).items() if ours else ():
        if key in ours:
            raise InputError(
                f"{unmatched.name} has the id {quote(ours[key])} and {truths.name} has {quote(theirs)}, and "
                "neither has a match. Ids count as they are written: spell them alike."
            )
