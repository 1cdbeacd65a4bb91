"""Records of truth that may reach a model through its training rows or its columns."""

from typing import Literal

from reportgen.result.base import Code, Interval, Part, Record

TRAIN_TEST_OVERLAP = Code("train-test-overlap")
LEAKING_FEATURE = Code("leaking-feature")


class SharedRows(Record):
    """What the scored rows, or without a holdout the out-of-bag rows, share with the training rows."""

    rows: int
    identical: Interval
    """Share of them with the features and the truth of a training row."""
    by_chance: Interval
    """The share that coincidence would give, as it does when the columns have few values."""
    in_training_clusters: int = 0
    not_after_training: int = 0
    """Scored rows that are no later than the last training row."""


class TellingFeature(Record):
    column: str
    models: list[str]
    """Those that read it."""
    metric: Literal["balanced_accuracy", "r2"]
    """R² is of ranks."""
    score: Interval
    """Cross-validated, of a model that sees this column alone."""


class Leakage(Record):
    shared_rows: SharedRows | None = None
    columns_checked: int = 0
    telling_features: list[TellingFeature] = []
    """The few columns that say most about the truth on their own, the strongest first."""


class LeakagePart(Part):
    leakage: Leakage | None = None
