"""What all result records share."""

import math
from collections.abc import Iterator
from typing import Any, Literal, NewType, Self

from pydantic import BaseModel, ConfigDict

TaskName = Literal["binary", "multiclass", "regression", "item_scores", "multilabel", "quantiles", "rates"]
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
    """Returns the ends with each one's distance from `centre` multiplied by `factor`."""
    return centre + factor * (ends[0] - centre), centre + factor * (ends[1] - centre)


class Record(BaseModel):
    """A part of the result. It is frozen, and is strict JSON: an undefined number is None, never NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Part(Record):
    """One topic's fields of the result. A topic that does not apply leaves them at their defaults."""


class Interval(Record):
    """An estimate with its confidence interval. `reason` says why a value or an end is missing."""

    value: float | None
    low: float | None = None
    high: float | None = None
    method: str | None = None
    """This names how the ends were worked out."""
    percentile: Range | None = None
    """These are the ends of the plain percentile bootstrap, for comparison."""
    bca: Range | None = None
    """These are the ends of the bias-corrected and accelerated bootstrap, for comparison."""
    reason: str | None = None
    unreliable: str | None = None
    """If set, this says why the interval may cover less often than it claims."""
    allowance: Allowance | None = None
    """If set, one side was lengthened because the sample may lack this."""
    allowance_shares: Range | None = None
    """If set, these shares of the lower and the upper margin allow for what the sample may lack."""
    mean_loss: float | None = None
    """If the errors have a long tail, this is their mean size, or for RMSE and R² their mean square."""
    fixed_share: float | None = None
    """If set, more rows alone would leave this share of the squared margin. It comes from the seeds of a few
    training runs, or from the few items that people checked."""
    shortcut: str | None = None
    """If set, this was resampled in place of single rows, also for `percentile` and `bca`."""
    monte_carlo_error: float | None = None
    """The less certain end has this standard deviation from seed to seed. A closed formula has 0."""
    undefined_share: float = 0.0
    """This share of the resamples was left out, because the metric was undefined on them."""
    is_infinite: bool = False
    """The estimate is plus infinity, which JSON cannot hold, so `value` is None."""

    @property
    def ends(self) -> Range | None:
        """Returns `low` and `high`, or None if either is missing."""
        return None if self.low is None or self.high is None else (self.low, self.high)

    @property
    def ends_without_allowance(self) -> Range | None:
        """Returns the ends as they would be with no allowance for what the sample may lack."""
        if self.value is None or self.ends is None or self.allowance_shares is None:
            return self.ends
        (low, high), (of_lower, of_upper) = self.ends, self.allowance_shares
        return low + of_lower * (self.value - low), high - of_upper * (high - self.value)

    def clearly_differs_from(self, no_effect: float) -> bool:
        """Returns whether the interval is reliable and excludes `no_effect`, as "clearly" requires."""
        if self.ends is None or self.unreliable:
            return False
        return not self.ends[0] <= no_effect <= self.ends[1]

    def stretched(self, factor: float) -> Self:
        """Returns the interval with each margin `factor` times as long."""
        if self.value is None or self.ends is None:
            return self
        low, high = stretch(self.ends, self.value, factor)
        return self.model_copy(update={"low": low, "high": high})

    def moved(self, by: float) -> Self:
        """Returns the interval of the same estimate plus a constant."""
        points = {"value": self.value, "low": self.low, "high": self.high}
        pairs = {"percentile": self.percentile, "bca": self.bca}
        moved_points = {name: point + by for name, point in points.items() if point is not None}
        moved_pairs = {name: (pair[0] + by, pair[1] + by) for name, pair in pairs.items() if pair}
        return self.model_copy(update=moved_points | moved_pairs)

    def corrected(self, by: float, limits: Range) -> Self:
        """Returns the interval of an estimate that was picked for being good or bad, corrected by `by`.

        The correction is itself unsure, so the interval grows on its side and keeps its other end.
        No figure leaves `limits`, the values that the metric can take.
        """
        if self.value is not None:
            by = min(max(by, limits[0] - self.value), limits[1] - self.value)
        if self.value is None or self.ends is None:
            return self.moved(by)
        ends = {
            "low": max(self.ends[0] + min(by, 0), limits[0]),
            "high": min(self.ends[1] + max(by, 0), limits[1]),
        }
        return self.model_copy(update={"value": self.value + by, "percentile": None, "bca": None, **ends})

    def __float__(self) -> float:
        """Returns the estimate as a number, which is NaN if it is undefined."""
        if self.value is None:
            return math.inf if self.is_infinite else math.nan
        return self.value

    def __round__(self, digits: int | None = None) -> float:
        return round(float(self), digits)

    def __format__(self, spec: str) -> str:
        """Returns the estimate as a number, as in `f"{estimate:.1%}"`. Without a format, the ends follow."""
        return format(float(self), spec) if spec else str(self)

    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """Yields only the fields that a reader wants to see printed."""
        for name in ("model", "against", "metric", "value", "low", "high", "method", "reason", "unreliable"):
            field = getattr(self, name, None)
            if field is not None:
                yield name, float(f"{field:.4g}") if isinstance(field, float) else field


class Histogram(Record):
    """Counts of values in bins. There is one more edge than there are counts."""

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
