"""A metric's mean over the training runs of one recipe, with the rows and the runs resampled together.

Runs differ by their seed on all rows at once, so they are no independent samples of each row (Sellam and
others 2022).
"""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from reportgen.stats.arrays import Array, Floats, Ints
from reportgen.stats.resampling.bootstrap import Draws
from reportgen.stats.resampling.custom import Custom
from reportgen.stats.resampling.statistic import Statistic, Tally
from reportgen.stats.threads import cached_property


class MeanOfRuns(Statistic):
    """The mean of one statistic over several runs. Its sums are those of the runs, end to end."""

    def __init__(self, runs: Sequence[Statistic]) -> None:
        first = runs[0]
        super().__init__(first.rows, first.weight)
        self.runs, self.bounds, self.is_linearised = runs, first.bounds, first.is_linearised
        self.undefined = next((run for run in runs if not math.isfinite(run.value)), first).undefined
        if first.times is not None:
            self.stand_for(first.times, first.squared_weight)

    @property
    def tallies(self) -> Sequence[Tally]:
        return [tally for run in self.runs for tally in run.tallies]

    @cached_property
    def totals(self) -> Floats:
        return np.concatenate([run.totals for run in self.runs])

    @cached_property
    def value(self) -> float:
        return float(np.mean([run.value for run in self.runs]))

    def combine(self, sums: Floats) -> Floats:
        return _mean([run.combine(own) for run, own in self._by_run(sums)])

    def without(self, parts: Floats) -> Floats:
        return _mean([run.without(own) for run, own in self._by_run(parts)])

    def exact(self, weights: Array) -> Floats:
        return _mean([run.exact(weights) for run in self.runs])

    def is_value_of_a_row(self, figure: float) -> bool:
        return any(run.is_value_of_a_row(figure) for run in self.runs)

    def _by_run(self, sums: Floats) -> list[tuple[Statistic, Floats]]:
        """Returns each run with its own columns of the sums."""
        ends = np.cumsum([len(run.totals) for run in self.runs])
        return list(zip(self.runs, np.split(sums, ends[:-1], axis=1), strict=True))


class CustomMeanOfRuns(Custom):
    """The mean of a user's function over several runs."""

    def __init__(self, runs: Sequence[Custom]) -> None:
        super().__init__(runs[0]._function, runs[0].columns, runs[0].weight)
        self.runs, self.bounds = runs, runs[0].bounds

    def _call(self, rows: Ints, columns: Sequence[Array] | None = None) -> float:
        return float(np.mean([run._call(rows) for run in self.runs]))

    def is_value_of_a_row(self, figure: float) -> bool:
        return any(run.is_value_of_a_row(figure) for run in self.runs)


@dataclass(frozen=True, eq=False)
class RunDraws(Draws):
    """The draws of a mean over runs, made from those of each run."""

    runs: tuple[Draws, ...] = ()
    are_given: bool = False
    """The question is about these very runs, and not about their recipe, so their seeds are no luck."""

    @cached_property
    def group_sums(self) -> Floats:
        return np.hstack([run.group_sums for run in self.runs])

    @cached_property
    def is_shortcut(self) -> bool:
        return any(run.is_shortcut for run in self.runs)

    @cached_property
    def jackknife(self) -> Floats:
        return _mean([run.jackknife for run in self.runs])

    @cached_property
    def of_rows(self) -> Floats:
        """The mean of these runs on each resample of the rows."""
        return _mean([run.replicates for run in self.runs])

    @cached_property
    def between_runs(self) -> float:
        """The variance of the mean as the runs' own spread shows it, s² / k. More runs shrink all of it."""
        if self.are_given:
            return 0.0
        return float(np.var([run.value for run in self.runs], ddof=1)) / len(self.runs)

    @cached_property
    def in_both(self) -> float:
        """The variance that `of_rows` and `between_runs` both hold: each run errs on rows of its own."""
        departures = [variance_of(run.replicates - self.of_rows) for run in self.runs]
        return sum(departures) / (len(self.runs) - 1) / len(self.runs)

    @cached_property
    def replicates(self) -> Floats:
        """The resamples of the rows, each with a draw of the luck that other seeds would add.

        A few runs cannot be resampled, so that luck is drawn from a normal curve as wide as Student's t.
        Other runs get other draws, so that two audits are paired in their seeds only if they share them.
        """
        plan, of_rows = self.bootstrap.plan, self.of_rows
        if not math.isfinite(self.value):
            return of_rows
        tail = (1 - plan.confidence) / 2
        for_few_runs = float(stdtrit(len(self.runs) - 1, tail) / ndtri(tail)) ** 2
        added = max(for_few_runs * self.between_runs - self.in_both, 0)
        scores = zlib.crc32(repr(sorted(f"{run.value:.8g}" for run in self.runs)).encode())
        luck = np.random.default_rng([plan.seed, 6, scores]).normal(0, math.sqrt(added), len(of_rows))
        return np.asarray(np.clip(of_rows + luck, *self.statistic.bounds))


def mean_of_runs(runs: Sequence[Draws]) -> RunDraws:
    """Returns the draws of the runs' mean. All must come from one `Bootstrap`."""
    statistics = [run.statistic for run in runs]
    functions = [statistic for statistic in statistics if isinstance(statistic, Custom)]
    statistic = CustomMeanOfRuns(functions) if functions else MeanOfRuns(statistics)
    value = float(np.mean([run.value for run in runs]))
    return RunDraws(runs[0].bootstrap, statistic, value, runs[0].sums, runs=tuple(runs))


def variance_of(replicates: Floats) -> float:
    """Returns the variance of the defined replicates, or 0 if none is."""
    defined = replicates[np.isfinite(replicates)]
    return float(defined.var()) if len(defined) else 0.0


def _mean(of_each_run: Sequence[Floats]) -> Floats:
    return np.asarray(np.mean(of_each_run, axis=0))
