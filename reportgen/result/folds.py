"""Records of predictions that come from the user's own cross-validation."""

from reportgen.result.base import Code, Part, Record

UNDECLARED_FOLDS = Code("undeclared-folds")


class FoldScores(Record):
    """One model's score on one metric in each fold, in the order of `Folds.labels`."""

    model: str
    metric: str
    values: list[float | None]


class Folds(Record):
    """The folds of the cross-validation that the predictions came from."""

    columns: list[str]
    """These columns say which fold a row is in."""
    labels: list[str]
    repeats: float
    """A case is predicted this many times, on average."""
    scores: list[FoldScores]


class FoldsPart(Part):
    """The result's fields on the user's cross-validation."""

    folds: Folds | None = None
