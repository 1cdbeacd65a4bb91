"""How much of the model's loss a watched column's shift accounts for."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.distributions import Values, bins_of
from reportgen.result.drift import Distribution
from reportgen.stats.arrays import Floats
from reportgen.stats.resampling.statistic import Tally


@dataclass(frozen=True, eq=False)
class Losses:
    """Each of today's rows' loss, beside the watched columns."""

    losses: Floats
    weight: Floats | None
    watched: Mapping[str, Values]

    @classmethod
    def of(cls, context: Context) -> "Losses | None":
        """Returns the first metric's losses, or without outcomes the model's own chances of error."""
        model, rows = context.predictions, context.rows
        if not rows.watched:
            return None
        if context.is_labelled:
            of_rows = (metric.row_loss for metric in context.metrics if not metric.why_not(model))
            loss_of = next(filter(None, of_rows), None)
            losses = None if loss_of is None else np.asarray(loss_of(model), dtype=float)
        elif model.is_probability and model.score is not None and context.task.is_of_one_value:
            score = model.score
            losses = np.minimum(score, 1 - score) if score.ndim == 1 else 1 - score.max(axis=1)
        else:
            losses = None
        if losses is None or losses.shape != (len(rows),) or not (np.isfinite(losses).all() and losses.any()):
            return None
        return cls(losses, context.bootstrap.design.weight, rows.watched)

    def added_by(self, column: str, before: Distribution) -> float | None:
        """Returns the share of the mean loss that would go if the column's bins had their earlier shares."""
        if column not in self.watched:
            return None
        codes, width = bins_of(before, self.watched[column]), len(before.shares)
        mass, losses = (
            Tally(values, codes, width).total(self.weight, len(codes)) for values in (None, self.losses)
        )
        mean = losses.sum() / mass.sum()
        excess = (losses - mean * mass) / np.maximum(mass, 1e-300)
        earlier = np.array([share or 0 for share in before.shares])
        return round(float((mass / mass.sum() - earlier) @ excess / abs(mean)), 3) if mean else None
