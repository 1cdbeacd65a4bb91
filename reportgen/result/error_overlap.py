"""Records of how the errors of several models, or of an ensemble's members, coincide."""

from reportgen.result.base import Code, Curve, Interval, Part, Record
from reportgen.result.stability import Loss

CORRELATED_ERRORS = Code("correlated-errors")


class MemberPair(Record):
    first: str
    second: str
    correlation: float


class OverlapMatrix(Record):
    """Correlation of errors for a readable number of the members."""

    labels: list[str]
    values: list[list[float | None]]


class ErrorOverlap(Record):
    """For regression the errors are mean squared errors, and the vote is the mean prediction."""

    model: str | None = None
    """The ensemble; None for the models given side by side."""
    members: list[str]
    distinct_members: int
    rows: int | None = None
    """Those measured on: the scored rows, or a random part of very many."""
    cross_fitted: bool = False
    """No rows were held out, so each row was predicted by a fit on other rows."""
    member_error: float
    vote_error: float
    independent_vote_error: float
    joint_error_ratio: float | None
    joint_error_interval: Interval | None = None
    excess_ratio: Interval | None = None
    """The same among rows of one true class, since a class that all models miss is no shared fault."""
    excess_correlation: float | None = None
    """For numbers, the mean correlation of the errors with the truth's own part taken out."""
    effective_members: float | None
    mean_correlation: float | None
    correlation_error: float | None = None
    """Its standard error, by Fisher's transformation."""
    ensemble_error: float | None = None
    """Of the ensemble's own prediction, which need not be a vote."""
    gain: Interval | None = None
    """The average member's error less the ensemble's, or the vote's."""
    vote_is_hypothetical: bool = False
    independence_is_upper_bound: bool = False
    diversity: dict[str, float | None] = {}
    matrix: OverlapMatrix | None = None
    error_by_size: Curve | None = None
    independent_by_size: Curve | None = None
    most_redundant: list[MemberPair] = []
    most_complementary: list[MemberPair] = []
    reason: str | None = None

    @property
    def worth(self) -> float | None:
        """The effective members, unless offsetting errors make them more than there are distinct ones."""
        effective = self.effective_members
        return effective if effective is not None and effective <= self.distinct_members + 1e-9 else None


class DiversityDecomposition(Record):
    """total = member_bias + member_variance - diversity (Wood et al. 2023)."""

    model: str
    loss: Loss
    total: float
    member_bias: float
    member_variance: float
    diversity: float


class ErrorOverlapPart(Part):
    error_overlap: list[ErrorOverlap] = []
    diversity_decompositions: list[DiversityDecomposition] = []
