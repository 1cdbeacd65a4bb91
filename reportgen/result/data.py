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
"""Why a row was left out. "across the cut" means that its cluster has rows on both sides of the cut in
time."""

NO_CLASS = "(not a class)"
"""The label that replaces every rare answer which matches no class. It is stored and compared between runs,
so it is not translated."""

FEWEST_UNITS = 8
"""With fewer clusters or time blocks than this, no interval is reliable."""
DESIGN_EFFECT_THAT_MATTERS = 1.25
"""Dependence between rows matters once it multiplies the variance by this much."""

ClusterChoice = Literal["given", "refused", "repeats", "copies"]
"""How the clusters were settled: by --cluster, by --cluster none, from a column that marks repeats, or from
rows that are copies of each other."""


def units_in_words(count: int, unit: Unit) -> str:
    """Returns a count with its unit, such as '8 clusters'."""
    return {
        "rows": rows(count),
        "clusters": n_("{n} cluster", "{n} clusters", count),
        "time blocks": n_("{n} time block", "{n} time blocks", count),
    }[unit]


class ModelInfo(Record):
    """One of the audited models, and how it was given."""

    name: str
    kind: Literal["predictions", "model", "estimator"]
    """It was given as columns of predictions, as a fitted model, or as an estimator to be fitted."""
    description: str
    """This names the columns that it came from, or the estimator's class."""
    features: list[str] = []
    runs: list[str] = []
    """If it is a group of training runs, these are their names. Its scores are their means."""
    threshold: float | None = None
    """A row is flagged from this score up."""
    skipped_metrics: dict[str, str] = {}
    """For each metric that the model cannot give, this has the reason."""


class ClassCount(Record):
    """A class, and the number of rows that truly belong to it."""

    label: str
    n: int
    share: float | None = None
    """In an engine's sample with weights, the class has this share of the whole table."""


class Sampling(Record):
    """What the bootstrap draws: rows, clusters of rows, or blocks of time."""

    unit: Unit
    units: int
    """The scored rows hold this many of those units."""
    block_length: int | None = None
    """A block spans this many distinct times."""
    weighted: bool
    effective_rows: float
    """This many independent, equally weighted rows would give the headline metric the same precision."""


class RepeatedId(Record):
    """A column whose groups are not resampled, though its values are like ids or its rows go together."""

    column: str
    groups: int
    design_effect: float
    """The variance of the loss is this many times larger when the column's groups are resampled."""
    p_value: float
    highest_effect: float | None = None
    """The design effect could still be this large, at the audit's confidence."""
    marks: Literal["repeats", "sites", "groups"] | None = None
    """This says what the groups seem to be, and is None unless their rows clearly go together. "sites" may be
    a sample of all sites, and at least double the variance."""
    metric: str | None = None
    for_new_groups: Interval | None = None
    """This is the reviewed model's `metric`, with this column's groups resampled."""


class WithoutId(Record):
    """Rows with a gap in the column that marks repeats. Each is resampled as a case of its own."""

    rows: int
    design_effect: float
    """The variance would be this many times larger if they were repeats like the other rows."""


class Unpredicted(Record):
    """A class, a slice or a class in a slice, of which a larger share lacks a prediction than of all rows."""

    truth: str | None = None
    """This is a class, or a range of the true number."""
    slice: Slice | None = None
    rows: int
    missing: int
    """This many of the `rows` have no prediction."""
    share: float
    """This share has no prediction, by weight where there are weights."""
    p_value: float
    """This is the chance of so many if gaps fell at random, allowing for the number of groups."""


