"""Several labels a row, where the truth of some cells is unknown. Each metric leaves those cells out."""

from collections.abc import Sequence

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.resampling.statistic import Tally
from reportgen.wording import n_


def given_where_known(model: Predictions) -> Bools:
    """Returns the labels that each row was given, without those whose truth is unknown."""
    given, known = model.parts["given"], model.parts.get("known")
    return np.asarray(given if known is None else given & known)


def wrong_cells(model: Predictions) -> Bools:
    """Returns a table of rows by labels, true where a label is known to be missed or wrongly given."""
    return np.asarray(model.parts["has"] != given_where_known(model))


def known_rows(model: Predictions, place: int) -> Ints | None:
    """Returns the rows in which the truth of one label is known; None if that is all of them."""
    known = model.parts.get("known")
    return None if known is None or known[:, place].all() else np.flatnonzero(known[:, place])


def among_all_rows(tallies: Sequence[Tally], members: Ints, rows: int) -> list[Tally]:
    """Returns tallies of some rows as tallies of all, to which the other rows add nothing."""
    spread = []
    for tally in tallies:
        values, cells = np.zeros(rows), None
        values[members] = 1 if tally.values is None else tally.values
        if tally.cells is not None:
            cells = np.zeros(rows, dtype=np.intp)
            cells[members] = tally.cells
        spread.append(Tally(values, cells, tally.width))
    return spread


def notes_on_unknown_cells(model: Predictions, times: Floats | None) -> list[str]:
    """Returns what the reader should know about the cells that were left out, if any were."""
    if (known := model.parts.get("known")) is None:
        return []
    unknown = (~known).sum(axis=1)
    return [
        n_(
            "{n} cell of the truth is unknown and was left out. Its row counts as right if the others are.",
            "{n} cells of the truth are unknown and were left out. A row counts as right if its known "
            "labels are.",
            round(unknown.sum() if times is None else unknown @ times),
        )
    ]
