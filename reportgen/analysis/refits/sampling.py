"""Ways to draw a training set from the rows, keeping classes in proportion and clusters whole."""

from enum import IntEnum

import numpy as np

from reportgen.inputs.dataset import Rows
from reportgen.stats.arrays import Bools, Ints
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.tasks.base import Task

_FEWEST_MIXED_UNITS = 4


class Stream(IntEnum):
    """Each use of randomness has its own stream, so that turning one on changes no other."""

    HOLDOUT = 101
    BAGS = 102
    SPLITS = 103
    FOLDS = 104
    MODEL = 105
    SAMPLE = 106

    def rng(self, seed: int, index: int = 0) -> np.random.Generator:
        return np.random.default_rng([seed, self, index])


def model_seed(seed: int, index: int = 0, stream: int = 0) -> int:
    return int(Stream.MODEL.rng(seed, index).integers(2**31, size=stream + 1)[-1])


def some_rows(rows: int, most: int, seed: int) -> Ints:
    """Positions of all the rows, or of a random `most` of them."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(Stream.SAMPLE.rng(seed).choice(rows, most, replace=False))


def on_rows(bootstrap: Bootstrap, rows: Ints) -> Bootstrap:
    """The same bootstrap on some of its rows."""
    return (
        bootstrap
        if len(rows) == bootstrap.design.rows
        else Bootstrap(bootstrap.design.take(rows), bootstrap.plan)
    )


class Sampler:
    """Rows in units (single rows, clusters or blocks of time), and units in strata."""

    def __init__(self, rows: Rows, task: Task) -> None:
        watch, classes = [task.truth_series(rows.truth)], task.strata(rows.truth)
        design = make_design(len(rows), cluster=rows.cluster, time=rows.time, watch=watch)
        self.rows, self.units, self.unit = len(rows), design.units, design.unit
        self.unit_of_row = np.arange(self.rows) if design.codes is None else design.codes
        self.unit_rows = np.bincount(self.unit_of_row)
        self.is_stratified = classes is not None and design.unit != "time blocks"

        strata = (
            np.zeros(self.units, np.intp)
            if classes is None or not self.is_stratified
            else self._strata(classes)
        )
        # From here on, arrays run over the units in the order of their strata.
        self._in_order = np.argsort(strata, kind="stable")
        self._stratum = strata[self._in_order]
        sizes = np.bincount(strata)
        self._start, self._size = (sizes.cumsum() - sizes)[self._stratum], sizes[self._stratum]

    def _strata(self, truth: Ints) -> Ints:
        """A unit goes with the rarest class in it."""
        rarity = np.argsort(np.argsort(np.bincount(truth), kind="stable"))[truth]
        strata = np.full(self.units, rarity.max())
        np.minimum.at(strata, self.unit_of_row, rarity)
        if (strata[self.unit_of_row] != rarity).any():
            # Units of mixed classes can fall into many tiny strata, which would hardly be resampled.
            sizes = np.bincount(strata)
            strata[sizes[strata] < _FEWEST_MIXED_UNITS] = sizes.argmax()
        return strata

    @property
    def in_bag_theory(self) -> float:
        """The share of rows that a bootstrap draws at least once: 1 − (1 − 1/n)^n in a stratum of n units."""
        drawn = 1 - (1 - 1 / self._size) ** self._size
        return float(np.average(drawn, weights=self.unit_rows[self._in_order]))

    def bootstrap(self, rng: np.random.Generator, share: float = 1.0) -> Ints:
        """How often each row is drawn, with replacement."""
        picks = self._start + (rng.random(self.units) * self._size).astype(np.intp)
        if share < 1:
            picks = picks[np.arange(self.units) - self._start < np.maximum((share * self._size).round(), 1)]
        return np.bincount(self._in_order[picks], minlength=self.units)[self.unit_of_row]

    def subset(self, rng: np.random.Generator, rows: float) -> Bools:
        """As near to `rows` rows as whole units allow: never none or all, and one of each stratum first."""
        rank = np.arange(self.units) - self._start
        place = (rank + rng.random(self._stratum[-1] + 1)[self._stratum]) / self._size
        place[rank == 0] -= 1
        order = self._shuffled(rng)[np.argsort(place)]
        taken = np.abs(self.unit_rows[order[:-1]].cumsum() - rows).argmin() + 1
        chosen = np.zeros(self.units, dtype=bool)
        chosen[order[:taken]] = True
        return chosen[self.unit_of_row]

    def folds(self, rng: np.random.Generator, count: int) -> list[Bools]:
        """Parts that hold each row once."""
        fold = np.empty(self.units, dtype=np.intp)
        fold[self._shuffled(rng)] = np.arange(self.units) % count
        return [fold[self.unit_of_row] == index for index in range(min(count, self.units))]

    def _shuffled(self, rng: np.random.Generator) -> Ints:
        """The units by stratum, and at random within each."""
        return self._in_order[np.argsort(self._stratum + rng.random(self.units))]
