"""Checked input, as the analysis receives it."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.inputs.identities import Identities
from reportgen.inputs.readers.table import Dropped
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import ClusterChoice, ModelInfo, Reduction
from reportgen.result.fairness import Favourable
from reportgen.result.thresholds import Costs
from reportgen.settings import ScoreType
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.censoring import FollowUp
from reportgen.stats.counted import count_in_all
from reportgen.tasks.base import Task


@dataclass(frozen=True, eq=False)
class Target:
    """What is predicted. Class code i is `classes[i]`; a binary task has (negative, positive)."""

    name: str
    task: Task
    classes: tuple[str, ...] = ()
    labels: tuple[Any, ...] = ()
    """The classes as values of the user's own type, for fitting."""
    threshold: float | None = None
    """The threshold as the user gave it."""
    costs: Costs | None = None
    score_type: ScoreType | None = None
    """What the scores are, for the models that do not say so themselves."""
    has_score_columns: bool = False
    """Whether `score_type` may be meant for columns, and not for a function beside them."""
    needs_margins: bool = False
    """A metric asks for decision_function, which is otherwise not called beside predict_proba."""
    listed_classes: tuple[str, ...] = ()
    """The labels of --classes, in its order."""
    class_codes: tuple[str, ...] = ()
    """What the data and the models call the classes, if `classes` holds other names for the report."""

    @property
    def own_classes(self) -> tuple[str, ...]:
        """The classes as the data and the models spell them."""
        return self.class_codes or self.classes

    @property
    def positive(self) -> str | None:
        return self.classes[1] if self.task.has_positive_class else None


@dataclass(frozen=True, eq=False)
class Slicing:
    """A `--by` column as its values, ranges or periods: row i is in `labels[codes[i]]`. None is pooled."""

    codes: Ints
    labels: tuple[str, ...]
    has_gaps: bool = False
    """Whether the last label stands for the rows without a value."""
    values: "Slicing | None" = None
    """Whole numbers that were cut into ranges may be codes, so each is kept too."""
    unlabelled: tuple[int, ...] = ()
    """The rows of each further value that never has a truth."""
    is_ordered: bool = False
    edges: tuple[str, ...] = ()
    """Where each range but the first starts."""

    def take(self, rows: Ints) -> "Slicing":
        return replace(
            self, codes=self.codes[rows], values=None if self.values is None else self.values.take(rows)
        )


@dataclass(frozen=True, eq=False)
class Grades:
    """The column of `--grade`."""

    name: str
    slicing: Slicing

    def take(self, rows: Ints) -> "Grades":
        return replace(self, slicing=self.slicing.take(rows))


@dataclass(frozen=True, eq=False)
class Grouping:
    """A column that may mark repeats of a case, or sites."""

    codes: Ints
    is_ordered: bool = False
    """It holds numbers, and the codes rise with them."""
    is_like_an_amount: bool = False
    """Its numbers are scattered as measurements are, or grow ever rarer as counts do."""
    first_gap: float = math.inf
    """Each code from this one on is a row without a value."""

    @property
    def gaps(self) -> int:
        return int((self.codes >= self.first_gap).sum())

    def take(self, rows: Ints) -> "Grouping":
        return replace(self, codes=self.codes[rows])


@dataclass(frozen=True, eq=False)
class Labelled:
    """All rows that have a truth and were to be scored, when some of them lack a prediction."""

    is_unpredicted: Bools
    truth: Slicing
    has_classes: bool
    """If it has none, `truth` holds ranges of a number."""
    by: dict[str, Slicing]
    weight: Floats | None
    times: Floats | None = None


