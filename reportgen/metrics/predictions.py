"""One model's predictions beside the truth: what a metric is computed from."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from reportgen.result.base import TaskName
from reportgen.stats.arrays import Array, Floats

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Predictions:
    """Classes are codes 0..n_classes-1; in a binary task 1 is the positive class."""

    task: TaskName
    truth: Array
    pred: Array | None = None
    """Class codes, or numbers for regression. None for a ranking without a threshold."""
    score: Floats | None = None
    """Binary: (rows,), for the positive class. Multiclass: (rows, n_classes)."""
    n_classes: int = 0
    is_probability: bool = False
    threshold: float | None = None
    """The cut that made `pred` from `score`, if one did."""
    parts: Mapping[str, Array] = field(default_factory=dict)
    """Further values for each row, in a task that has several."""
    form: Any = None
    """What all of those rows share: the kind of marks, the labels or the levels."""

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Array) -> "Predictions":
        return replace(
            self,
            truth=self.truth[rows],
            pred=None if self.pred is None else self.pred[rows],
            score=None if self.score is None else self.score[rows],
            parts={name: values[rows] for name, values in self.parts.items()},
        )


def shared_by_metrics(work: Callable[[Predictions], T]) -> Callable[[Predictions], T]:
    """Keeps the answer for a thread's last two models, as long as they live: it holds the user's rows."""
    own = threading.local()

    def shared(predictions: Predictions) -> T:
        kept: WeakKeyDictionary[Predictions, T] = vars(own).setdefault("kept", WeakKeyDictionary())
        if (answer := kept.get(predictions)) is None:
            for older in list(kept)[:-1]:
                kept.pop(older, None)
            answer = kept[predictions] = work(predictions)
        return answer

    return shared
