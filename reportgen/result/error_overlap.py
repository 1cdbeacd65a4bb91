"""Records of how the errors of several models, or of an ensemble's members, coincide."""

from reportgen.result.base import Code, Curve, Interval, Part, Record
from reportgen.result.stability import Loss

CORRELATED_ERRORS = Code("correlated-errors")


class MemberPair(Record):
    """Two members, and the correlation of their errors."""

    first: str
    second: str
    correlation: float


class OverlapMatrix(Record):
    """The correlations of errors between as many of the members as a chart can show."""

    labels: list[str]
    values: list[list[float | None]]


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
