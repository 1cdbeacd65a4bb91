"""Records of what was audited, and how."""

from typing import Literal

from reportgen.result.base import Code, Histogram, Interval, Part, Record
from reportgen.result.scores import Slice
from reportgen.wording import n_, rows

FEW_ROWS = Code("few-rows")
CLASS_IMBALANCE = Code("class-imbalance")
ROWS_DROPPED = Code("rows-dropped")
DEPENDENT_ROWS = Code("dependent-rows")

Unit = Literal["rows", "clusters", "time blocks"]
DropReason = Literal["zero weight", "no truth", "as asked", "no prediction", "across the cut", "not data"]
"""Across the cut: the row's cluster also has rows on the other side of the cut in time."""

FEWEST_UNITS = 8
"""Clusters or time blocks, below which no interval is reliable."""
DESIGN_EFFECT_THAT_MATTERS = 1.25

ClusterChoice = Literal["given", "refused", "repeats", "copies"]
"""By --cluster, by --cluster none, or found: in a column that marks repeats, or in rows that are alike."""


def units_in_words(count: int, unit: Unit) -> str:
    return {
        "rows": rows(count),
        "clusters": n_("{n} cluster", "{n} clusters", count),
        "time blocks": n_("{n} time block", "{n} time blocks", count),
    }[unit]


class ModelInfo(Record):
    name: str
    kind: Literal["predictions", "model", "estimator"]
    description: str
    """The columns it came from, or the estimator's class."""
    features: list[str] = []
    threshold: float | None = None
    skipped_metrics: dict[str, str] = {}
    """Metric name to the reason it cannot be given."""


class ClassCount(Record):
    label: str
    n: int


class Sampling(Record):
    """What the bootstrap draws."""

    unit: Unit
    units: int
    block_length: int | None = None
    """In distinct times."""
    weighted: bool
    effective_rows: float
    """Independent, equally weighted rows that would give the headline metric the same precision."""


class RepeatedId(Record):
    """A column whose groups are not resampled, though its values are like ids or its rows go together."""

    column: str
    groups: int
    design_effect: float
    """How many times larger the variance of the loss is when its groups are resampled."""
    p_value: float
    highest_effect: float | None = None
    """What the design effect could still be, at the audit's confidence."""
    marks: Literal["repeats", "sites", "groups"] | None = None
    """None unless its rows clearly go together. Sites may be a sample, and at least double the variance."""
    metric: str | None = None
    for_new_groups: Interval | None = None
    """The reviewed model's `metric`, with this column's groups resampled."""


class WithoutId(Record):
    """Rows with a gap in the column that marks repeats. Each is resampled as a case of its own."""

    rows: int
    design_effect: float
    """How many times larger the variance would be if they were repeats like the other rows."""


class Unpredicted(Record):
    """A class, a slice or a class in a slice, of which a larger share lacks a prediction than of all rows."""

    truth: str | None = None
    """A class, or a range of the true number."""
    slice: Slice | None = None
    rows: int
    missing: int
    share: float
    """By weight, where there are weights."""
    p_value: float
    """The chance of so many if gaps fell at random, allowing for the number of groups."""


class DataSummary(Record):
    source: str
    """A file's name without its folder, or the kind of object."""
    truth: str
    scored: Literal["all", "holdout", "test", "none", "unlabelled"]
    """Which rows the estimates are about: 'none' when recipes have refit results only, and 'unlabelled' when
    there are no estimates because no truth has come yet."""
    rows_read: int
    training_rows: int | None = None
    training_source: str | None = None
    test_source: str | None = None
    """The two parts of `source`, where a test set has another name than the data."""
    dropped: dict[str, int] = {}
    """Rows left out, by reason in plain words."""
    drop_reasons: dict[DropReason, int] = {}
    """The same by code."""
    where: list[str] = []
    """The conditions that chose the rows. `rows_read` counts those that meet them."""
    rows_not_chosen: int = 0
    count: str | None = None
    """The column that says how many rows each stands for. All counts of rows are then of those."""
    unpredicted_share: float = 0.0
    """Share of labelled rows that lack a prediction; by weight, where that is larger."""
    unpredicted: list[Unpredicted] = []
    """The largest share first."""
    classes: list[ClassCount] = []
    labels: list[str] = []
    """Where a row may have several."""
    levels: list[float] = []
    """Of the predicted quantiles."""
    positive: str | None = None
    prevalence: Interval | None = None
    truth_histogram: Histogram | None = None
    prediction_quantiles: list[float] = []
    """The reviewed model's scores or predicted numbers at 0%, 1%, ... 100%, each a mean of ten or more."""
    cluster: str | None = None
    cluster_choice: ClusterChoice | None = None
    time: str | None = None
    weight: str | None = None
    sampling: Sampling | None = None
    repeated_ids: list[RepeatedId] = []
    without_id: WithoutId | None = None
    undeclared_folds: list[str] = []
    """Columns that look like those of a cross-validation."""
    notes: list[str] = []
    """Choices made while reading that the reader should know of."""


class DataPart(Part):
    data: DataSummary
