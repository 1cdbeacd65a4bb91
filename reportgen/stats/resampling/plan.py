"""How intervals are to be made."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Plan:
    """The settings that every bootstrap of an audit shares."""

    method: Literal["auto", "bca", "percentile"] = "auto"
    resamples: int = 2000
    confidence: float = 0.95
    seed: int = 0
    jobs: int | None = None
    count_call: Callable[[], object] | None = None
    """Called whenever a user's own function is run on a resample, to show progress."""
