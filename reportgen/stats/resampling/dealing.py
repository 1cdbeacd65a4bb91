"""Deals counted rows out to random groups, without writing out the rows that they stand for."""

import numpy as np

from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.resampling.statistic import Tally

_FEWEST_HANDS = 16
"""A large count goes to at least this many groups. In fewer, its resamples would be skewed."""
_SPARE_HANDS = 20_000
"""So many are shared out evenly among the rows, and as many again by their counts."""
_BUNDLES_A_GROUP = 2


class Dealing:
    """Each counted row's parts in the groups, which vary as much as those of its single rows would.

    A row is dealt in up to one hand for each of the t rows that it stands for. With h hands, the share
    √(h/t) of it goes to h random groups, and the rest is spread evenly over all. Rows with the same number of
    hands are first added up in random bundles, so that a tally takes one pass over the rows.
    """

    def __init__(self, times: Floats, weight: Floats | None, groups: int, rng: np.random.Generator) -> None:
        from scipy.sparse import csc_array

        allowed = np.maximum(_FEWEST_HANDS, _SPARE_HANDS * np.maximum(1 / len(times), times / times.sum()))
        doublings = np.log2(np.minimum(times, allowed)).astype(np.intp)  # hands come in powers of two
        self._bundle_of_row = np.empty(len(times), dtype=np.intp)
        of_each_size, bundles = [], 0
        for doubled in np.flatnonzero(np.bincount(doublings)):
            rows = np.flatnonzero(doublings == doubled)
            bundle_of_row, group_of_hand = _bundled(len(rows), 2 ** int(doubled), groups, rng)
            self._bundle_of_row[rows] = bundles + bundle_of_row
            of_each_size.append(group_of_hand)
            bundles += len(group_of_hand)

        hands = np.concatenate([np.full(len(table), table.shape[1]) for table in of_each_size])
        places = np.concatenate([table.ravel() for table in of_each_size])
        self._shares = csc_array(
            ((1 / hands).repeat(hands), places, np.r_[0, hands.cumsum()]), shape=(groups, bundles)
        )
        """(groups, bundles): the share of each bundle that goes to each group."""
        whole = 1.0 if weight is None else weight
        self._dealt = whole * np.sqrt(2.0**doublings / times)
        self._spread = whole - self._dealt

    def by_group(self, tally: Tally) -> Floats:
        """Returns each group's part of the tally, as (groups, cells)."""
        groups, bundles = self._shares.shape
        dealt = self._shares @ tally.by_group(self._dealt, self._bundle_of_row, bundles)
        return np.asarray(dealt + tally.total(self._spread, len(self._spread)) / groups)


def _bundled(rows: int, hands: int, groups: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Returns the bundle of each of so many rows, and the group of each hand, as (bundles, hands)."""
    bundles = _BUNDLES_A_GROUP * groups
    if rows <= bundles:
        return np.arange(rows), rng.integers(groups, size=(rows, hands))
    # Each group gets equally many hands, or else what the bundles have in common would pass for variance.
    return rng.integers(bundles, size=rows), rng.permutation(bundles * hands).reshape(bundles, hands) % groups
