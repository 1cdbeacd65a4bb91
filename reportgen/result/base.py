"""What all result records share."""

from collections.abc import Iterator
from typing import Any, Literal, NewType, Self

from pydantic import BaseModel, ConfigDict

TaskName = Literal["binary", "multiclass", "regression", "item_scores", "multilabel", "quantiles"]
Verdict = Literal["pass", "fail", "inconclusive"]
Severity = Literal["critical", "warning", "note"]
Outcome = Literal["better", "worse", "indistinguishable"]
Range = tuple[float, float]
Allowance = Literal["a long tail", "unseen classes"]
Code = NewType("Code", str)
"""The code of a finding. Each is a constant in its topic's file here, so that mypy catches a misspelt one."""

SMALLEST_GROUP = 10
"""No figure is given for fewer rows, which could be told apart as persons, unless they are all the rows."""


def stretch(ends: Range, centre: float, factor: float) -> Range:
    return centre + factor * (ends[0] - centre), centre + factor * (ends[1] - centre)


class Record(BaseModel):
    """Frozen, and strict JSON: an undefined number is None, never NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Part(Record):
    """One topic's fields of the result. A topic that does not apply leaves them at their defaults."""


class Interval(Record):
    """An estimate with its confidence interval. `reason` says why a value or an end is missing."""

    value: float | None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    percentile: Range | None = None
    bca: Range | None = None
    reason: str | None = None
    unreliable: str | None = None
    """Why the interval may cover less often than it claims."""
    allowance: Allowance | None = None
    """What the sample may lack, for which one side was lengthened."""
    shortcut: str | None = None
    """What was resampled in place of single rows; `percentile` and `bca` come from the same draws."""
    monte_carlo_error: float | None = None
    """Standard deviation of the less certain end from seed to seed; 0 for a closed formula."""
    undefined_share: float = 0.0
    """Share of resamples left out because the metric was undefined on them."""
    is_infinite: bool = False
    """The estimate is plus infinity, which JSON cannot hold, so `value` is None."""

    @property
    def ends(self) -> Range | None:
        return None if self.low is None or self.high is None else (self.low, self.high)

    def clearly_differs_from(self, no_effect: float) -> bool:
        """Returns whether the interval is reliable and excludes `no_effect`, as "clearly" requires."""
        if self.ends is None or self.unreliable:
            return False
        return not self.ends[0] <= no_effect <= self.ends[1]

    def stretched(self, factor: float) -> Self:
        """With each margin `factor` times as long."""
        if self.value is None or self.ends is None:
            return self
        low, high = stretch(self.ends, self.value, factor)
        return self.model_copy(update={"low": low, "high": high})

    def moved(self, by: float) -> Self:
        """The interval of the same estimate plus a constant."""
        points = {name: x + by for name in ("value", "low", "high") if (x := getattr(self, name)) is not None}
        pairs = {name: (x[0] + by, x[1] + by) for name in ("percentile", "bca") if (x := getattr(self, name))}
        return self.model_copy(update=points | pairs)

    def corrected(self, by: float) -> Self:
        """For an estimate that was picked for being good or bad. The correction is itself unsure, so the
        interval grows on its side and keeps its other end."""
        if self.value is None or self.ends is None:
            return self.moved(by)
        ends = {"low": self.ends[0] + min(by, 0), "high": self.ends[1] + max(by, 0)}
        return self.model_copy(update={"value": self.value + by, "percentile": None, "bca": None, **ends})

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """What a reader wants; the other fields are still there."""
        for name in ("model", "against", "metric", "value", "low", "high", "method", "reason", "unreliable"):
            if (field := getattr(self, name, None)) is not None:
                yield name, float(f"{field:.4g}") if isinstance(field, float) else field


class Histogram(Record):
    edges: list[float]
    counts: list[int]
    is_open: bool = False
    """The first and last bins also hold whatever lies beyond their edges."""


class Curve(Record):
    """A line, with a pointwise band where `low` and `high` are given."""

    x: list[float]
    y: list[float]
    low: list[float] | None = None
    high: list[float] | None = None
