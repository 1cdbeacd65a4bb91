"""Do the rows without a prediction gather in some class or slice?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc

from reportgen.inputs.dataset import Labelled
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.data import Unpredicted
from reportgen.result.scores import Slice
from reportgen.stats.arrays import Ints

_MOST_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class _Division:
    """One way to divide the rows into groups: by their truth, by a --by column, or by both."""

    codes: Ints
    """Each row's group. With both, the codes run over the truths within each slice."""
    truths: Sequence[str] = ()
    slices: Sequence[Slice] = ()

    def truth_of(self, code: int) -> str | None:
        return self.truths[code % len(self.truths)] if self.truths else None

    def slice_of(self, code: int) -> Slice | None:
        return self.slices[code // max(len(self.truths), 1)] if self.slices else None


def weighted_share(labelled: Labelled) -> float:
    """Returns the share of the labelled rows' weight that lacks a prediction."""
    return float(np.average(labelled.is_unpredicted, weights=labelled.weight))


def unpredicted_groups(labelled: Labelled) -> list[Unpredicted]:
    """Returns the groups that lack predictions more often than the rows as a whole, the worst first.

    Each p-value is the binomial tail, adjusted for the number of groups by Bonferroni's rule.
    """
    lacks, weight = labelled.is_unpredicted, labelled.weight
    times = np.ones(len(lacks)) if labelled.times is None else labelled.times
    overall = float(np.average(lacks, weights=labelled.times))
    divisions = list(_divisions(labelled))
    family = sum(np.count_nonzero(np.bincount(division.codes)) for division in divisions)
    groups = []
    for division in divisions:
        codes = division.codes
        rows = np.bincount(codes, times).astype(np.intp)
        missing = np.bincount(codes, lacks * times).astype(np.intp)
        missing_weight = np.bincount(codes, lacks if weight is None else lacks * weight)
        shares = missing_weight / np.where(rows, np.bincount(codes, weight), 1)
        # A class is no group of persons, and a rare one matters most.
        fewest = 1 if labelled.has_classes and not division.slices else SMALLEST_GROUP
        groups += [
            Unpredicted(
                truth=division.truth_of(code),
                slice=division.slice_of(code),
                rows=rows[code],
                missing=missing[code],
                share=shares[code],
                p_value=min(1.0, family * betainc(missing[code], rows[code] - missing[code] + 1, overall)),
            )
            for code in np.flatnonzero((rows >= fewest) & (shares > overall * (1 + 1e-9))).tolist()
        ]
    return sorted(groups, key=lambda group: (-group.share, -group.rows))


def _divisions(labelled: Labelled) -> Iterator[_Division]:
    """Yields the division by truth, and for each --by column that by slice and by class within slice."""
    truth, truths = labelled.truth.codes, labelled.truth.labels
    yield _Division(truth, truths=truths)
    for column, shown in labelled.by.items():
        for slicing in filter(None, (shown, shown.values)):
            slices = [Slice(column=column, value=label) for label in slicing.labels]
            yield _Division(slicing.codes, slices=slices)
            if labelled.has_classes and len(slices) * len(truths) <= _MOST_CELLS:
                yield _Division(slicing.codes * len(truths) + truth, truths, slices)
