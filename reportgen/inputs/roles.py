"""Reads the tables, and finds the columns that the options name."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, Spelling, check_pairing, stack
from reportgen.inputs.columns.given import Columns, Outputs, columns_beside, names_in, pandas_objects
from reportgen.inputs.columns.protected import names_to_read, protected_columns
from reportgen.inputs.columns.sampling import means_no_clusters
from reportgen.inputs.columns.search import columns_for, means_all
from reportgen.inputs.limits import MAX_CLASSES
from reportgen.inputs.models.features import chosen_columns
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.names import name_key, quote
from reportgen.inputs.readers.sources import read_data, read_table
from reportgen.inputs.readers.table import Table, Wanted
from reportgen.inputs.shapes.cases import id_names_to_read
from reportgen.inputs.shapes.counts import too_many_to_repeat
from reportgen.inputs.shapes.levels import quantile_items
from reportgen.inputs.shapes.samples import HARNESS_COLUMNS
from reportgen.inputs.shapes.shape import in_shape
from reportgen.inputs.shapes.where import Condition
from reportgen.result.data import ClusterChoice
from reportgen.settings import Settings
from reportgen.stats.arrays import Floats
from reportgen.tasks.base import Task
from reportgen.wording import _, listed

_OF_SCORED_ROWS = (
    "score",
    "pred",
    "item_score",
    "quantile",
    "by",
    "weight",
    "protected",
    "search",
    "watch",
    "fold",
)
_OF_ALL_ROWS = ("cluster", "time")


@dataclass(frozen=True, eq=False)
class Roles:
    """The truth, clusters and times cover the data and then the test set; the rest cover the scored rows."""

    source: str
    tables: list[Table]
    truth: Column
    cluster: list[Column]
    time: Column | None
    outputs: list[Outputs]
    by: list[Column]
    weight: Column | None
    cluster_choice: ClusterChoice | None = None
    other_names: Collection[str] = ()
    """Of the columns that gave the table its shape."""
    rows_not_chosen: int = 0
    idle_conditions: tuple[str, ...] = ()
    count_name: str | None = None
    times: Floats | None = None
    references: dict[str, Any] = field(default_factory=dict)
    """Each protected column, which is also in `by`, with the reference group that was asked for."""
    fold: list[Column] = field(default_factory=list)
    ids: list[Column] = field(default_factory=list)
    watch: list[Column] = field(default_factory=list)
    search: list[Column] = field(default_factory=list)
    task: Task | None = None
    form: Any = None

    @property
    def unscored(self) -> int:
        """The number of rows that only train."""
        return len(self.truth) - self.tables[-1].rows

    @property
    def names(self) -> set[str]:
        """Of the columns that cannot be default features."""
        predictions = [column for model in self.outputs for column in model.columns]
        columns = [self.truth, self.time, self.weight, *self.cluster, *self.fold, *predictions]
        return {*(column.name for column in columns if column is not None), *self.other_names}

    @property
    def names_not_to_group_by(self) -> set[str]:
        """The columns with a role, but for the parts of an id or a cluster that has several columns.

        An id of person and year is different in each row, and yet each person has several rows.
        """
        keys = [key for key in (self.ids, self.cluster) if len(key) > 1]
        parts = {column.name for key in keys for column in key}
        if self.time is not None:
            parts.discard(self.time.name)
        if len(self.cluster) == 1:
            parts.discard(self.cluster[0].name)
        return self.names - parts


def read_roles(
    settings: Settings,
    learners: Sequence[Loaded],
    earlier_truth: str | None = None,
    watched_before: Collection[str] = (),
) -> Roles:
    if settings.truth is None and settings.item_score is None:
        raise InputError(f"There is no truth. Name the column of what really happened with {flag('truth')}.")
    if settings.fold is not None and learners:
        raise InputError(
            f"{flag('fold')} is for columns of predictions from cross-validation. Leave out {flag('model')} "
            f"and {flag('estimator')}."
        )
    test, test_truth = _test_set(settings)
    wanted = _wanted(settings, learners, test_truth)
    table = read_data(settings, wanted)
    if table is None and (learners or test is not None):
        raise InputError("A model, a recipe or a test set needs features. Give a table or an array as data.")
    spelling = Spelling(settings.decimal, settings.date_order)
    first = columns_beside(_first_array(settings), spelling).table if table is None else table
    tables = [first] if test is None else [first, read_table(test, wanted, settings)]
    is_lacking = (
        isinstance(settings.truth, str) and not first.matches(settings.truth) and settings.truth_from is None
    )
    if is_lacking and earlier_truth and test is None and name_key(earlier_truth) == name_key(settings.truth):
        tables = [
            first.with_column(earlier_truth, pd.Series(np.full(first.rows, np.nan)))
        ]  # it has not come yet
    shaped = in_shape(tables, [settings.truth, test_truth], settings, wanted, has_learners=bool(learners))
    if shaped.times is not None and any(learner.role == "estimator" for learner in learners):
        raise too_many_to_repeat("A recipe")

    parts = [Columns(table) for table in shaped.tables]
    scored = parts[-1]
    choice: ClusterChoice | None
    if settings.cluster is None:
        cluster, choice = (shaped.repeated_ids, "repeats") if shaped.repeated_ids else (None, None)
    elif means_no_clusters(settings.cluster) and not scored.table.matches(settings.cluster):
        cluster, choice = None, "refused"
    else:
        cluster, choice = settings.cluster, "given"
    clusters = zip(*(part.several(cluster, "cluster") for part in parts), strict=True)
    protected = protected_columns(settings.protected, scored)
    by = [*scored.several(settings.by, "slice"), *(column for column, _group in protected)]
    roles = Roles(
        source=_("arrays") if table is None else listed(dict.fromkeys(table.name for table in shaped.tables)),
        tables=shaped.tables,
        truth=shaped.truth,
        cluster=[stack(columns) for columns in clusters],
        time=None if settings.time is None else stack([part.one(settings.time, "time") for part in parts]),
        outputs=shaped.outputs,
        by=list({column.name: column.in_words() for column in by}.values()),
        references={column.name: group for column, group in protected},
        weight=None if settings.weight is None else scored.one(settings.weight, "weight"),
        cluster_choice=choice,
        fold=scored.several(settings.fold, "fold"),
        ids=scored.several(shaped.ids, "id"),
        other_names=shaped.names,
        rows_not_chosen=shaped.rows_not_chosen,
        idle_conditions=shaped.idle_conditions,
        count_name=shaped.count_name,
        times=shaped.times,
        task=shaped.task,
        form=shaped.form,
    )
    _refuse_two_roles(settings, scored.table)
    search = columns_for("search", settings.search, scored, roles.names)
    # A column that gains a role stays watched, unless it is now the truth or weighs its own distribution.
    watched_keys = set(map(name_key, watched_before))
    passed_over = {name for name in roles.names if name_key(name) not in watched_keys}
    passed_over |= {roles.truth.name, roles.count_name or "", roles.weight.name if roles.weight else ""}
    watch = columns_for("watch", settings.watch, scored, passed_over)
    if settings.search is not None and not search:
        raise InputError(f"{flag('search')} all finds no column beside the truth and the predictions.")
    return replace(roles, search=search, watch=watch)


def _first_array(settings: Settings) -> Any:
    """It says how many rows there are."""
    marks = settings.item_score
    return (
        settings.truth if marks is None else next(iter(marks.values())) if isinstance(marks, dict) else marks
    )


def _refuse_two_roles(settings: Settings, table: Table) -> None:
    """A column against itself is always right. The truth may weigh its rows, as sales do."""
    seen: dict[int, str] = {}
    for role in ("truth", "score", "pred", "item_score", "quantile", "weight", "count", "time", "cluster"):
        if role == "truth" and settings.truth_from is not None:
            continue
        for place in {
            found[0] for name in names_in(getattr(settings, role)) if len(found := table.matches(name)) == 1
        }:
            other = seen.setdefault(place, role)
            if other != role and {other, role} not in ({"truth", "weight"}, {"time", "cluster"}):
                hint = f" If the truth is in another file, give that with {flag('truth_from')}." * (
                    other == "truth"
                )
                raise InputError(
                    f"Column {quote(table.header[place])} is given as both {flag(other)} and {flag(role)}. "
                    f"A column has one role.{hint}"
                )


def _test_set(settings: Settings) -> tuple[Any, Any]:
    """The test set and its truth. Also checks that everything given for one set of rows can be paired."""

    def given(*roles: str) -> list[tuple[str, Any]]:
        return [pair for role in roles for pair in pandas_objects(role, getattr(settings, role))]

    test, truth = settings.test, settings.truth
    if test is None:
        check_pairing(given("data", "truth", *_OF_ALL_ROWS, *_OF_SCORED_ROWS))
        return None, None
    if isinstance(test, tuple | list) and len(test) == 2:
        test, truth = test
    elif not isinstance(truth, str | int):
        raise InputError("The test set has no truth. Give test=(X_test, y_test), or name the truth's column.")
    check_pairing(given("data", "truth"))
    check_pairing([("the test set", test), ("its truth", truth), *given(*_OF_SCORED_ROWS)])
    for role in _OF_ALL_ROWS:
        if getattr(settings, role) is not None and not any(names_in(getattr(settings, role))):
            raise InputError(f"With a test set, {role} cannot be an array. Name a column of both tables.")
    if all(isinstance(source, str) and source == "-" for source in (test, settings.data)):
        raise InputError("Standard input can be read only once. Give the data or the test set as a file.")
    return test, truth


def _wanted(settings: Settings, learners: Sequence[Loaded], test_truth: Any) -> Wanted:
    features = chosen_columns(settings.features, "features", None, learners)
    excluded = chosen_columns(settings.exclude, "exclude", None, learners)
    options = [
        getattr(settings, role) for role in ("by", "score", "pred", "cluster", "id", "model_column", "fold")
    ]
    options += [settings.search, settings.watch, *names_to_read(settings.protected)]
    options += id_names_to_read(settings.id)
    options += [] if settings.item_score is None else [settings.item_score, *HARNESS_COLUMNS]
    options += [part for _name, *parts in quantile_items(settings.quantile) for part in parts]
    options += [Condition.of(text).column for text in settings.where]
    for single in (settings.truth, test_truth, settings.time, settings.weight, settings.count):
        options += (
            []
            if isinstance(single, list | tuple)
            and len(set(map(repr, single[: MAX_CLASSES + 1]))) < len(single)
            else [single]
        )
    options += [settings.features, *(name for names in (features | excluded).values() for name in names)]
    options += [name for names in features.values() for name in names]

    names = {name for option in options for name in names_in(option)}
    # `a.b` may be a field of the column `a`.
    names |= {name[:dot] for name in names for dot, letter in enumerate(name) if letter == "." and dot}
    for learner in learners:
        names |= learner.header_keys
    takes_defaults = [m.fitted_on is None and not features.keys() & {None, m.name} for m in learners]
    return Wanted(
        frozenset(names),
        everything=any(takes_defaults) or means_all(settings.search) or means_all(settings.watch),
        predictions=frozenset(() if settings.decimal == "," else names_in([settings.score, settings.pred])),
    )
