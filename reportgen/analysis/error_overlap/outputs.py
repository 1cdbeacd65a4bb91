"""Several members' predictions of the same rows, read in blocks so that memory stays small."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.tasks.base import Task

_BLOCK_CELLS = 1 << 19
_FIRST_ROWS = 1024


@dataclass(frozen=True, eq=False)
class MemberOutputs:
    """What each of several models, or of an ensemble's members, predicts for the same rows."""

    task: Task
    names: Sequence[str]
    outputs: Sequence[Array]
    """For each member, its class codes or numbers."""
    truth: Array
    weight: Floats | None = None

    @property
    def size(self) -> int:
        return len(self.names)

    @cached_property
    def share(self) -> Floats:
        """Each row's part of the whole weight."""
        weight = np.ones(len(self.truth)) if self.weight is None else self.weight
        return np.asarray(weight / weight.sum())

    def mean(self, values: Array) -> float:
        """Returns the weighted mean of one value a row."""
        return float(np.average(values, weights=self.weight))

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        """Yields a stretch of the rows at a time, with its outputs as (members, rows)."""
        step = max(_FIRST_ROWS, _BLOCK_CELLS // self.size)
        for start in range(0, len(self.truth), step):
            rows = slice(start, start + step)
            yield rows, np.stack([output[rows] for output in self.outputs])

    def products(self, rows: slice, values: Array) -> Floats:
        """Returns these rows' part of the mean product of each two members' values."""
        if self.weight is None:
            return np.asarray((values @ values.T).astype(float) / len(self.truth))
        return np.asarray((values * self.share[rows]) @ values.T)

    def distinct(self) -> int:
        """Returns how many members differ in their predictions.

        Most differ within the first rows, so only those that agree there are compared in full. Adding 0.0
        makes the bytes of -0.0 and 0.0 equal.
        """
        alike = defaultdict(list)
        for output in self.outputs:
            alike[(output[:_FIRST_ROWS] + 0.0).tobytes()].append(output)
        return sum(
            len({hash((output + 0.0).tobytes()) for output in group}) if len(group) > 1 else 1
            for group in alike.values()
        )
