"""Which rows train and which are scored."""

from dataclasses import dataclass
from typing import Literal

from reportgen.inputs.dataset import Learner, Rows
from reportgen.stats.predictions import Predictions


@dataclass(frozen=True, eq=False)
class Split:
    which: Literal["all", "holdout", "test", "none"]
    scored: Rows
    """Its `predictions` hold every model that can be scored: recipes too, unless the holdout is 0."""
    train: Rows | None
    fitted: dict[str, Learner]
    """The user's fitted models, and each recipe after one fit on `train`."""
    sample: dict[str, Predictions]
    """Every model's kind of output, the reviewed one first. In-sample for a recipe without a holdout."""
