"""Do the rows without a prediction gather in some class or slice?"""

from collections.abc import Iterator

import numpy as np
from scipy.special import betainc

from reportgen.inputs.dataset import Labelled
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.data import Unpredicted
from reportgen.result.scores import Slice
from reportgen.stats.arrays import Ints

_MOST_CELLS = 1_000_000


def weighted_share(labelled: Labelled) -> float:
    return float(np.average(labelled.is_unpredicted, weights=labelled.weight))


def unpredicted_groups(labelled: Labelled) -> list[Unpredicted]:
    lacks, weight = labelled.is_unpredicted, labelled.weight
    overall, divisions = float(np.average(lacks, weights=labelled.times)), list(_divisions(labelled))
    family = sum(np.count_nonzero(np.bincount(codes)) for codes, _, _ in divisions)
    found = []
    for codes, truths, slices in divisions:
        times = np.ones(len(codes)) if labelled.times is None else labelled.times
        rows, missing = (np.bincount(codes, part).astype(np.intp) for part in (times, lacks * times))
        mass = np.bincount(codes, weight)
        shares = np.bincount(codes, lacks if weight is None else lacks * weight) / np.where(rows, mass, 1)
        # A class is no group of persons, and a rare one matters most.
        is_listed = (rows >= (1 if slices == [None] and labelled.has_classes else SMALLEST_GROUP)) & (
            shares > overall * (1 + 1e-9)
        )
        found += [
            Unpredicted(
                truth=truths[code % len(truths)],
                slice=slices[code // len(truths)],
                rows=rows[code],
                missing=missing[code],
                share=shares[code],
                p_value=min(1.0, family * betainc(missing[code], rows[code] - missing[code] + 1, overall)),
            )
            for code in np.flatnonzero(is_listed)
        ]
    return sorted(found, key=lambda group: (-group.share, -group.rows))


def _divisions(labelled: Labelled) -> Iterator[tuple[Ints, list[str | None], list[Slice | None]]]:
    """Codes that run over the truths within each slice."""
    truth, truths = labelled.truth.codes, list[str | None](labelled.truth.labels)
    yield truth, truths, [None]
    for column, slicing in labelled.by.items():
        for part in filter(None, (slicing, slicing.values)):
            slices: list[Slice | None] = [Slice(column=column, value=label) for label in part.labels]
            yield part.codes, [None], slices
            if labelled.has_classes and len(slices) * len(truths) <= _MOST_CELLS:
                yield part.codes * len(truths) + truth, truths, slices
