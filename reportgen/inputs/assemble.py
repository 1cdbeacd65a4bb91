"""Settings to a checked dataset."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.column import Column, Spelling, check_pairing, stack
from reportgen.inputs.dataset import Dataset, Learner, Rows, Target
from reportgen.inputs.dates import read_times
from reportgen.inputs.features import Features, chosen_columns
from reportgen.inputs.fingerprint import fingerprint
from reportgen.inputs.given import Columns, Outputs, columns_beside, names_in, pandas_objects, same_name
from reportgen.inputs.learners import Loaded, implied_kind, known_classes, load_learners
from reportgen.inputs.limits import check_models
from reportgen.inputs.metrics import kind_of_metrics
from reportgen.inputs.names import listing, name_key, one_line, quote, suggestion
from reportgen.inputs.outcomes import Outcomes, read_outcomes
from reportgen.inputs.predict import predict
from reportgen.inputs.sampling import kept_weights, read_clusters, read_weights, repeating_ids
from reportgen.inputs.slices import read_slices
from reportgen.inputs.sources import read_data, read_table
from reportgen.inputs.table import Wanted
from reportgen.inputs.task import Hints
from reportgen.result.data import ModelInfo
from reportgen.settings import Settings
from reportgen.stats.metrics import METRICS
from reportgen.stats.predictions import Predictions

_OF_SCORED_ROWS = ("score", "pred", "by", "weight")
_OF_ALL_ROWS = ("cluster", "time")


@dataclass(frozen=True, eq=False)
class _Roles:
    """The columns that the options name. The truth, clusters and times run over the data and the test set."""

    parts: list[Columns]
    truth: Column
    cluster: list[Column]
    time: Column | None
    outputs: list[Outputs]
    by: list[Column]
    weight: Column | None

    @property
    def unscored(self) -> int:
        return len(self.truth) - self.parts[-1].table.rows

    @property
    def names(self) -> set[str]:
        """Of the columns that cannot be default features. An array counts if the table has its name."""
        predictions = [column for model in self.outputs for column in model.columns]
        columns = [self.truth, self.time, self.weight, *self.cluster, *predictions]
        return {column.name for column in columns if column is not None}


def read_dataset(settings: Settings) -> Dataset:
    learners = load_learners(settings)
    roles = _read_roles(settings, learners)
    names = _model_names(roles.outputs, learners)
    tables = [part.table for part in roles.parts]
    hints = Hints(
        settings.task,
        settings.positive,
        settings.classes,
        settings.threshold,
        settings.drop_truth,
        implied=implied_kind(learners, settings.task) or kind_of_metrics(settings.metric),
        known_classes=known_classes(learners),
        from_text=tables[0].is_text,
    )
    weightless = None if roles.weight is None else read_weights(roles.weight) == 0
    outcomes = read_outcomes(
        roles.truth, roles.outputs, hints, unscored=roles.unscored, weightless=weightless
    )
    target = outcomes.target
    implied_kind(learners, target.task)
    notes = [*(note for table in tables for note in table.notes), *outcomes.notes]
    parts, time_is_date = _rows_of(roles, outcomes, notes)

    chosen, feature_names, features = _features_of(roles, parts, learners, settings, notes)
    parts = [replace(rows, features=values) for rows, values in zip(parts, features, strict=True)]
    fitted = {learner.name: chosen[learner.name] for learner in learners if learner.role == "model"}
    predictions = outcomes.predictions | {
        name: _predicted(name, learner, parts[-1], target) for name, learner in fitted.items()
    }
    parts[-1] = replace(parts[-1], predictions=predictions)

    models = [ModelInfo(name=m.name, kind="predictions", description=_source_of(m)) for m in roles.outputs]
    models += [
        ModelInfo(name=m.name, kind=m.role, description=m.description, features=feature_names[m.name])
        for m in learners
    ]
    return Dataset(
        target=target,
        rows=parts[0],
        test=parts[1] if len(parts) > 1 else None,
        models=tuple(_with_abilities(model, predictions.get(model.name)) for model in models),
        reviewed=_reviewed(settings.review, names),
        fitted=fitted,
        recipes={name: learner for name, learner in chosen.items() if name not in fitted},
        source=" and ".join(dict.fromkeys(table.name for table in tables))
        if tables[0].cells or tables[0].original is not None
        else "arrays",
        data_hash=fingerprint(target, *parts),
        rows_read=len(roles.truth),
        dropped=outcomes.dropped,
        unpredicted_share=outcomes.unpredicted_share,
        cluster_name=", ".join(column.name for column in roles.cluster) or None,
        time_name=None if roles.time is None else roles.time.name,
        time_is_date=time_is_date,
        weight_name=None if roles.weight is None else roles.weight.name,
        notes=tuple(notes),
    )


def _wanted(settings: Settings, learners: Sequence[Loaded]) -> Wanted:
    options = [getattr(settings, name) for name in (*_OF_SCORED_ROWS, *_OF_ALL_ROWS, "features", "exclude")]
    options += [
        settings.truth if isinstance(settings.truth, str | int) or np.shape(settings.truth) == (1,) else None
    ]
    names = {name for option in options for name in names_in(option)}
    named = chosen_columns(settings.features, "features", None, learners)
    # LightGBM stores "a b" as "a_b".
    names |= {
        name_key(form)
        for m in learners
        for name in m.fitted_on or ()
        for form in (name, name.replace("_", " "))
    }
    is_open = [m.fitted_on is None and not named.keys() & {None, m.name} for m in learners]
    is_list = not isinstance(settings.features, str | list | tuple | dict | None)
    return Wanted(frozenset(names), everything=any(is_open) or is_list, ids=settings.cluster is None)


def _read_roles(settings: Settings, learners: Sequence[Loaded]) -> _Roles:
    if settings.truth is None:
        raise InputError("There is no truth. Name the column of what really happened with --truth.")
    wanted = _wanted(settings, learners)
    test, test_truth = settings.test, settings.truth
    if isinstance(test, tuple | list) and len(test) == 2 and not isinstance(test[0], str):
        test, test_truth = test
    _check_test(settings, test, test_truth)

    table = read_data(settings, wanted)
    if table is None and (learners or test is not None):
        raise InputError("A model or a recipe needs features. Give a table or an array as the data.")
    spelling = Spelling(settings.decimal, settings.date_order)
    parts = [columns_beside(settings.truth, spelling) if table is None else Columns(table)]
    if test is not None:
        parts.append(Columns(read_table(test, wanted, settings)))
    scored = parts[-1]

    def of_all_rows(role: str) -> list[Column]:
        per_part = [part.several(getattr(settings, role), role) for part in parts]
        return [stack(columns) for columns in zip(*per_part, strict=True)]

    truths = zip(parts, (settings.truth, test_truth), strict=False)
    return _Roles(
        parts,
        truth=stack([part.one(truth, "truth") for part, truth in truths]),
        cluster=of_all_rows("cluster"),
        time=None if settings.time is None else stack([part.one(settings.time, "time") for part in parts]),
        outputs=scored.outputs(settings.score, settings.pred),
        by=scored.several(settings.by, "slice"),
        weight=None if settings.weight is None else scored.one(settings.weight, "weight"),
    )


def _check_test(settings: Settings, test: Any, test_truth: Any) -> None:
    def given(*roles: str) -> list[tuple[str, Any]]:
        return [pair for role in roles for pair in pandas_objects(role, getattr(settings, role))]

    if test is None:
        return check_pairing(given("data", "truth", *_OF_ALL_ROWS, *_OF_SCORED_ROWS))
    check_pairing(given("data", "truth"))
    check_pairing([("the test set", test), ("its truth", test_truth), *given(*_OF_SCORED_ROWS)])
    if test is settings.test and not isinstance(test_truth, str | int):
        raise InputError("The test set has no truth. Give test=(X_test, y_test), or name the truth's column.")
    for role in _OF_ALL_ROWS:
        option = getattr(settings, role)
        if option is not None and not any(names_in(option)):
            raise InputError(
                f"With a test set, {role} must name a column that both tables have, not be an array."
            )
    if isinstance(test, str) and isinstance(settings.data, str) and test == settings.data == "-":
        raise InputError("Standard input can be read only once. Give the data or the test set as a file.")


def _model_names(outputs: Sequence[Outputs], learners: Sequence[Loaded]) -> list[str]:
    names = [model.name for model in outputs] + [learner.name for learner in learners]
    if not names:
        raise InputError("There is no model to audit. Give --score, --pred, --model or --estimator.")
    check_models(len(names))
    for name in names:
        if names.count(name) > 1:
            raise same_name(name)
    return names


def _reviewed(asked: str | None, names: list[str]) -> str:
    if asked is None or asked in names:
        return asked or names[0]
    alike = [name for name in names if name_key(name) == name_key(asked)]
    if len(alike) != 1:
        raise InputError(f"--review names no model {quote(asked)}. {suggestion(asked, names, 'models')}")
    return alike[0]


def _rows_of(roles: _Roles, outcomes: Outcomes, notes: list[str]) -> tuple[list[Rows], bool]:
    """The rows of the data and of the test set, still without models; and whether times are dates."""
    kept = outcomes.kept
    cluster = read_clusters([column.take(kept) for column in roles.cluster]) if roles.cluster else None
    time, is_date, remarks = (None, False, []) if roles.time is None else read_times(roles.time.take(kept))
    notes += remarks
    whole = Rows(outcomes.truth, kept + 1, cluster=cluster, time=time)

    is_scored = kept >= roles.unscored
    rows = kept[is_scored] - roles.unscored
    by = {}
    for column in roles.by:
        by[column.name], remarks = read_slices(column.take(rows))
        notes += remarks
    scored = replace(
        whole.take(np.flatnonzero(is_scored)) if roles.unscored else whole,
        numbers=rows + 1,
        weight=None if roles.weight is None else kept_weights(roles.weight, rows),
        by=by,
        id_like={} if roles.cluster else repeating_ids(roles.parts[-1].table, rows, roles.names),
    )
    return ([whole.take(np.flatnonzero(~is_scored)), scored] if roles.unscored else [scored]), is_date


def _features_of(
    roles: _Roles, parts: list[Rows], learners: Sequence[Loaded], settings: Settings, notes: list[str]
) -> tuple[dict[str, Learner], dict[str, list[str]], list[Any]]:
    tables = [part.table for part in roles.parts]
    named = chosen_columns(settings.features, "features", tables[0], learners)
    excluded = chosen_columns(settings.exclude, "exclude", tables[0], learners)
    if not learners:
        return {}, {}, [None] * len(parts)
    features = Features(tables, roles.truth.name, roles.names)
    chosen, names = {}, {}
    for learner in learners:
        chosen[learner.name], names[learner.name] = features.choose(learner, named, excluded)
    # Selecting columns at each of thousands of refits would cost more than many a fit.
    chosen = {name: Learner(m.estimator) if features.reads_all(m) else m for name, m in chosen.items()}
    notes += features.notes
    return chosen, names, features.values([rows.numbers - 1 for rows in parts])


def _predicted(name: str, learner: Learner, rows: Rows, target: Target) -> Predictions:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X (has|does not have valid) feature names")
            return predict(learner.estimator, learner.select(rows.features), rows.truth, target)
    except InputError as error:
        raise InputError(f"{quote(name)} cannot be audited. {error}") from error
    except Exception as error:
        raise InputError(
            f"The model {quote(name)} failed to predict ({one_line(error)}). "
            "Check that it gets the columns it was fitted on; --features names them."
        ) from error


def _source_of(model: Outputs) -> str:
    names = [column.name for column in model.columns]
    if not model.scores_are_named:
        return "an array of scores"
    return f"column{'s' * (len(names) > 1)} {listing(names)}"


def _with_abilities(model: ModelInfo, predictions: Predictions | None) -> ModelInfo:
    if predictions is None:
        return model
    reasons = {name: m.why_not(predictions) for name, m in METRICS.items() if predictions.task in m.tasks}
    skipped = {name: reason for name, reason in reasons.items() if reason}
    return model.model_copy(update={"threshold": predictions.threshold, "skipped_metrics": skipped})
