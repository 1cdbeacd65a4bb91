"""Reads the tables, and finds the columns that the options name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.errors import InputError
from reportgen.inputs.column import Column, Spelling, check_pairing, stack
from reportgen.inputs.columns.given import Columns, Outputs, columns_beside, names_in, pandas_objects
from reportgen.inputs.columns.sampling import means_no_clusters
from reportgen.inputs.models.features import chosen_columns
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.readers.sources import read_data, read_table
from reportgen.inputs.readers.table import Table, Wanted
from reportgen.settings import Settings
from reportgen.wording import _, listed

_OF_SCORED_ROWS = ("score", "pred", "by", "weight")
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

    @property
    def unscored(self) -> int:
        """The number of rows that only train."""
        return len(self.truth) - self.tables[-1].rows

    @property
    def names(self) -> set[str]:
        """Of the columns that cannot be default features."""
        predictions = [column for model in self.outputs for column in model.columns]
        columns = [self.truth, self.time, self.weight, *self.cluster, *predictions]
        return {column.name for column in columns if column is not None}


def read_roles(settings: Settings, learners: Sequence[Loaded]) -> Roles:
    if settings.truth is None:
        raise InputError("There is no truth. Name the column of what really happened with --truth.")
    test, test_truth = _test_set(settings)
    wanted = _wanted(settings, learners, test_truth)
    table = read_data(settings, wanted)
    if table is None and (learners or test is not None):
        raise InputError("A model, a recipe or a test set needs features. Give a table or an array as data.")
    spelling = Spelling(settings.decimal, settings.date_order)
    parts = [columns_beside(settings.truth, spelling) if table is None else Columns(table)]
    if test is not None:
        parts.append(Columns(read_table(test, wanted, settings)))

    scored, tables = parts[-1], [part.table for part in parts]
    truths = zip(parts, (settings.truth, test_truth), strict=False)
    is_independent = means_no_clusters(settings.cluster) and not scored.table.matches(settings.cluster)
    cluster = None if is_independent else settings.cluster
    clusters = zip(*(part.several(cluster, "cluster") for part in parts), strict=True)
    return Roles(
        source=_("arrays") if table is None else listed(dict.fromkeys(table.name for table in tables)),
        tables=tables,
        truth=stack([part.one(truth, "truth") for part, truth in truths]),
        cluster=[stack(columns) for columns in clusters],
        time=None if settings.time is None else stack([part.one(settings.time, "time") for part in parts]),
        outputs=scored.outputs(settings.score, settings.pred),
        by=scored.several(settings.by, "slice"),
        weight=None if settings.weight is None else scored.one(settings.weight, "weight"),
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
    options = [getattr(settings, role) for role in ("by", "score", "pred", "cluster")]
    for single in (settings.truth, test_truth, settings.time, settings.weight):
        options += [] if isinstance(single, list | tuple) and len(single) > 1 else [single]
    options += [settings.features, *(name for names in (features | excluded).values() for name in names)]
    options += [name for names in features.values() for name in names]

    names = {name for option in options for name in names_in(option)}
    for learner in learners:
        names |= learner.header_keys
    takes_defaults = [m.fitted_on is None and not features.keys() & {None, m.name} for m in learners]
    return Wanted(frozenset(names), everything=any(takes_defaults))
