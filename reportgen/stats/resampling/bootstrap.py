"""The bootstrap: one draw of counts, shared by every statistic of every model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np

from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.counts import over_resamples, resampled_sums
from reportgen.stats.resampling.custom import Custom
from reportgen.stats.resampling.dealing import Dealing
from reportgen.stats.resampling.design import Design
from reportgen.stats.resampling.influence import first_order
from reportgen.stats.resampling.plan import Plan
from reportgen.stats.resampling.statistic import Difference, Statistic, Tally, kish, ratio
from reportgen.stats.threads import cached_property

MOST_GROUPS = 2000
"""Beyond this many units, the jackknife and `auto` work on random groups of them."""
_MOST_CUSTOM_GROUPS = 200  # each costs a call of the user's function
_MOST_CUSTOM_GROUPS_IN_A_PART = 100
_FEWEST_CUSTOM_RESAMPLES, _CUSTOM_SAVING = 400, 5
"""On a part of the rows, a user's function gets the resamples divided by the saving, down to the fewest."""
_MOST_DENSE_CELLS, _MOST_SUMS_KEPT = 1 << 24, 1 << 21
"""The most cells that are held in memory in a table of units by sums, and in one of resamples by sums."""
_MOST_ROWS_RANKED = 10_000
_MOST_ROWS_PASSED = 20_000
"""Beyond these many rows `auto` linearises a rank metric, and a user's function."""


