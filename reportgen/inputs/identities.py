"""How the user knows each scored row: by its id, its index, or its place in a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from reportgen.inputs.column import Place, by_position
from reportgen.inputs.columns.given import pandas_objects
from reportgen.inputs.readers.table import Table
from reportgen.settings import Settings
from reportgen.stats.arrays import Ints


@dataclass(frozen=True, eq=False)
class Identities:
    """What names each row of the scored table. It serves the list of mistakes, and never enters a result."""

    numbers: Ints
    """As in `Rows.numbers`. The copies that `--count` makes of a row share its number."""
    ids: "dict[str, pd.Series[Any]]"
    """The columns of `--id`, with their cells as they were given."""
    index: "pd.Index[Any] | None"
    """That of the user's own frame or series."""
    place: Place | None
    """Says where a row is, if the rows come from files."""

    def positions(self, numbers: Ints) -> Ints:
        """Returns where the rows with these numbers are in the table."""
        known, first = np.unique(self.numbers, return_index=True)
        return first[np.searchsorted(known, numbers)]


def identities_of(table: Table, ids: Sequence[str], settings: Settings) -> Identities:
    """Returns what names the rows of the scored table, once that has one row for each case."""
    numbers = np.arange(1, table.rows + 1) if table.numbers is None else table.numbers
    source = settings.data if settings.test is None else settings.test
    is_file = isinstance(source, str | PathLike)
    if isinstance(source, Table):  # --each has read it already
        is_file = source.place is not by_position
    index = table.original.index if isinstance(table.original, pd.DataFrame) else None
    if index is None and not is_file:
        of_series = _index_of_a_series(settings)
        index = None if of_series is None else of_series.take(numbers - 1)
    columns = {name: table.column(name).values for name in ids}
    return Identities(numbers, columns, index, table.place if is_file else None)


def _index_of_a_series(settings: Settings) -> "pd.Index[Any] | None":
    """Returns the index of a series that was given for the scored rows. They are all known to agree."""
    given = [settings.data, settings.truth] if settings.test is None else [settings.test]
    given += [settings.score, settings.pred, settings.item_score, settings.quantile]
    return next((series.index for _name, series in pandas_objects("", given)), None)
