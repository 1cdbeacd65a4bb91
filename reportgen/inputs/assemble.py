"""Settings to a checked dataset."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.dates import read_times
from reportgen.inputs.columns.folds import look_like_folds, notes_on_folds, read_folds
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.labels import read_labels, rows_with
from reportgen.inputs.columns.outcomes import Outcomes, read_outcomes
from reportgen.inputs.columns.sampling import (
    case_keys,
    kept_weights,
    read_clusters,
    read_groupings,
    read_weights,
)
from reportgen.inputs.columns.search import means_all, read_searched
from reportgen.inputs.columns.slices import binned, range_labels, read_slices
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.columns.watch import not_watched, with_watched
from reportgen.inputs.dataset import Dataset, Labelled, Learner, Rows, Slicing, Target, take_rows
from reportgen.inputs.decisions import check_pairs
from reportgen.inputs.fingerprint import fingerprint, unordered_fingerprint
from reportgen.inputs.late_labels import are_too_few, as_in, with_stand_ins
from reportgen.inputs.models.features import Features, chosen_columns
from reportgen.inputs.models.learners import Loaded, check_task, implied_kind, known_classes, load_learners
from reportgen.inputs.models.metrics import kind_of_metrics, need_margins
from reportgen.inputs.models.predict import predict
from reportgen.inputs.models.unclear import check_score_type, with_task_settled
from reportgen.inputs.names import listing, one_line, quote
from reportgen.inputs.reviewed import reviewed_model
from reportgen.inputs.roles import Roles, read_roles
from reportgen.metrics.known_labels import notes_on_unknown_cells
from reportgen.metrics.predictions import Predictions
from reportgen.result.audit import Result
from reportgen.result.data import ModelInfo
from reportgen.settings import Settings
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.tasks import TASKS, task_of
from reportgen.wording import _, n_


def read_dataset(settings: Settings, earlier: Result | None = None) -> Dataset:
    """`earlier` is a run from which a table without any truth can take its task and classes."""
    dataset = _read(settings, earlier)
    pa.default_memory_pool().release_unused()  # Arrow would keep what the table's text took
    return dataset


def _read(settings: Settings, earlier: Result | None) -> Dataset:
    check_pairs(settings)
    by_metrics = kind_of_metrics(settings.metric)
    learners = load_learners(settings)
    task = TASKS[settings.task] if settings.task else None
    check_task(learners, task)
    watched_before = [kept.column for kept in earlier.profile.watched] if earlier and earlier.profile else []
    roles = read_roles(settings, learners, earlier.data.truth if earlier else None, watched_before)
    hints = Hints(
        roles.task or task,
        settings.positive,
        settings.classes,
        settings.threshold,
        settings.drop_truth,
        implied=implied_kind(learners) or by_metrics,
        known_classes=known_classes(learners),
        from_text=roles.tables[0].is_text,
        score_type=settings.score_type,
        letter_case=settings.letter_case,
        form=roles.form,
        names_lacking=settings.model_column is not None,
        needs_margins=need_margins(settings.metric),
        has_estimators=bool(learners),
    )
    hints = with_task_settled(hints, learners, roles.truth, roles.outputs)
    check_score_type(settings.score_type, learners, roles.outputs)
    assemble = partial(_assemble, settings, learners)
    is_gap = roles.truth.gaps()
    if roles.unscored or any(learner.role == "estimator" for learner in learners) or not is_gap.any():
        return assemble(roles, hints)
    if roles.task and not roles.task.predicts_numbers and is_gap.all():
        raise InputError(
            f"No row has a truth. With {roles.task.kind}, there is no audit before the labels arrive."
        )
    if earlier and are_too_few(roles.truth, is_gap):
        truth, hints = as_in(earlier, roles.truth, hints)
        return replace(assemble(replace(roles, truth=truth), hints), is_unlabelled=True)
    if is_gap.all():
        raise InputError(
            f"No rows are left: column {quote(roles.truth.name)} is empty, so there is no truth. Check its "
            f"name. To monitor a model before its labels arrive, give {flag('reference')}, or a "
            f"{flag('history')} that holds a run."
        )
    dataset = assemble(roles, hints)
    dropped = np.any(
        [np.zeros(len(is_gap), bool), *(rows_with(roles.truth, x) for x in hints.drop_truth)], axis=0
    )
    filled = replace(roles, truth=with_stand_ins(roles.truth, is_gap, dropped), search=[], fold=[])
    try:
        whole = assemble(filled, replace(hints, task=dataset.target.task))
    except InputError:
        if settings.favourable or earlier:
            raise
        return dataset  # rows without a truth may be no cases at all, and nothing was asked about them
    if whole.target.classes != dataset.target.classes:  # some label is predicted only where there is no truth
        dataset = assemble(roles, replace(hints, known_classes=whole.target.classes))
    everyone = whole.rows
    is_labelled = np.isin(everyone.numbers, dataset.rows.numbers)
    return (
        dataset
        if is_labelled.all()
        else replace(dataset, everyone=replace(everyone, is_labelled=is_labelled))
    )


def _assemble(settings: Settings, learners: Sequence[Loaded], roles: Roles, hints: Hints) -> Dataset:
    reviewed = reviewed_model(settings, roles.outputs, learners)
    weightless = None if roles.weight is None else read_weights(roles.weight) == 0
    outcomes = read_outcomes(roles.truth, roles.outputs, hints, roles.unscored, weightless, roles.times)
    target = replace(outcomes.target, costs=settings.costs)
    check_task(learners, target.task)

    notes = [*(note for table in roles.tables for note in table.notes), *outcomes.notes]
    parts, labelled, time_is_date = _rows_of(roles, outcomes, notes)
    searched, not_searched = read_searched(roles.search, parts[-1].numbers - 1, [roles.truth.name])
    parts[-1] = replace(parts[-1], searched=searched)
    parts[-1] = with_watched(parts[-1], roles.watch, are_named=not means_all(settings.watch))
    notes += parts[-1].unwatched.values()
    if means_all(settings.watch):
        passed_over = sorted(roles.names - {column.name for column in roles.watch})
        reasons = {name: not_watched(name, _("it has another role")) for name in passed_over}
        parts[-1] = replace(parts[-1], unwatched=parts[-1].unwatched | reasons)
    if model := outcomes.predictions.get(reviewed):
        notes += notes_on_unknown_cells(model, parts[-1].times)
    if not (roles.fold or learners):
        notes += notes_on_folds(roles.tables[-1], roles.names)
    parts, chosen, infos = _with_features(parts, roles, learners, settings, notes)
    fitted = {learner.name: chosen[learner.name] for learner in learners if learner.role == "model"}
    predictions = outcomes.predictions | {
        name: _predicted(name, learner, parts[-1], target) for name, learner in fitted.items()
    }
    parts[-1] = replace(parts[-1], predictions=predictions)
    # Until here the numbers were positions in the tables as they now are.
    parts = [
        rows if table.numbers is None else replace(rows, numbers=table.numbers[rows.numbers - 1])
        for rows, table in zip(parts, roles.tables, strict=True)
    ]

    infos = [
        _completed(info, predictions.get(info.name), target, explain=not settings.metric)
        for info in (*map(_info_of, roles.outputs), *infos)
    ]
    return Dataset(
        target=target,
        rows=parts[0],
        test=parts[1] if len(parts) > 1 else None,
        models=tuple(infos),
        reviewed=reviewed,
        fitted=fitted,
        recipes={name: learner for name, learner in chosen.items() if name not in fitted},
        source=roles.source,
        table_names=tuple(table.name for table in roles.tables),
        data_hash=fingerprint(target, *parts),
        unordered_hash=unordered_fingerprint(*parts),
        rows_read=len(roles.truth) if roles.times is None else round(roles.times.sum()),
        dropped=[*(part for table in roles.tables for part in table.dropped), *outcomes.dropped],
        where=settings.where,
        rows_not_chosen=roles.rows_not_chosen,
        idle_conditions=roles.idle_conditions,
        count_name=roles.count_name,
        unpredicted_share=outcomes.unpredicted_share,
        labelled=labelled,
        cluster_name=", ".join(column.name for column in roles.cluster) or None,
        cluster_choice=roles.cluster_choice,
        time_name=None if roles.time is None else roles.time.name,
        time_is_date=time_is_date,
        weight_name=None if roles.weight is None else roles.weight.name,
        references=roles.references,
        fold_names=tuple(column.name for column in roles.fold),
        undeclared_folds=()
        if roles.fold or learners
        else tuple(look_like_folds(roles.tables[-1], roles.names)),
        favourable=settings.favourable,
        not_searched=not_searched,
        notes=tuple(dict.fromkeys(notes)),
    )


def _rows_of(roles: Roles, outcomes: Outcomes, notes: list[str]) -> tuple[list[Rows], Labelled | None, bool]:
    """The rows of the data and of the test set, still without models; and whether times are dates."""
    kept = outcomes.kept
    cluster = read_clusters([column.take(kept) for column in roles.cluster]) if roles.cluster else None
    time, is_date, remarks = (None, False, []) if roles.time is None else read_times(roles.time.take(kept))
    notes += remarks
    shared = read_groupings(roles.tables, kept, roles.names_not_to_group_by) if roles.unscored else {}
    whole = Rows(outcomes.truth, kept + 1, cluster=cluster, time=time, groupings=shared)

    rows, labelled, unlabelled = (
        part[part >= roles.unscored] - roles.unscored
        for part in (kept, outcomes.labelled, outcomes.unlabelled)
    )
    by = {}
    for column in roles.by:
        # A protected group must not vanish for any reason, be it a weight of zero.
        lacking = (
            np.delete(np.arange(len(column)), labelled) if column.name in roles.references else unlabelled
        )
        by[column.name], remarks = read_slices(
            column.take(labelled),
            column.take(lacking),
            are_codes=any(c.name == column.name for c in roles.cluster),
        )
        notes += remarks
    gaps = None
    if len(rows) < len(labelled):
        gaps = _labelled(roles, labelled, ~np.isin(labelled, rows), by, outcomes.target)
        by = {name: slicing.take(np.flatnonzero(~gaps.is_unpredicted)) for name, slicing in by.items()}

    is_scored = kept >= roles.unscored
    scored = whole.take(np.flatnonzero(is_scored)) if roles.unscored else whole
    scored = replace(
        scored,
        numbers=rows + 1,
        weight=_times(
            None if roles.weight is None else kept_weights(roles.weight, rows), take_rows(roles.times, rows)
        ),
        times=take_rows(roles.times, rows),
        by=by,
        fold=read_folds([column.take(rows) for column in roles.fold]) if roles.fold else None,
        case=case_keys([column.take(rows) for column in roles.ids]) if roles.ids else None,
        groupings=read_groupings(
            roles.tables[-1:], rows, roles.names_not_to_group_by, roles.by, are_counted=bool(roles.count_name)
        )
        | scored.groupings,
    )
    return ([whole.take(np.flatnonzero(~is_scored)), scored] if roles.unscored else [scored]), gaps, is_date


def _labelled(roles: Roles, rows: Ints, lacking: Bools, by: dict[str, Slicing], target: Target) -> Labelled:
    truth = roles.truth.take(rows + roles.unscored)
    if not (target.classes or target.task.predicts_numbers):
        codes, names = np.zeros(len(truth), dtype=np.intp), [""]
    elif target.classes:
        labels = read_labels(truth, most=None)
        codes, names = labels.codes.astype(np.intp), labels.names
    else:
        numbers = truth.parsed.values
        codes, edges = binned(np.where(np.isfinite(numbers), numbers, np.median(numbers[~lacking])), bins=10)
        names = range_labels(edges)
    weight = None if roles.weight is None else roles.weight.numbers()[rows]
    if weight is not None:
        weight = np.nan_to_num(weight, nan=float(weight[~lacking].mean()))
    times = take_rows(roles.times, rows)
    return Labelled(
        lacking, Slicing(codes, tuple(names)), bool(target.classes), by, _times(weight, times), times
    )


def _times(weight: Floats | None, times: Floats | None) -> Floats | None:
    return weight if times is None else times if weight is None else weight * times


def _with_features(
    parts: list[Rows], roles: Roles, learners: Sequence[Loaded], settings: Settings, notes: list[str]
) -> tuple[list[Rows], dict[str, Learner], list[ModelInfo]]:
    named = chosen_columns(settings.features, "features", roles.tables[0], learners)
    excluded = chosen_columns(settings.exclude, "exclude", roles.tables[0], learners)
    if not learners:
        return parts, {}, []
    features = Features(roles.tables, roles.truth.name, roles.names)
    chosen, infos = {}, []
    for one in learners:
        chosen[one.name], names = features.choose(one, named, excluded)
        infos.append(ModelInfo(name=one.name, kind=one.role, description=one.description, features=names))
    values = features.values([rows.numbers - 1 for rows in parts])
    notes += features.notes
    parts = [replace(rows, features=own) for rows, own in zip(parts, values, strict=True)]
    return parts, {name: features.simplified(learner) for name, learner in chosen.items()}, infos


def _predicted(name: str, learner: Learner, rows: Rows, target: Target) -> Predictions:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "X (has|does not have valid) feature names")
            return predict(learner.estimator, learner.select(rows.features), rows.truth, target)
    except InputError as error:
        raise InputError(f"{quote(name)} cannot be audited. {error.template}") from error
    except Exception as error:
        raise InputError(
            f"The model {quote(name)} failed to predict ({one_line(error)}). Check that it gets the columns "
            f"it was fitted on; {flag('features')} names them."
        ) from error


def _info_of(model: Outputs) -> ModelInfo:
    names = list(dict.fromkeys(column.name for column in model.columns))
    source = (
        n_("column {names}", "columns {names}", len(names), names=listing(names))
        if model.is_named
        else _("an array")
    )
    return ModelInfo(name=model.name, kind="predictions", description=source)


def _completed(info: ModelInfo, output: Predictions | None, target: Target, explain: bool) -> ModelInfo:
    """`explain` is for the default list of metrics, whose reader may wonder about those that are absent."""
    if output is None:
        return info.model_copy(update={"threshold": target.threshold})
    reasons = {
        m.name: m.why_not(output)
        for m in task_of(output).default_metrics()
        if explain and not m.needs_samples
    }
    skipped = {name: reason for name, reason in reasons.items() if reason}
    return info.model_copy(update={"threshold": output.threshold, "skipped_metrics": skipped})
