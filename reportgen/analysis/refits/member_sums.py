"""Bias, variance and diversity of an ensemble that averages its members (Wood et al. 2023)."""

import numpy as np

from reportgen.analysis.shared.members import Averaged
from reportgen.result.error_overlap import DiversityDecomposition
from reportgen.stats.arrays import Array, Bools, Floats, Ints


class MemberSums:
    """Running sums, over the refits, of each member's residuals on a few rows."""

    def __init__(self, truth: Array, rows: Ints) -> None:
        self._rows, self._truth = rows, truth[rows]
        self._count, self._member_loss, self._ensemble_loss = np.zeros((3, len(rows)))
        self._residuals: Floats | None = None
        self._shares = np.zeros(0)

    def add(self, members: Averaged, in_bag: Bools | None) -> None:
        """Adds one refit's members. Rows that are `in_bag` were trained on, and do not count."""
        outputs, self._shares = members.outputs, members.shares
        if outputs.ndim == 3:  # (members, rows, classes)
            one_hot_truth = self._truth[:, None] == np.arange(outputs.shape[2])
            residuals = outputs - one_hot_truth
        else:
            residuals = (outputs - self._truth)[..., None]
        unseen = np.ones(len(self._rows), dtype=bool) if in_bag is None else ~in_bag[self._rows]
        residuals[:, ~unseen] = 0
        self._count += unseen
        self._residuals = residuals if self._residuals is None else self._residuals + residuals
        self._member_loss += self._shares @ np.vecdot(residuals, residuals)
        self._ensemble_loss += (np.tensordot(self._shares, residuals, 1) ** 2).sum(axis=1)

    def decomposition(
        self, model: str, weight: Floats | None, *, is_number: bool
    ) -> DiversityDecomposition | None:
        """Returns the loss as member bias + member variance − diversity.

        Only rows that two refits predicted count. Returns None if there are none.
        """
        usable = self._count >= 2
        if self._residuals is None or not usable.any():
            return None
        count = self._count[usable]
        mean_residual = self._residuals[:, usable] / count[:, None]
        member_loss, ensemble_loss = self._member_loss[usable] / count, self._ensemble_loss[usable] / count
        squared_bias = self._shares @ np.vecdot(mean_residual, mean_residual)
        # With Bessel's correction, so that the noise in the mean of a few refits does not count as bias.
        variance = (member_loss - squared_bias).clip(0) * count / (count - 1)
        mean_member_loss, total, member_variance = np.average(
            [member_loss, ensemble_loss, variance],
            axis=1,
            weights=None if weight is None else weight[self._rows][usable],
        ).tolist()
        return DiversityDecomposition(
            model=model,
            loss="squared" if is_number else "brier",
            total=total,
            member_bias=mean_member_loss - member_variance,
            member_variance=member_variance,
            diversity=max(mean_member_loss - total, 0.0),
        )
