"""A metric prepared for one set of rows, as a function of row weights."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.threads import cached_property
from reportgen.wording import N_

UNBOUNDED = (-np.inf, np.inf)
_BLOCK_CELLS = 1 << 18  # with a thousand classes, whole tables of sums would take most of the memory


@dataclass(frozen=True, eq=False)
class Tally:
    """A weighted sum of `values` (default 1) over the rows, kept apart for each of `width` cells."""

    values: Array | None = None
    cells: Ints | None = None
    width: int = 1

    def take(self, rows: Ints) -> "Tally":
        """Returns the same tally on these rows."""
        values, cells = (None if part is None else part[rows] for part in (self.values, self.cells))
        return Tally(values, cells, self.width)

    def weighted(self, weight: Floats | None) -> Array | None:
        """Returns what each row adds to its cell, or None if each adds 1."""
        if self.values is None or weight is None:
            return self.values if weight is None else weight
        return self.values * weight

    def kept_total(self, weight: Floats | None, rows: int) -> Floats:
        """Returns `total`, computed only once for each array of weights, which must not change.

        Several metrics share the tallies of one confusion matrix.
        """
        if self.cells is None:
            return self.total(weight, rows)
        if id(weight) not in (kept := self._kept):
            kept[id(weight)] = weight, self.total(weight, rows)  # held, so that its id is not reused
        return kept[id(weight)][1]

    @cached_property
    def _kept(self) -> dict[int, tuple[Floats | None, Floats]]:
        """The totals that `kept_total` has computed, each with its weights, by the id of those weights."""
        return {}

    def total(self, weight: Floats | None, rows: int) -> Floats:
        """Returns the weighted sum in each cell."""
        amounts = self.weighted(weight)
        if self.cells is None:
            return np.array([rows if amounts is None else amounts.sum()], dtype=float)
        if self.width == 2 and (amounts is None or amounts.dtype == bool):  # counting beats `bincount` here
            counted = len(self.cells) if amounts is None else np.count_nonzero(amounts)
            second = np.count_nonzero(self.cells if amounts is None else amounts & (self.cells != 0))
            return np.array([counted - second, second], dtype=float)
        return np.bincount(self.cells, amounts, self.width).astype(float, copy=False)

    def by_group(self, weight: Floats | None, group: Ints, groups: int) -> Floats:
        """Returns each group's part of the total, as (groups, width)."""
        slots = group if self.cells is None else group * self.width + self.cells
        sums = np.bincount(slots, self.weighted(weight), groups * self.width)
        return sums.astype(float, copy=False).reshape(groups, self.width)


ROW_WEIGHT = Tally()


def ratio(top: Array, bottom: Array) -> Floats:
    """Returns top / bottom, and NaN where bottom is not positive."""
    return np.asarray(top / np.where(bottom > 0, bottom, np.nan))


def kish(weights: Array) -> Floats:
    """Returns Kish's effective count along the first axis: how many equal weights would be as precise."""
    return ratio(weights.sum(axis=0) ** 2, (weights * weights).sum(axis=0))


