"""Widens a mean over classes for the rare classes that a sample may have missed."""

from dataclasses import replace

import numpy as np

from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.quantiles import Ends
from reportgen.stats.intervals.unseen import is_notably_longer
from reportgen.stats.resampling.bootstrap import Draws

UNSEEN_PER_SINGLETON = 3.0
"""Classes that are allowed for, for each class with one row; a rare class of m rows counts 1/m as much."""

RARE_SHARE, RARE_ROWS = 0.5, 40
"""A rare class has less than this much of an even share, and fewer rows. Others suggest no unseen ones."""

SCARCE_ROWS = 5
"""A class with fewer rows is scarce."""

SCARCE_CLASSES, SCARCE_SHARE, ENOUGH_ROWS_A_CLASS = 3, 0.25, 60
"""With this many scarce classes, this share of all, and fewer rows a class, the allowance falls short."""

_FEWEST_ROWS_OF_A_DESIGN = 30  # fewer rows are often even by chance


def are_even_by_design(rows: Floats) -> bool:
    """Returns whether these counts of rows are too alike to be those of a random sample.

    However common the classes are, the counts of those that chance draws have a variance of at least their
    mean less one. Equal counts have under half of that even after a third of the rows are lost.
    """
    return bool(rows.sum() >= _FEWEST_ROWS_OF_A_DESIGN and rows.var() <= (rows.mean() - 1) / 2)


def unseen_classes(rows: Floats) -> float:
    """Returns how many classes the population may have beyond those with these counts of rows.

    Where the classes seen are ever rarer, as many again lie just out of sight: the reasoning of Good (1953).
    A test set that was made to have as many rows of each class lacks none.
    """
    if are_even_by_design(rows):
        return 0.0
    rare_below = min(RARE_SHARE * rows.mean(), RARE_ROWS)
    # Rarity is 1 for a class of one or two rows, and falls to 0 at `rare_below` rows.
    rarity = np.where(rows <= 2, 1, np.maximum(1 - rows / rare_below, 0))
    return UNSEEN_PER_SINGLETON * float((rarity / rows).sum())


def scarce_classes(rows: Floats) -> int:
    """Returns the number of scarce classes if they suggest that many others were missed, and otherwise 0.

    Equally common classes suggest nothing, however small. Their counts have a variance of at most their mean.
    """
    scarce = int(np.count_nonzero(rows < SCARCE_ROWS))
    is_uneven = rows.var() > 2 * rows.mean()
    are_many = scarce >= max(SCARCE_CLASSES, SCARCE_SHARE * len(rows))
    return scarce if is_uneven and are_many and rows.mean() < ENOUGH_ROWS_A_CLASS else 0


def with_unseen_classes(ends: Ends, draws: Draws, level: float, rows: Floats, ignorant: float) -> Ends:
    """Returns the ends of a mean over classes, widened for the classes that the sample may have missed.

    `rows` counts the rows of each class that was seen. `ignorant` is the model's score on one that it does
    not know.
    """
    unseen = level * unseen_classes(rows)
    if draws.parts:
        ignorant = 0.0  # two models do not differ on a class that neither knows
    if len(rows) < 2 or not unseen:
        return ends
    low, high = (end + (ignorant - end) * unseen / (len(rows) + unseen) for end in (ends.low, ends.high))
    wider = replace(ends, low=min(low, ends.low), high=max(high, ends.high))
    is_notable = is_notably_longer(wider.high - wider.low, ends.high - ends.low)
    return replace(wider, allowance="unseen classes") if is_notable else wider
