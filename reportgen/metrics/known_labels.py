"""Several labels a row, where the truth of some cells is unknown. Each metric leaves those cells out."""

from collections.abc import Sequence

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Bools, Ints
from reportgen.stats.resampling.statistic import Tally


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