class Statistic(ABC):
    """A function of weighted sums over rows. NaN stands for undefined.

    A metric that depends on ranks is not one. It overrides `exact`, and its sums are its linearisation,
    which serves for the jackknife and for large samples.
    """

    bounds: tuple[float, float] = UNBOUNDED
    undefined = N_("it is not defined on these rows")
    is_linearised = False
    is_of_all_rows = False
    """Censored rows count in it too, so it is resampled without the weights for censoring."""

    def __init__(self, rows: int, weight: Floats | None) -> None:
        self.rows = rows
        self.weight = weight
        self.times: Floats | None = None
        """How many identical rows each stands for, if not one."""

    def stand_for(self, times: Floats, squared_weight: Floats | None) -> None:
        """Takes each row as that many identical ones. The estimate is the same, but its precision is not."""
        self.times, self.squared_weight = times, squared_weight

    def count(self, rows: Ints | None = None) -> float:
        """Returns the number of rows that these stand for; by default, that all of them do."""
        if self.times is None:
            return self.rows if rows is None else len(rows)
        return float((self.times if rows is None else self.times[rows]).sum())

    def is_value_of_a_row(self, figure: float) -> bool:
        """Returns whether this value of the statistic would show what a single row holds."""
        return False

    @property
    @abstractmethod
    def tallies(self) -> Sequence[Tally]:
        """The sums that `combine` takes, in its order."""

    @abstractmethod
    def combine(self, sums: Floats) -> Floats:
        """Returns the statistic for each row of (resamples, sums). Scaling all sums must change nothing."""

    def exact(self, weights: Array) -> Floats:
        """Returns the statistic for each row of weights in (resamples, rows)."""
        return self.combine(np.array([self.totals_under(row) for row in weights]))

    def for_groups(self) -> "Statistic":
        """Returns the form to resample by random groups: another, if the linearisation is too rough."""
        return self

    def totals_under(self, weight: Floats | None) -> Floats:
        """Returns the statistic's sums when the rows have these weights."""
        return np.concatenate([tally.total(weight, self.rows) for tally in self.tallies])

    @cached_property
    def totals(self) -> Floats:
        """The statistic's sums under the rows' own weights."""
        return np.concatenate([tally.kept_total(self.weight, self.rows) for tally in self.tallies])

    @cached_property
    def squared_weight(self) -> Floats | None:
        """Each row's squared weight, summed over the rows that it stands for; None if all are 1."""
        return None if self.weight is None else self.weight**2

    @cached_property
    def squared_weight_totals(self) -> Floats:
        """With `totals`, these give Kish's effective count of the rows in each cell."""
        return self.totals if self.squared_weight is None else self.totals_under(self.squared_weight)

    @cached_property
    def row_weights(self) -> Floats:
        """Each row's weight, which is 1 where no weights were given."""
        return np.broadcast_to(1.0, self.rows) if self.weight is None else self.weight

    @cached_property
    def value(self) -> float:
        """The estimate, on the rows as they are."""
        if self.is_linearised:
            return float(self.exact(self.row_weights[None])[0])
        return float(self.combine(self.totals[None])[0])

    def without(self, parts: Floats) -> Floats:
        """Returns the statistic with each row of `parts` taken out of the sums in turn."""
        if len(parts) > (most := max(1, _BLOCK_CELLS // len(self.totals))):
            return np.concatenate([self.without(parts[at : at + most]) for at in range(0, len(parts), most)])
        rest = self.totals - parts
        # A class whose only rows were taken out must count as absent, not as rounding error.
        rest[np.abs(rest) <= 1e-11 * np.abs(self.totals)] = 0
        return self.combine(rest)

    def gradient(self, sums: Floats, scale: Floats) -> Floats:
        """Returns the gradient of `combine` at each row of `sums`, by central differences.

        `scale` is each sum's typical size, which sets the step.
        """
        step = 1e-6 * np.where(scale > 0, scale, 1.0)
        width = sums.shape[1]

        def rise(axes: Floats) -> Floats:
            """Returns the change in `combine` from a step down to a step up along each of these axes."""
            moves = axes * step[..., None, :]
            up, down = (self.combine((sums[:, None] + move).reshape(-1, width)) for move in (moves, -moves))
            return (up - down).reshape(len(sums), -1)

        per_block = max(1, _BLOCK_CELLS // width)
        # The axes are the rows of an identity matrix, taken a block at a time to save memory.
        rises = [rise(np.eye(min(per_block, width - at), width, at)) for at in range(0, width, per_block)]
        return np.asarray(np.hstack(rises) / (2 * step))


class Smooth(Statistic):
    """A smooth function of a few sums, such as a mean loss."""

    def __init__(
        self,
        rows: int,
        weight: Floats | None,
        tallies: Sequence[Tally],
        combine: Callable[[Floats], Floats],
        bounds: tuple[float, float] = UNBOUNDED,
    ) -> None:
        super().__init__(rows, weight)
        self._tallies, self._combine, self.bounds = tallies, combine, bounds

    @property
    def tallies(self) -> Sequence[Tally]:
        return self._tallies

    def combine(self, sums: Floats) -> Floats:
        return self._combine(sums)


class Mean(Smooth):
    """The weighted mean of one number a row."""

    def __init__(self, values: Array, weight: Floats | None, bounds: tuple[float, float] = UNBOUNDED) -> None:
        tallies = [ROW_WEIGHT, Tally(values)]
        super().__init__(len(values), weight, tallies, lambda sums: ratio(sums[:, 1], sums[:, 0]), bounds)


class Difference(Statistic):
    """One statistic minus another on the same rows."""

    def __init__(self, first: Statistic, second: Statistic) -> None:
        super().__init__(first.rows, first.weight)
        self.first, self.second = first, second
        self.bounds = (first.bounds[0] - second.bounds[1], first.bounds[1] - second.bounds[0])
        self.undefined = (first if np.isnan(first.value) else second).undefined

    @property
    def tallies(self) -> Sequence[Tally]:
        return [*self.first.tallies, *self.second.tallies]

    def combine(self, sums: Floats) -> Floats:
        first_width = len(self.first.totals)
        return self.first.combine(sums[:, :first_width]) - self.second.combine(sums[:, first_width:])

    def is_value_of_a_row(self, figure: float) -> bool:
        """Returns whether either side's figure is a row's own, since whoever knows one can find the other."""
        first, second = self.first, self.second
        return first.is_value_of_a_row(second.value + figure) or second.is_value_of_a_row(
            first.value - figure
        )
