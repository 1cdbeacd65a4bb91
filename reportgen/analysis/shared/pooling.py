"""Which values of a --by column get a slice of their own. Pooling is for display: requirements judge each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.shared.scoring import rows_of_each
from reportgen.inputs.columns.slices import MAX_SLICES, unused_label
from reportgen.inputs.dataset import Slicing
from reportgen.inputs.names import quote
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.slices import SliceColumn
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.counted import count_in_all, counts_by_code
from reportgen.wording import n_


@dataclass(frozen=True, eq=False)
class Pooling:
    """The values of one --by column: those that are shown, those that are pooled, and those left out."""

    column: str
    slicing: Slicing
    labelled: Slicing
    """The same, with the rows that lack a prediction."""
    times: Floats | None
    """How many rows each row of `slicing` stands for, if they are counted."""
    labelled_times: Floats | None
    are_clusters: bool = False
    """The column is also that of --cluster."""
    most_shown: int = MAX_SLICES

    @cached_property
    def fewest(self) -> int:
        """The fewest rows for which a figure is given."""
        return smallest_group(count_in_all(len(self.slicing.codes), self.times))

    @cached_property
    def _sizes(self) -> Ints:
        return _sizes_of(self.slicing, self.times)

    @cached_property
    def _with_own_slice(self) -> Ints:
        """The codes of the values that get their own slice: the commonest, and the blank."""
        sizes = self._sizes
        values = len(sizes) - self.slicing.has_gaps  # the blank, if there is one, has the last code
        commonest = np.argsort(-sizes[:values], kind="stable")[: self.most_shown]
        chosen = np.r_[np.sort(commonest), values : len(sizes)]
        return np.asarray(chosen[sizes[chosen] >= self.fewest])

    @cached_property
    def _rare(self) -> Ints:
        """The codes of the other values that occur."""
        return np.setdiff1d(np.flatnonzero(self._sizes), self._with_own_slice)

    @cached_property
    def pooled(self) -> str | None:
        """The label of the slice of all rare values; None if even together they are too few."""
        is_large = self._sizes[self._rare].sum() >= self.fewest
        return unused_label("(other)", self.slicing.labels) if is_large else None

    def shown(self) -> list[tuple[str, Ints]]:
        """Returns the label and the rows of each slice that is shown."""
        codes, labels = self._with_own_slice, self.slicing.labels
        place = np.full(len(labels), len(codes))
        place[codes] = np.arange(len(codes))
        names = [*(labels[code] for code in codes), self.pooled]
        members = rows_of_each(place[self.slicing.codes], len(names))
        return [(name, rows) for name, rows in zip(names, members, strict=True) if name is not None]

    def not_shown(self) -> list[tuple[str, Ints]]:
        """Returns the label and the rows of each value that is large enough, but has no slice of its own."""
        values = self.slicing.values or self.slicing
        members = rows_of_each(values.codes, len(values.labels))
        return [(values.labels[code], members[code]) for code in self._not_shown]

    @cached_property
    def _not_shown(self) -> Ints:
        """The codes of the values in `not_shown`. If whole numbers were cut into ranges, none has a slice."""
        values = self.slicing.values
        if values is None:
            return np.setdiff1d(np.flatnonzero(self._sizes >= self.fewest), self._with_own_slice)
        return np.flatnonzero(
            _sizes_of(values, self.times)[: len(values.labels) - values.has_gaps] >= self.fewest
        )

    def summary(self) -> SliceColumn:
        """Returns the record of what the slices do not show."""
        values, labelled = self.slicing.values or self.slicing, self.labelled.values or self.labelled
        is_small = _sizes_of(values, self.times) < self.fewest
        small = [*_sizes_of(labelled, self.labelled_times)[is_small], *values.unlabelled]
        return SliceColumn(
            column=self.column,
            pooled=self.pooled,
            not_shown=len(self._not_shown),
            too_small=len(small),
            largest_too_small=max(small, default=0),
            is_cut_into_ranges=self.slicing.values is not None,
        )

    def notes(self) -> list[str]:
        """Returns a sentence on the rare values, if there are any."""
        pooled = len(self._rare)
        if not pooled:
            return []
        if self.pooled:
            return [
                n_(
                    "{n} rare value was pooled as {label} in the slices by {column}.",
                    "{n} rare values were pooled as {label} in the slices by {column}.",
                    pooled,
                    label=self.pooled,
                    column=quote(self.column),
                )
            ]
        return [
            n_(
                "{n} rare value was left out of the slices by {column}: no figure is given for so few rows.",
                "{n} rare values were left out of the slices by {column}: no figure is given for so few "
                "rows.",
                pooled,
                column=quote(self.column),
            )
        ]


def smallest_group(rows: int) -> int:
    """Returns the fewest rows that a group needs for a figure, in a table of so many rows."""
    return SMALLEST_GROUP if rows >= SMALLEST_GROUP else 1


def _sizes_of(slicing: Slicing, times: Floats | None) -> Ints:
    """Returns the number of rows with each value."""
    return counts_by_code(slicing.codes, times, len(slicing.labels))