@dataclass(frozen=True, eq=False)
class Rows:
    """Rows that have a truth and every model's prediction."""

    truth: Array
    """Class codes, or numbers."""
    numbers: Ints
    """Each row's place among the table's data rows, from 1, before any was left out."""
    predictions: dict[str, Predictions] = field(default_factory=dict)
    """Those of the columns and the fitted models. Recipes have none yet."""
    features: Any = None
    """A pandas frame, an array or a sparse matrix with the columns of every model."""
    weight: Floats | None = None
    """Above zero; rows of weight zero were left out. Only a row that `follow_up` has censored has none."""
    times: Floats | None = None
    """How many identical rows each stands for, under a large --count. `weight` then includes it."""
    exposure: Floats | None = None
    """With --exposure, `truth` is each count over this, and `weight` includes it."""
    cluster: Ints | None = None
    time: Floats | None = None
    """Seconds since 1970 for dates, else the numbers as given."""
    by: dict[str, Slicing] = field(default_factory=dict)
    grades: Grades | None = None
    fold: Slicing | None = None
    case: Ints | None = None
    """A hash of each row's --id, which is the same for the same case in any run."""
    watched: dict[str, Any] = field(default_factory=dict)
    """A series for each column of --watch."""
    unwatched: dict[str, str] = field(default_factory=dict)
    """For each column of --watch that cannot be watched, a sentence that says why."""
    is_labelled: Bools | None = None
    """Which rows have a truth, if some do not. The others hold a placeholder, which is never scored."""
    searched: dict[str, Slicing] = field(default_factory=dict)
    groupings: dict[str, Grouping] = field(default_factory=dict)
    """The columns that may mark repeats. The training rows and the test set share their codes."""
    follow_up: FollowUp | None = None
    """With it, `truth` is the outcome at the horizon, and `weight` allows for the censoring of all rows."""

    def __len__(self) -> int:
        return len(self.truth)

    @property
    def cases(self) -> int:
        """The rows that these stand for."""
        return count_in_all(len(self), self.times)

    def take(self, rows: Ints) -> "Rows":
        """Returns the rows at these positions, with everything that is known of them."""
        return Rows(
            truth=self.truth[rows],
            numbers=self.numbers[rows],
            predictions={name: given.take(rows) for name, given in self.predictions.items()},
            features=take_rows(self.features, rows),
            weight=take_rows(self.weight, rows),
            times=take_rows(self.times, rows),
            exposure=take_rows(self.exposure, rows),
            cluster=take_rows(self.cluster, rows),
            time=take_rows(self.time, rows),
            by={name: slicing.take(rows) for name, slicing in self.by.items()},
            grades=None if self.grades is None else self.grades.take(rows),
            fold=None if self.fold is None else self.fold.take(rows),
            case=take_rows(self.case, rows),
            watched={name: take_rows(values, rows) for name, values in self.watched.items()},
            unwatched=self.unwatched,
            is_labelled=take_rows(self.is_labelled, rows),
            searched={name: slicing.take(rows) for name, slicing in self.searched.items()},
            groupings={name: grouping.take(rows) for name, grouping in self.groupings.items()},
            follow_up=None if self.follow_up is None else self.follow_up.take(rows),
        )

    @property
    def is_censored(self) -> bool:
        """Whether some row's outcome is unknown, because it was not followed to the horizon."""
        return self.follow_up is not None and bool(self.follow_up.is_censored.any())

    def with_known_outcomes(self) -> "Rows":
        """Returns the rows that are not censored, with the weights by which they stand for all."""
        if self.follow_up is None:
            return self
        known = self.take(np.flatnonzero(~self.follow_up.is_censored))
        return replace(known, follow_up=None)


def take_rows(table: Any, rows: Ints) -> Any:
    """Returns the rows at these positions of a frame, an array or a sparse matrix, and None for None."""
    if table is None:
        return None
    return table.iloc[rows] if hasattr(table, "iloc") else table[rows]


@dataclass(frozen=True, eq=False)
class Learner:
    """A fitted model or a recipe, and the columns it reads."""

    estimator: Any
    columns: tuple[Any, ...] | str | None = None
    """None for all of the features as they are; a bare name for a text model, which reads a series."""

    def select(self, features: Any) -> Any:
        """Returns those of the audit's features that this model reads."""
        if self.columns is None:
            return features
        if isinstance(self.columns, str):
            return features[self.columns]
        columns = list(self.columns)
        return features[columns] if hasattr(features, "iloc") else features[:, columns]


