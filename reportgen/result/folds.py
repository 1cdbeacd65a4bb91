"""Records of predictions that come from the user's own cross-validation."""

from reportgen.result.base import Code, Part, Record

UNDECLARED_FOLDS = Code("undeclared-folds")


class FoldScores(Record):
    model: str
    metric: str
    values: list[float | None]


class Folds(Record):
    """Predictions from cross-validation."""

    columns: list[str]
    labels: list[str]
    repeats: float
    """Predictions of a case, on average."""
    scores: list[FoldScores]


class FoldsPart(Part):
    folds: Folds | None = None
