"""Finds the column for each role that the options name, such as the weight, the time or a slice."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column, stack
from reportgen.inputs.columns.given import Columns, Outputs, names_in
from reportgen.inputs.columns.protected import protected_columns
from reportgen.inputs.columns.sampling import means_no_clusters
from reportgen.inputs.columns.search import columns_for, means_all
from reportgen.inputs.names import name_key, quote
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.readers.table import Table
from reportgen.inputs.shapes.shape import Shaped
from reportgen.result.data import ClusterChoice
from reportgen.stats.arrays import Floats

_EXCLUSIVE_ROLES = (
    "truth",
    "score",
    "pred",
    "item_score",
    "measure",
    "checked",
    "quantile",
    "weight",
    "exposure",
    "count",
    "follow_up",
    "time",
    "cluster",
)
_ROLES_THAT_GO_TOGETHER = ({"truth", "weight"}, {"time", "cluster"})
"""The truth may weigh its own rows, as sales do, and the rows of one day may be a cluster."""


@dataclass(frozen=True, eq=False)
class Roles:
    """The columns of an audit, not yet parsed.

    The truth, the clusters and the time cover the data and then the test set. The rest cover the scored rows.
    """

    tables: list[Table]
    truth: Column
    outputs: list[Outputs]
    weight: Column | None
    exposure: Column | None
    """It covers the data and then the test set, since a recipe is trained with it."""
    times: Floats | None
    """How many rows each row stands for, under a large `--count`."""
    count_name: str | None
    cluster: list[Column]
    cluster_choice: ClusterChoice | None
    time: Column | None
    fold: list[Column]
    ids: list[Column]
    by: list[Column]
    references: dict[str, Any]
    """Each protected column, which is also in `by`, with the reference group that was asked for."""
    shape_names: Collection[str]
    """The columns that gave the table its shape."""
    grade: Column | None = None
    follow_up: Column | None = None
    search: list[Column] = field(default_factory=list)
    watch: list[Column] = field(default_factory=list)
    watches_all: bool = False

    @property
    def unscored(self) -> int:
        """The number of rows that only train. They come first."""
        return len(self.truth) - self.tables[-1].rows

    @property
    def names(self) -> set[str]:
        """The columns that have a role, and so are not features unless the user says so."""
        predictions = [column for model in self.outputs for column in model.columns]
        columns = [
            self.truth,
            self.time,
            self.weight,
            self.follow_up,
            self.exposure,
            self.grade,
            *self.cluster,
            *self.fold,
            *predictions,
        ]
        return {column.name for column in columns if column is not None}.union(self.shape_names)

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


def read_roles(shaped: Shaped, options: ColumnOptions, watched_before: Collection[str]) -> Roles:
    """Returns the column for each role. `watched_before` names the columns that an earlier run watched."""
    parts = [Columns(table) for table in shaped.tables]
    scored = parts[-1]
    cluster, cluster_choice = _cluster_columns(parts, options.cluster, shaped.repeated_ids)
    protected = protected_columns(options.protected, scored)
    sliced = [*scored.several(options.by, "slice"), *(column for column, _group in protected)]
    roles = Roles(
        tables=shaped.tables,
        truth=shaped.cases.truth,
        outputs=shaped.cases.outputs,
        time=_in_all_tables(parts, options.time, "time"),
        weight=None if options.weight is None else scored.one(options.weight, "weight"),
        exposure=_in_all_tables(parts, options.exposure, "exposure"),
        follow_up=_follow_up_column(options.follow_up, scored, shaped.cases.truth),
        times=shaped.choice.times,
        count_name=shaped.choice.count_name,
        cluster=cluster,
        cluster_choice=cluster_choice,
        fold=scored.several(options.fold, "fold"),
        ids=scored.several(shaped.ids, "id"),
        by=list({column.name: column.in_words() for column in sliced}.values()),
        references={column.name: group for column, group in protected},
        shape_names=shaped.used_names,
        grade=None if options.grade is None else scored.one(options.grade, "grade").in_words(),
    )
    _refuse_two_roles(options, scored.table, has_own_truth=not shaped.has_truth_table)
    # `all` means the columns that are left, so these two come last.
    return replace(
        roles,
        search=_columns_to_search(options.search, scored, roles),
        watch=_columns_to_watch(options.watch, scored, roles, watched_before),
        watches_all=means_all(options.watch),
    )


def _in_all_tables(parts: Sequence[Columns], option: Any, role: str) -> Column | None:
    """Returns the option's column over the data and then the test set, or None if it was not given."""
    return None if option is None else stack([part.one(option, role) for part in parts])


def _follow_up_column(option: Any, scored: Columns, truth: Column) -> Column | None:
    """Returns the column of `--follow-up`. A table whose truths have yet to arrive need not have it."""
    if option is None or (
        isinstance(option, str) and not scored.table.matches(option) and truth.gaps().all()
    ):
        return None
    return scored.one(option, "follow-up")


def _cluster_columns(
    parts: Sequence[Columns], option: Any, repeated_ids: list[str]
) -> tuple[list[Column], ClusterChoice | None]:
    """Returns the columns that mark clusters, over all tables, and who chose them."""
    choice: ClusterChoice
    if option is None and not repeated_ids:
        return [], None
    if option is None:
        option, choice = repeated_ids, "repeats"
    elif means_no_clusters(option) and not parts[-1].table.matches(option):
        return [], "refused"
    else:
        choice = "given"
    of_each_table = [part.several(option, "cluster") for part in parts]
    return [stack(columns) for columns in zip(*of_each_table, strict=True)], choice


def _columns_to_search(option: Any, scored: Columns, roles: Roles) -> list[Column]:
    """Returns the columns of `--search`, and stops if the option was given and finds none."""
    columns = columns_for("search", option, scored, roles.names)
    if option is not None and not columns:
        raise InputError(f"{flag('search')} all finds no column beside the truth and the predictions.")
    return columns


def _columns_to_watch(
    option: Any, scored: Columns, roles: Roles, watched_before: Collection[str]
) -> list[Column]:
    """Returns the columns of `--watch`. Under `all`, one that was watched stays so when it gains a role.

    The exceptions are the truth, and a weight or a count, which would change its own distribution.
    """
    watched_keys = set(map(name_key, watched_before))
    passed_over = {name for name in roles.names if name_key(name) not in watched_keys}
    passed_over.add(roles.truth.name)
    if roles.weight is not None:
        passed_over.add(roles.weight.name)
    if roles.exposure is not None:
        passed_over.add(roles.exposure.name)
    if roles.count_name:
        passed_over.add(roles.count_name)
    return columns_for("watch", option, scored, passed_over)


def _refuse_two_roles(options: ColumnOptions, table: Table, *, has_own_truth: bool) -> None:
    """Stops if a column is given twice, since a column that is scored against itself is always right."""
    first_role: dict[int, str] = {}
    for role in _EXCLUSIVE_ROLES:
        if role == "truth" and not has_own_truth:
            continue
        for place in _places_named(getattr(options, role), table):
            other = first_role.setdefault(place, role)
            if other == role or {other, role} in _ROLES_THAT_GO_TOGETHER:
                continue
            message = (
                f"Column {quote(table.header[place])} is given as both {flag(other)} and {flag(role)}. "
                "A column has one role."
            )
            if other == "truth":
                message += f" If the truth is in another file, give that with {flag('truth_from')}."
            raise InputError(message)


def _places_named(option: Any, table: Table) -> set[int]:
    """Returns the places in the header of the columns that the option names beyond doubt."""
    matches = [table.matches(name) for name in names_in(option)]
    return {places[0] for places in matches if len(places) == 1}