@dataclass(frozen=True, eq=False)
class Origin:
    """Where the rows came from."""

    source: str
    """What the report calls the data."""
    table_names: tuple[str, ...]
    """The name of the data, and then that of the test set if there is one."""
    rows_read: int
    """The rows that `--where` chose, before any was left out for another reason."""
    data_hash: str
    unordered_hash: str | None
    """A hash that no order of the rows changes, unless the rows are too few to be told from new ones."""
    reduction: Reduction | None = None
    """How an engine counted or sampled the rows, if it did."""

    @property
    def is_weighted_sample(self) -> bool:
        """Whether only the rows' weights, and not their counts, give their shares of the whole table."""
        return self.reduction is not None and self.reduction.is_weighted


@dataclass(frozen=True, eq=False)
class LeftOut:
    """The rows and the columns that were given and are not audited."""

    where: tuple[str, ...]
    idle_conditions: tuple[str, ...]
    """The conditions of `where` that leave out no row."""
    rows_not_chosen: int
    """The rows that `where` left out."""
    dropped: list[Dropped]
    """The rows that were left out for any other reason."""
    unpredicted_share: float
    """The share of the rows with a truth that lack some model's prediction."""
    labelled: Labelled | None
    """All rows with a truth, if some of them lack a prediction."""
    not_searched: dict[str, str]
    """For each column of `--search` that cannot be searched, the reason."""


@dataclass(frozen=True, eq=False)
class SamplingColumns:
    """The columns that say how the rows were sampled. Their values are in `Rows`."""

    cluster_name: str | None
    cluster_choice: ClusterChoice | None
    """Whether the user gave or refused the clusters, or else how they were found."""
    time_name: str | None
    time_is_date: bool
    weight_name: str | None
    exposure_name: str | None
    follow_up_name: str | None
    count_name: str | None
    fold_names: tuple[str, ...]
    undeclared_folds: tuple[str, ...]
    """Columns that look like folds and were not given to `--fold`."""


@dataclass(frozen=True, eq=False)
class Protected:
    """What fairness is to be judged by."""

    references: dict[str, Any]
    """For each protected column, which is among those in `Rows.by`, the reference group that was named."""
    favourable: Favourable | None


@dataclass(frozen=True, eq=False)
class Dataset:
    """Everything that an audit reads: the rows, the models, and how the rows came to be these."""

    target: Target
    rows: Rows
    test: Rows | None
    """With `--test`, `rows` only trains and has no predictions. Cluster codes agree across the two."""
    everyone: Rows | None
    """The scored rows together with those that lack only a truth, if there are such."""
    is_unlabelled: bool
    """Whether the truth has yet to arrive, so that `rows.truth` holds only placeholders."""

    models: tuple[ModelInfo, ...]
    """Every model, in this order: scores, labels, fitted models, recipes."""
    reviewed: str
    fitted: dict[str, Learner]
    recipes: dict[str, Learner]

    origin: Origin
    left_out: LeftOut
    sampling: SamplingColumns
    protected: Protected
    notes: tuple[str, ...]
    """Sentences for the reader on how the input was read."""
    identities: Identities | None = None
    """How the user knows the scored rows. It is kept only when their mistakes are to be listed."""
    fitted_runs: dict[str, dict[str, Learner | None]] = field(default_factory=dict)
    """Each group's training runs by name, with None for a run that is only a column."""

    def clustered_by(self, column: str | None, choice: ClusterChoice) -> "Dataset":
        """Returns the dataset with this column named as its clusters. The caller gives the rows its codes."""
        return replace(self, sampling=replace(self.sampling, cluster_name=column, cluster_choice=choice))
