"""What all result records share."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

Task = Literal["binary", "multiclass", "regression"]
Verdict = Literal["pass", "fail", "inconclusive"]
Severity = Literal["critical", "warning", "note"]
Outcome = Literal["better", "worse", "indistinguishable"]
Range = tuple[float, float]

SMALLEST_GROUP = 10
"""No figure is given for fewer rows, which could be told apart as persons, unless they are all the rows."""


class Record(BaseModel):
    """Frozen, and strict JSON: an undefined number is None, never NaN."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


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
    allowance: str | None = None
    """What the sample may lack, for which one side was lengthened: 'a long tail' or 'unseen classes'."""
    shortcut: str | None = None
    """What was resampled in place of single rows; `percentile` and `bca` come from the same draws."""
    monte_carlo_error: float | None = None
    """Standard deviation of the less certain end from seed to seed; 0 for a closed formula."""
    undefined_share: float = 0.0
    """Share of resamples left out because the metric was undefined on them."""

    @property
    def ends(self) -> Range | None:
        return None if self.low is None or self.high is None else (self.low, self.high)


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