class Reduction(Record):
    """How an engine made a table small enough to audit."""

    method: Literal["counts", "rows", "clusters"]
    """It counted all the rows, or drew a random sample of rows or of whole clusters."""
    engine: str
    source: str
    """This is the name of the table."""
    rows: int
    """The table has this many rows that meet the conditions."""
    drawn: int | None = None
    """The sample has this many."""
    is_rounded: bool = False
    """Scores that are nearly equal were counted together."""
    is_weighted: bool = False
    """Rare classes, small slices or extreme rows had a higher chance to be drawn, and so weigh less."""
    whole_below: int = 0
    """A slice with fewer rows than this in the sample has no others in the table."""
    column: str | None = None
    """This is the name of the column of counts or weights that it added, if the table had none."""

    def fewest_drawn_of(self, rows: int) -> int:
        """Returns about the fewest rows that the sample can have of a slice with so many in the table."""
        if self.drawn is None:
            return rows
        # A sample that favours small slices may be three times as large as its usual rate would make it.
        return max(min(rows, self.whole_below), rows * self.drawn // self.rows // 6)


class DataSummary(Record):
    """The rows that were read, those that were left out, and the roles of the columns."""

    source: str
    """This is a file's name without its folder, or the kind of object."""
    is_source_named: bool = True
    """The source is more than the kind of object, and so tells a reader something."""
    truth: str
    """This is the name of the column of true outcomes."""
    scored: Literal["all", "holdout", "test", "none", "unlabelled"]
    """The estimates are about these rows. It is 'none' when recipes have refit results only, and 'unlabelled'
    when there are no estimates because no truth has come yet."""
    rows_read: int
    training_rows: int | None = None
    training_source: str | None = None
    test_source: str | None = None
    """The two parts of `source`, where a test set has another name than the data."""
    dropped: dict[str, int] = {}
    """This counts the rows that were left out, by reason in plain words."""
    drop_reasons: dict[DropReason, int] = {}
    """This counts the same rows by fixed names, for programs."""
    drop_shares: dict[DropReason, float] = {}
    """In an engine's sample with weights, those rows stand for these shares of the whole table."""
    where: list[str] = []
    """These conditions chose the rows. `rows_read` counts those that meet them."""
    rows_not_chosen: int = 0
    count: str | None = None
    """This column says how many rows each line of the table stands for. All counts of rows are then of
    those."""
    reduction: Reduction | None = None
    """If this is a sample, all counts of rows but `rows_not_chosen` are of the sample."""
    unpredicted_share: float = 0.0
    """This share of the labelled rows lacks a prediction; by weight, where that is larger."""
    unpredicted: list[Unpredicted] = []
    """The group with the largest share comes first."""
    classes: list[ClassCount] = []
    class_codes: list[str] = []
    """If the report gives the classes names of their own, these are their codes in the data."""
    labels: list[str] = []
    """These are the labels of a task in which a row may have several."""
    levels: list[float] = []
    """These are the levels of the predicted quantiles."""
    positive: str | None = None
    """In a binary task, this class counts as the event."""
    prevalence: Interval | None = None
    """The positive class has this share of the rows."""
    truth_histogram: Histogram | None = None
    prediction_quantiles: list[float] = []
    """These are the reviewed model's outputs at 0%, 1%, ... 100%, each a mean of ten or more rows."""
    cluster: str | None = None
    """Rows with one value in this column are resampled together."""
    cluster_choice: ClusterChoice | None = None
    time: str | None = None
    weight: str | None = None
    exposure: str | None = None
    """The truth is a count or an amount over this column, and the predictions are rates."""
    horizon: float | None = None
    """The outcome is whether the event came by this time of the follow-up."""
    competing: list[str] = []
    """These truths rule the event out."""
    censored: int = 0
    """This many scored rows left before the horizon. They are in no class, and other rows stand for them."""
    sampling: Sampling | None = None
    repeated_ids: list[RepeatedId] = []
    without_id: WithoutId | None = None
    undeclared_folds: list[str] = []
    """These columns look like those of a cross-validation, though --fold was not given."""
    notes: list[str] = []
    """These sentences tell the reader of choices that were made while reading."""

    @property
    def is_weighted(self) -> bool:
        """Whether shares differ from what counts of rows would give, by weights or by censoring."""
        return bool(self.weight or self.censored)

    def share_dropped(self, *reasons: DropReason) -> float:
        """Returns the share of the table's rows that were left out for these reasons."""
        counted = {reason: self.drop_reasons.get(reason, 0) / max(self.rows_read, 1) for reason in reasons}
        return min(sum(self.drop_shares.get(reason, share) for reason, share in counted.items()), 1.0)

    def share_of(self, counted: ClassCount) -> float:
        """Returns the share of the table's rows that are in the class."""
        if counted.share is not None:
            return counted.share
        return counted.n / (sum(each.n for each in self.classes) or 1)

    @property
    def own_weight(self) -> str | None:
        """The user's column of weights. That of an engine's sample changes no metric's meaning."""
        return None if self.reduction and self.reduction.column == self.weight else self.weight

    @property
    def real_classes(self) -> list[ClassCount]:
        """The classes, without the label that stands for stray answers."""
        return [counted for counted in self.classes if counted.label != NO_CLASS]

    @property
    def real_labels(self) -> list[str]:
        """The labels, without those that stand for stray answers. A row's second such one is numbered."""
        return [label for label in self.labels if not label.startswith(NO_CLASS)]


class DataPart(Part):
    """The result's fields on the data that was audited."""

    data: DataSummary