class Bootstrap:
    """Resamples of one set of rows. Every call of `run` sees the same resamples.

    A part of the rows, such as a slice, is one of many, so `auto` calls a user's function less often on it.
    """

    def __init__(self, design: Design, plan: Plan, *, is_part: bool = False) -> None:
        self.design, self.plan = design, plan
        self._saves_calls = is_part and plan.method == "auto"
        self.is_grouped = design.units > MOST_GROUPS or design.is_counted
        self.groups = MOST_GROUPS if self.is_grouped else design.units

    @cached_property
    def unit_of_row(self) -> Ints:
        """Each row's unit: itself, its cluster or its block of time."""
        return np.arange(self.design.rows) if self.design.codes is None else self.design.codes

    @cached_property
    def group_of_row(self) -> Ints:
        """Each row's group: its unit, or a random set of units where they are many."""
        if not self.is_grouped:
            return self.unit_of_row
        rng = np.random.default_rng([self.plan.seed, 1, 1])
        if self.design.is_counted:
            return rng.integers(self.groups, size=self.design.rows)
        group = rng.permutation(self.design.units) % self.groups
        return group if self.design.codes is None else group[self.design.codes]

    @cached_property
    def effective_units(self) -> float:
        """Kish's count of the units, by their weights."""
        design = self.design
        if design.is_counted:
            return self.effective_rows
        return design.rows if design.is_plain else float(kish(np.bincount(self.unit_of_row, design.weight)))

    @cached_property
    def rows_per_unit(self) -> float:
        """The size of the unit that a row typically finds itself in."""
        return self.effective_rows / self.effective_units

    @cached_property
    def effective_rows(self) -> float:
        """Kish's count of the rows."""
        design, squares = self.design, self.design.squared_weight
        total = design.rows if design.weight is None else design.weight.sum()
        return float(total if squares is None else total**2 / squares.sum())

    @cached_property
    def uncensored(self) -> "Bootstrap":
        """The same resamples, in which censored rows count like any other."""
        if self.design.follow_up is None:
            return self
        return Bootstrap(self.design.uncensored(), self.plan, is_part=self._saves_calls)

    def by_group(self, tally: Tally) -> Floats:
        """Returns each group's part of the tally, as (groups, cells).

        With censoring, that includes its effect on the weights of the other groups.
        """
        own, follow_up = self._own_parts(tally), self.design.follow_up
        return own if follow_up is None else own + self._states_by_group @ follow_up.handed(tally)

    @cached_property
    def _states_by_group(self) -> Floats:
        """Each group's weight in each state of the follow-up."""
        assert self.design.follow_up is not None
        return self.uncensored.by_group(self.design.follow_up.states)

    def _own_parts(self, tally: Tally) -> Floats:
        """Returns the weighted sums of each group's own rows."""
        design = self.design
        if not design.is_counted:
            return tally.by_group(design.weight, self.group_of_row, self.groups)
        return self._dealing.by_group(tally)

    @cached_property
    def _dealing(self) -> Dealing:
        assert self.design.times is not None
        rng = np.random.default_rng([self.plan.seed, 1, 2])
        return Dealing(self.design.times, self.design.weight, self.groups, rng)

    def sums(self, tallies: Sequence[Tally]) -> Floats:
        """Returns the tallies on every resample, as (resamples, cells of all the tallies)."""
        return resampled_sums(np.hstack([self.by_group(tally) for tally in tallies]), self.plan)

    def run(self, statistics: Sequence[Statistic]) -> list["Draws"]:
        """Returns the draws of each statistic, which must have been prepared with `design.weight`."""
        if self.design.follow_up is not None and any(statistic.is_of_all_rows for statistic in statistics):
            of_all = iter(self.uncensored.run([each for each in statistics if each.is_of_all_rows]))
            of_known = iter(self.run([each for each in statistics if not each.is_of_all_rows]))
            return [next(of_all if statistic.is_of_all_rows else of_known) for statistic in statistics]
        if self.design.times is not None:
            for statistic in statistics:
                statistic.stand_for(self.design.times, self.design.squared_weight)
        # An undefined statistic needs no sums. Statistics with the same tallies share their columns.
        tallies_of = {
            statistic: tuple(statistic.tallies) if np.isfinite(statistic.value) else ()
            for statistic in statistics
        }
        table, columns = self._side_by_side(list(dict.fromkeys(tallies_of.values())))
        columns_of = {statistic: columns[tallies] for statistic, tallies in tallies_of.items()}
        sums = Sums(table, self.plan, columns_of)
        return [Draws(self, statistic, statistic.value, sums) for statistic in statistics]

    def _side_by_side(
        self, tally_sets: Sequence[tuple[Tally, ...]]
    ) -> tuple[Floats, dict[tuple[Tally, ...], slice]]:
        """Returns one table of each group's part of all these tallies, and the columns that each set has."""
        table = np.empty((self.groups, sum(tally.width for tally in chain(*tally_sets))))
        columns: dict[tuple[Tally, ...], slice] = {}
        summed_at: dict[Tally, slice] = {}  # a tally in several sets is summed only once
        end = 0
        for tallies in tally_sets:
            start = end
            for tally in tallies:
                place = slice(end, end + tally.width)
                table[:, place] = table[:, summed_at[tally]] if tally in summed_at else self.by_group(tally)
                summed_at[tally], end = place, place.stop
            columns[tallies] = slice(start, end)
        return table, columns

    def plan_for(self, statistic: Statistic) -> Plan:
        """Returns the plan, with fewer resamples for a user's function on a part of the rows."""
        if not (self._saves_calls and isinstance(statistic, Custom)):
            return self.plan
        asked = self.plan.resamples
        return replace(
            self.plan, resamples=max(asked // _CUSTOM_SAVING, min(asked, _FEWEST_CUSTOM_RESAMPLES))
        )

    def takes_shortcut(self, statistic: Statistic) -> bool:
        """Returns whether sums over the groups stand in for a full bootstrap."""
        if self.design.is_counted:
            return True
        rows = self.design.rows
        if isinstance(statistic, Custom):
            return self.plan.method == "auto" and rows > _MOST_ROWS_PASSED
        return self.plan.method == "auto" and (
            self.is_grouped or (statistic.is_linearised and rows > _MOST_ROWS_RANKED)
        )

    def in_full(self, statistic: Statistic) -> Floats:
        """Returns the replicates of a full bootstrap, which draws every unit."""
        if isinstance(statistic, Custom):  # it may not be thread-safe
            on_counts = partial(statistic.on_counts, count_call=self.plan.count_call)
            return self._over_rows(on_counts, self.plan_for(statistic), in_threads=False)
        units, weight = self.design.units, self.design.weight
        if statistic.is_linearised or units * len(statistic.totals) > _MOST_DENSE_CELLS:
            # Whole numbers where possible: their running sums are several times faster.
            return self._over_rows(
                lambda counts: statistic.exact(
                    counts.astype(np.int64, copy=False) if weight is None else counts * weight
                ),
                self.plan,
            )
        parts = [tally.by_group(weight, self.unit_of_row, units) for tally in statistic.tallies]
        sums = Sums(np.hstack(parts), self.plan, {statistic: slice(0, len(statistic.totals))})
        return sums.combined(statistic)

    def _over_rows(self, apply: Callable[[Array], Array], plan: Plan, *, in_threads: bool = True) -> Floats:
        """Returns `apply` of every resample, given as how often each row, and not each unit, is drawn."""
        codes = self.design.codes
        on_units = apply if codes is None else lambda counts: apply(counts.take(codes, axis=1))
        return over_resamples(
            on_units, self.design.units, plan, width=self.design.rows, in_threads=in_threads
        )

    def jackknife(self, statistic: Statistic, group_sums: Floats) -> Floats:
        """Returns the statistic with each group left out in turn."""
        if not isinstance(statistic, Custom):
            return statistic.without(group_sums)
        groups, group = self.groups, self.group_of_row
        if self.is_grouped:
            groups = _MOST_CUSTOM_GROUPS
        elif self._saves_calls and groups > _MOST_CUSTOM_GROUPS_IN_A_PART and statistic.is_of_classes:
            # A function of numbers keeps its single units, which show a long tail.
            group = np.random.default_rng([self.plan.seed, 1, 1]).permutation(groups)[group]
            groups = _MOST_CUSTOM_GROUPS_IN_A_PART
        group = group % groups
        kept_rows = (group != left_out for left_out in range(groups))
        return np.concatenate([statistic.on_counts(kept[None], self.plan.count_call) for kept in kept_rows])


@dataclass(frozen=True, eq=False)
class Sums:
    """Each unit's part of the sums of several statistics, so that one matrix product resamples them all."""

    parts: Floats
    plan: Plan
    columns: dict[Statistic, slice]

    @cached_property
    def _resampled(self) -> Floats:
        return resampled_sums(self.parts, self.plan)

    @cached_property
    def _all_combined(self) -> dict[Statistic, Floats]:
        """Every statistic's replicates, made in blocks, since with many classes the sums are too large."""
        wanted = {statistic: span for statistic, span in self.columns.items() if span.stop > span.start}

        def combined(counts: Array) -> Floats:
            sums = counts.astype(float) @ self.parts
            return np.column_stack([statistic.combine(sums[:, span]) for statistic, span in wanted.items()])

        return dict(zip(wanted, over_resamples(combined, len(self.parts), self.plan).T, strict=True))

    def combined(self, statistic: Statistic) -> Floats:
        """Returns the statistic's value on each resample."""
        if self.parts.shape[1] * self.plan.resamples > _MOST_SUMS_KEPT:
            return self._all_combined[statistic]
        return statistic.combine(self._resampled[:, self.columns[statistic]])


@dataclass(frozen=True, eq=False)
class Draws:
    """A statistic under a bootstrap. Each part is computed when first asked for."""

    bootstrap: Bootstrap
    statistic: Statistic
    value: float
    sums: Sums
    parts: tuple["Draws", "Draws"] | None = None
    """The two sides of a difference."""

    @cached_property
    def group_sums(self) -> Floats:
        """Each group's part of the statistic's sums, as (groups, sums)."""
        if self.parts:
            return np.hstack([side.group_sums for side in self.parts])
        return self.sums.parts[:, self.sums.columns[self.statistic]]

    @property
    def sides(self) -> tuple["Draws", ...]:
        """The two sides of a difference, or else these draws alone."""
        return self.parts or (self,)

    @property
    def undefined_share(self) -> float:
        """The share of the resamples on which the statistic is undefined."""
        return 1 - len(self.ordered) / len(self.replicates)

    @cached_property
    def replicates(self) -> Floats:
        """The statistic's value on each resample, in the order drawn; NaN where it is undefined."""
        bootstrap, statistic = self.bootstrap, self.statistic
        if self.parts:
            return self.parts[0].replicates - self.parts[1].replicates
        if not np.isfinite(self.value):
            return np.full(bootstrap.plan_for(statistic).resamples, np.nan)
        if not self.is_shortcut:
            is_exact = not (bootstrap.is_grouped or statistic.is_linearised)
            return self.sums.combined(statistic) if is_exact else bootstrap.in_full(statistic)
        if isinstance(statistic, Custom):
            return self.value + resampled_sums(self.influence[:, None], bootstrap.plan_for(statistic))[:, 0]
        if (exact := statistic.for_groups()) is not statistic:
            return bootstrap.run([exact])[0].replicates
        return self.sums.combined(statistic)

    @cached_property
    def is_shortcut(self) -> bool:
        """Whether the replicates come from sums over groups, and not from a full bootstrap."""
        if self.parts:
            return any(part.is_shortcut for part in self.parts)
        if not self.bootstrap.takes_shortcut(self.statistic):
            return False
        # A function that hangs on a few groups, as a minimum does, is nothing like its linearisation.
        return not isinstance(self.statistic, Custom) or self.informative_units >= len(self.influence) / 10

    @cached_property
    def ordered(self) -> Floats:
        """The defined replicates, rising."""
        return np.sort(self.replicates[np.isfinite(self.replicates)])

    @cached_property
    def jackknife(self) -> Floats:
        """The statistic with each group left out in turn."""
        if self.parts:
            return self.parts[0].jackknife - self.parts[1].jackknife
        return self.bootstrap.jackknife(self.statistic, self.group_sums)

    @cached_property
    def influence(self) -> Floats:
        """How much each group raises the statistic; 0 for one that cannot be left out."""
        is_defined = np.isfinite(self.jackknife)
        if not is_defined.any():
            return np.zeros(len(is_defined))
        influence = np.where(is_defined, self.jackknife[is_defined].mean() - self.jackknife, 0)
        return influence if np.abs(influence).max() > self.rounding else np.zeros(len(is_defined))

    @cached_property
    def rounding(self) -> float:
        """Differences below this are rounding error."""
        return sum(part.rounding for part in self.parts) if self.parts else 1e-12 * abs(self.value)

    @cached_property
    def variance(self) -> float:
        """The jackknife's estimate of the statistic's variance."""
        return float(self.influence @ self.influence) * (1 - 1 / len(self.influence))

    @property
    def bias(self) -> float:
        """The jackknife's estimate of the statistic's bias."""
        shifts = self.jackknife[np.isfinite(self.jackknife)] - self.value
        return float(shifts.sum()) * (1 - 1 / len(self.jackknife))

    @cached_property
    def informative_units(self) -> float:
        """How many units the variance really rests on: (ΣU²)² / ΣU⁴ of the influence values U."""
        if not self.influence.any():
            return 0.0
        design = self.bootstrap.design
        if design.is_counted and design.times is not None:
            # The groups hold counted rows in lumps, which would pass for a few influential rows.
            squares = (first_order(self.statistic) / design.times) ** 2
            squares /= squares.max() or 1
            return float(np.nan_to_num(ratio((design.times @ squares) ** 2, design.times @ squares**2)))
        return float(kish((self.influence / np.abs(self.influence).max()) ** 2))


def difference(first: Draws, second: Draws) -> Draws:
    """Returns the paired draws of first − second. Both must come from one `Bootstrap`."""
    statistic = Difference(first.statistic, second.statistic)
    return Draws(first.bootstrap, statistic, first.value - second.value, first.sums, (first, second))
