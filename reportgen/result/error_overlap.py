"""Records of how the errors of several models, or of an ensemble's members, coincide."""

from typing import Literal

from reportgen.result.base import Code, Curve, Interval, Part, Record
from reportgen.result.digits import decimals_for, number, span
from reportgen.result.stability import LOSS_NAMES, Loss
from reportgen.wording import _

CORRELATED_ERRORS = Code("correlated-errors")

ScoreLoss = Literal["ranking", "brier"]
"""A loss of a classifier's scores. 'ranking' is 1 - ROC AUC."""


class MemberPair(Record):
    """Two members, and the correlation of their errors."""

    first: str
    second: str
    correlation: float


class OverlapMatrix(Record):
    """The correlations of errors between as many of the members as a chart can show."""

    labels: list[str]
    values: list[list[float | None]]


class CombinedLoss(Record):
    """One loss of an ensemble, beside that of its average member."""

    loss: ScoreLoss | Literal["zero_one", "squared"]
    member: float
    ensemble: float
    gain: Interval
    """This is `member` less `ensemble`."""
    by_size: Curve | None = None
    """This gives the loss by the number of members, combined with equal weights."""
    independent_by_size: Curve | None = None
    """This gives the same for members that err independently."""

    @property
    def share_gained(self) -> float:
        """Returns the gain as a share of the average member's loss."""
        return 1 - self.ensemble / self.member if self.member > 0 else 0.0

    def in_words(self) -> str:
        """Returns the two losses and the interval of the gain as a sentence."""
        decimals = decimals_for(self.gain)
        return _(
            "Combining the members takes the {loss} from {member} to {ensemble} (saving {range}).",
            loss=_(LOSS_NAMES[self.loss]),
            member=number(self.member, decimals),
            ensemble=number(self.ensemble, decimals),
            range=span(self.gain),
        )


class ErrorOverlap(Record):
    """How far the members of an ensemble, or rival models, go wrong on the same rows.

    Errors are error rates. For regression they are mean squared errors, and the vote is the mean prediction.
    """

    model: str | None = None
    """This is the ensemble. It is None for models that were given side by side."""
    members: list[str]
    distinct_members: int
    """This many members are left when those with the same predictions count once."""
    rows: int | None = None
    """It was measured on this many rows: the scored ones, or a random part of very many."""
    cross_fitted: bool = False
    """No rows were held out, so each row was predicted by a fit on other rows."""
    member_error: float
    """The average member has this error."""
    vote_error: float
    """The members' vote has this error."""
    independent_vote_error: float
    """The vote would have this error if the members erred independently."""
    joint_error_ratio: float | None
    """Two members are both wrong this many times as often as if they erred independently."""
    joint_error_interval: Interval | None = None
    excess_ratio: Interval | None = None
    """This is the same ratio among rows of one true class, since a class that all models miss is no shared
    fault."""
    excess_correlation: float | None = None
    """For numbers, this is the mean correlation of the errors with the truth's own part taken out."""
    effective_members: float | None
    """The members are worth this many independent ones."""
    mean_correlation: float | None
    correlation_error: float | None = None
    """This is the standard error of `mean_correlation`, by Fisher's transformation."""
    ensemble_error: float | None = None
    """The ensemble's own prediction, which need not be a vote, has this error."""
    gain: Interval | None = None
    """This is the average member's error less the ensemble's, or less the vote's."""
    vote_is_hypothetical: bool = False
    """The ensemble does not predict by a vote, as boosting and stacking do not."""
    independence_is_upper_bound: bool = False
    """Independent errors would give at most `independent_vote_error`."""
    diversity: dict[str, float | None] = {}
    """These are measures of how much the members differ, by name."""
    matrix: OverlapMatrix | None = None
    error_by_size: Curve | None = None
    """This gives the vote's error by the number of members."""
    independent_by_size: Curve | None = None
    """This gives the same for members that err independently."""
    most_redundant: list[MemberPair] = []
    most_complementary: list[MemberPair] = []
    reason: str | None = None
    score_losses: list[CombinedLoss] = []
    """These are the losses of an ensemble that gives scores. Of very many members, a part is measured."""
    judged_by: ScoreLoss | None = None
    """The audit's headline is a metric of scores, for which this loss stands. If None, the error does."""
    score_matrix: OverlapMatrix | None = None
    """With `judged_by`, these are the correlations of the members' scores among rows of one true class."""

    def losses(self, *, is_number: bool) -> list[CombinedLoss]:
        """Returns each loss beside the average member's. The first is the one that it is judged by."""
        error = CombinedLoss(
            loss="squared" if is_number else "zero_one",
            member=self.member_error,
            ensemble=self.vote_error if self.ensemble_error is None else self.ensemble_error,
            gain=self.gain or Interval(value=None),
            by_size=self.error_by_size,
            independent_by_size=self.independent_by_size,
        )
        return sorted([error, *self.score_losses], key=lambda combined: combined.loss != self.judged_by)

    @property
    def worth(self) -> float | None:
        """Returns the effective members, or None if offsetting errors make them more than there are distinct
        ones."""
        effective = self.effective_members
        return effective if effective is not None and effective <= self.distinct_members + 1e-9 else None


class DiversityDecomposition(Record):
    """An ensemble's loss in parts: total = member_bias + member_variance - diversity (Wood et al. 2023)."""

    model: str
    loss: Loss
    total: float
    member_bias: float
    member_variance: float
    diversity: float


class ErrorOverlapPart(Part):
    """The result's fields on errors that coincide."""

    error_overlap: list[ErrorOverlap] = []
    diversity_decompositions: list[DiversityDecomposition] = []
