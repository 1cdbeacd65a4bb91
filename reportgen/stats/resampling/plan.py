"""How intervals are to be made."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Plan:
    method: Literal["auto", "bca", "percentile"] = "auto"
    resamples: int = 2000
    confidence: float = 0.95
    seed: int = 0
    jobs: int | None = None
