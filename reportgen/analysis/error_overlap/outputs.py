"""Several members' predictions of the same rows, read in blocks so that memory stays small."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.tasks.base import Task

_BLOCK_CELLS = 1 << 19
_GLANCE = 1024


@dataclass(frozen=True, eq=False)
class MemberOutputs:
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
        return float(np.average(values, weights=self.weight))

    def blocks(self) -> Iterator[tuple[slice, Array]]:
        """Rows, and the outputs for them as (members, rows)."""
        step = max(_GLANCE, _BLOCK_CELLS // self.size)
        for start in range(0, len(self.truth), step):
            rows = slice(start, start + step)
            yield rows, np.stack([output[rows] for output in self.outputs])

    def products(self, rows: slice, values: Array) -> Floats:
        """(members, members): these rows' part of the mean product of two members' values."""
        if self.weight is None:
            return np.asarray((values @ values.T).astype(float) / len(self.truth))
        return np.asarray((values * self.share[rows]) @ values.T)

    def distinct(self) -> int:
        """Members differ when their predictions do. Most differ within the first rows."""
        alike = defaultdict(list)
        for output in self.outputs:
            alike[(output[:_GLANCE] + 0.0).tobytes()].append(output)
        return sum(
            len({hash((output + 0.0).tobytes()) for output in group}) if len(group) > 1 else 1
            for group in alike.values()
        )
