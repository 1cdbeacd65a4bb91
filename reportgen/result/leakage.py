"""Records of truth that may reach a model through its training rows or its columns."""

from typing import Literal

from reportgen.result.base import Code, Interval, Part, Record

TRAIN_TEST_OVERLAP = Code("train-test-overlap")
LEAKING_FEATURE = Code("leaking-feature")


class SharedRows(Record):
    """What the scored rows, or without a holdout the out-of-bag rows, share with the training rows."""

    rows: int
    identical: Interval
    """This share of them has the features and the truth of a training row."""
    by_chance: Interval
    """Coincidence would give this share, as it does when the columns have few values."""
    in_training_clusters: int = 0
    """This many belong to a cluster that also has training rows."""
    not_after_training: int = 0
    """This many are no later than the last training row."""


class TellingFeature(Record):
    """A column, and how well it predicts the truth on its own."""

    column: str
    models: list[str]
    """These models read the column."""
    metric: Literal["balanced_accuracy", "r2"]
    """R² is worked out on ranks."""
    score: Interval
    """This is the cross-validated score of a model that sees this column alone."""


class Leakage(Record):
    """The signs that the truth reaches a model through its training rows or its columns."""

    shared_rows: SharedRows | None = None
    columns_checked: int = 0
    telling_features: list[TellingFeature] = []
    """These few columns say most about the truth on their own. The strongest comes first."""


class LeakagePart(Part):
    """The result's fields on leakage."""

    leakage: Leakage | None = None
