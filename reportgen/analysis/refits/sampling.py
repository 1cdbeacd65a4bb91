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
    PARTS = 107

    def rng(self, seed: int, index: int = 0) -> np.random.Generator:
        """Returns the generator for round `index` of this stream."""
        return np.random.default_rng([seed, self, index])


def model_seed(seed: int, index: int = 0, stream: int = 0) -> int:
    """Returns the seed for an estimator's fit number `index`. Each `stream` gives other seeds."""
    # Stream k takes draw number k of this fit's generator. A seed must fit a signed 32-bit integer.
    return int(Stream.MODEL.rng(seed, index).integers(2**31, size=stream + 1)[-1])


def some_rows(rows: int, most: int, seed: int) -> Ints:
    """Returns the positions of all the rows, or of a random `most` of them if there are more."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(Stream.SAMPLE.rng(seed).choice(rows, most, replace=False))


def on_rows(bootstrap: Bootstrap, rows: Ints) -> Bootstrap:
    """Returns a bootstrap with the same design and plan, for only these rows."""
    if len(rows) == bootstrap.design.rows:
        return bootstrap
    return Bootstrap(bootstrap.design.take(rows), bootstrap.plan)


class Sampler:
    """Draws training sets.

    It draws whole units, which are single rows, clusters or blocks of time. For a classifier it draws them
    within strata, one for each class.
    """

    def __init__(self, rows: Rows, task: Task) -> None:
        watch, classes = [task.truth_series(rows.truth)], task.strata(rows.truth)
        design = make_design(len(rows), cluster=rows.cluster, time=rows.time, watch=watch)
        self.rows, self.units, self.unit = len(rows), design.units, design.unit
        self.unit_of_row = np.arange(self.rows) if design.codes is None else design.codes
        self.unit_rows = np.bincount(self.unit_of_row)
        self.is_stratified = classes is not None and design.unit != "time blocks"

        if classes is not None and self.is_stratified:
            strata = self._strata(classes)
        else:
            strata = np.zeros(self.units, np.intp)
        # From here on, arrays run over the units in the order of their strata.
        self._in_order = np.argsort(strata, kind="stable")
        self._stratum = strata[self._in_order]
        sizes = np.bincount(strata)
        self._stratum_start = (sizes.cumsum() - sizes)[self._stratum]
        self._stratum_size = sizes[self._stratum]

    def _strata(self, truth: Ints) -> Ints:
        """Returns each unit's stratum, which is that of the rarest class in it."""
        rarest_first = np.argsort(np.bincount(truth), kind="stable")
        rarity = np.argsort(rarest_first)[truth]  # 0 for a row of the rarest class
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
        drawn = 1 - (1 - 1 / self._stratum_size) ** self._stratum_size
        return float(np.average(drawn, weights=self.unit_rows[self._in_order]))

    def bootstrap(self, rng: np.random.Generator, share: float = 1.0) -> Ints:
        """Returns how often each row is drawn, in `share` of a full draw with replacement."""
        # Each unit is replaced by a random one of its own stratum.
        picks = self._stratum_start + (rng.random(self.units) * self._stratum_size).astype(np.intp)
        if share < 1:
            rank_in_stratum = np.arange(self.units) - self._stratum_start
            draws_in_stratum = np.maximum((share * self._stratum_size).round(), 1)
            picks = picks[rank_in_stratum < draws_in_stratum]
        return np.bincount(self._in_order[picks], minlength=self.units)[self.unit_of_row]

    def subset(self, rng: np.random.Generator, rows: float, avoided: Bools | None = None) -> Bools:
        """Returns a mask of about `rows` rows, drawn without replacement and in whole units.

        It never takes none or all, and it takes one unit of each stratum before any second one. It takes
        no row of `avoided`, which marks whole units.
        """
        # Each stratum's units are spaced evenly from 0 to 1, so any first part of the order is in proportion.
        rank_in_stratum = np.arange(self.units) - self._stratum_start
        offsets = rng.random(self._stratum[-1] + 1)
        place = (rank_in_stratum + offsets[self._stratum]) / self._stratum_size
        place[rank_in_stratum == 0] -= 1  # each stratum's first unit comes before all others
        is_avoided = np.zeros(self.units, dtype=bool)
        if avoided is not None:
            is_avoided[self.unit_of_row[avoided]] = True
        order = self._shuffled(rng, last=is_avoided)[np.argsort(place)]
        # Some unit must be left out: the avoided ones, or else the last.
        order = order[:-1] if avoided is None else order[~is_avoided[order]]
        rows_so_far = self.unit_rows[order].cumsum()
        taken = np.abs(rows_so_far - rows).argmin() + 1
        chosen = np.zeros(self.units, dtype=bool)
        chosen[order[:taken]] = True
        return chosen[self.unit_of_row]

    def folds(self, rng: np.random.Generator, count: int) -> list[Bools]:
        """Returns a mask for each of `count` stratified folds, or for fewer if the units are fewer."""
        fold = np.empty(self.units, dtype=np.intp)
        fold[self._shuffled(rng)] = np.arange(self.units) % count
        return [fold[self.unit_of_row] == index for index in range(min(count, self.units))]

    def _shuffled(self, rng: np.random.Generator, last: Bools | None = None) -> Ints:
        """Returns the units in the order of their strata, and within each at random but for those `last`."""
        within = rng.random(self.units)
        if last is not None:
            # Those that go last get the upper half of [0, 1), so that no key reaches the next stratum.
            within = (within + last[self._in_order]) / 2
        return self._in_order[np.argsort(self._stratum + within)]
