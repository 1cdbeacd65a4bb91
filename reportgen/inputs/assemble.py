"""Reading, from the settings to a checked dataset. `_read` is the whole line of steps."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow as pa

from reportgen.inputs.clashes import refuse_clashing_options
from reportgen.inputs.columns.class_names import ClassNames
from reportgen.inputs.columns.exposure import refuse_other_than_rates
from reportgen.inputs.columns.folds import look_like_folds, notes_on_folds
from reportgen.inputs.columns.outcomes import Outcomes
from reportgen.inputs.columns.several_values import READERS
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.dataset import Dataset, LeftOut, Origin, Protected, Rows, SamplingColumns, Target
from reportgen.inputs.fingerprint import fingerprint, unordered_fingerprint
from reportgen.inputs.follow_up import at_horizon, refuse_half_of_follow_up, with_two_outcomes
from reportgen.inputs.identities import identities_of
from reportgen.inputs.late_labels import Arrivals, read_arrivals
from reportgen.inputs.models.learners import Loaded, check_task, implied_kind, known_classes, load_learners
from reportgen.inputs.models.metrics import kind_of_metrics, need_margins
from reportgen.inputs.models.network_classes import with_network_classes
from reportgen.inputs.models.offsets import refuse_lost_offsets
from reportgen.inputs.models.unclear import check_score_type, with_task_settled
from reportgen.inputs.options import (
    ColumnOptions,
    EngineOptions,
    FormatOptions,
    ModelOptions,
    ReviewOptions,
    SourceOptions,
)
from reportgen.inputs.readers.hugging_face import is_dataset
from reportgen.inputs.reviewed import model_names, reviewed_model
from reportgen.inputs.roles import Roles, read_roles
from reportgen.inputs.rows import ReadRows, labelled_rows, numbered_as_in_source, read_rows
from reportgen.inputs.run_models import ModelRun, describe_models, run_models
from reportgen.inputs.runs import groups_of_runs, with_runs_grouped
from reportgen.inputs.shapes.chosen_rows import RowChoice
from reportgen.inputs.shapes.counts import too_many_to_repeat
from reportgen.inputs.shapes.shape import Shaped, in_shape
from reportgen.inputs.tables import read_tables, with_awaited_truth, with_reduction
from reportgen.metrics.known_labels import notes_on_unknown_cells
from reportgen.result.audit import Result
from reportgen.settings import Settings
from reportgen.tasks import RATES, TASKS


def read_dataset(settings: Settings, earlier: Result | None = None, *, names_rows: bool = False) -> Dataset:
    """Returns the checked input of an audit.

    `earlier` is a run from which a table without any truth can take its task and classes. With
    `names_rows`, the dataset keeps the ids and the index of the scored rows.
    """
    dataset = _read(settings, earlier, names_rows)
    pa.default_memory_pool().release_unused()  # Arrow would keep what the table's text took
    return dataset


def _read(settings: Settings, earlier: Result | None, names_rows: bool) -> Dataset:
    """Returns the dataset, by way of tables, then columns with roles, and then parsed rows."""
    columns = ColumnOptions.of(settings)
    learners = load_learners(ModelOptions.of(settings))
    hints = _stated_hints(settings, learners)
    refuse_clashing_options(settings, has_learners=bool(learners))
    refuse_half_of_follow_up(settings)

    sources, formats, engine = (
        SourceOptions.of(settings),
        FormatOptions.of(settings),
        EngineOptions.of(settings),
    )
    tables = read_tables(sources, columns, formats, learners, engine, names_rows=names_rows)
    columns = with_reduction(columns, tables)
    if earlier:
        tables = with_awaited_truth(tables, earlier.data.truth)
    shaped = in_shape(tables, columns, hints, has_learners=bool(learners))
    del tables  # the rows that were not chosen need not stay in memory
    _refuse_counts_for_recipes(shaped, learners)
    roles = read_roles(shaped, columns, _watched_in(earlier))
    hints = _with_class_names(_with_hints_from_table(hints, shaped, learners), shaped, settings)
    hints = _with_dropped_classes_as_codes(hints, shaped)
    learners, hints = with_network_classes(learners, roles, columns, hints)
    groups = groups_of_runs(settings.runs, model_names(roles.outputs, learners))
    reviewed = reviewed_model(ReviewOptions.of(settings), roles.outputs, learners, groups)

    as_given = roles
    if settings.follow_up is not None:
        roles, hints = with_two_outcomes(roles, hints, settings.competing)
    arrivals = read_arrivals(roles, hints, learners, columns, earlier)
    target = arrivals.outcomes.target
    check_task(learners, target.task)
    rows = read_rows(roles, arrivals.outcomes)
    run = run_models(rows.parts, learners, roles, columns, target)
    if roles.exposure is not None and not arrivals.is_unlabelled:
        refuse_other_than_rates(run.parts[-1], roles.exposure.name)
        refuse_lost_offsets(learners, run.parts[-1])
    dataset = with_runs_grouped(_dataset(settings, reviewed, shaped, roles, arrivals, rows, run), groups)
    dataset = at_horizon(dataset, as_given, run.parts[-1].numbers - 1, settings)
    identities = identities_of(shaped.tables[-1], shaped.ids, settings) if names_rows else None
    return replace(dataset, identities=identities)


def _stated_hints(settings: Settings, learners: Sequence[Loaded]) -> Hints:
    """Returns what the options, the models and the metrics say about the target."""
    task = TASKS[settings.task] if settings.task else None
    if settings.exposure is not None:
        task = RATES
    # The names of measures are not known until the table has been read.
    kind_by_metrics = kind_of_metrics(settings.metric) if settings.measure is None else None
    check_task(learners, task)
    return Hints(
        task=task,
        positive=settings.positive,
        classes=settings.classes,
        class_names=ClassNames.of(settings.class_names),
        threshold=settings.threshold,
        drop_truth=settings.drop_truth,
        implied=implied_kind(learners) or kind_by_metrics,
        known_classes=known_classes(learners),
        score_type=settings.score_type,
        letter_case=settings.letter_case,
        names_lacking=settings.model_column is not None,
        needs_margins=need_margins(settings.metric),
        has_estimators=bool(learners),
    )


def _with_hints_from_table(hints: Hints, shaped: Shaped, learners: Sequence[Loaded]) -> Hints:
    """Returns the hints with the task settled, where the layout or a model's output shows it."""
    cases = shaped.cases
    hints = replace(hints, task=cases.task or hints.task, form=cases.form, from_text=shaped.tables[0].is_text)
    hints = with_task_settled(hints, learners, cases.truth, cases.outputs)
    check_score_type(hints.score_type, learners, cases.outputs)
    return hints


def _with_class_names(hints: Hints, shaped: Shaped, settings: Settings) -> Hints:
    """Returns the hints with a Hugging Face dataset's names for its classes, unless the user gave any."""
    names = shaped.cases.truth.value_labels
    if names and not hints.class_names.is_given and is_dataset(settings.data):
        return replace(hints, class_names=ClassNames.of(names, is_given=False))
    return hints


def _with_dropped_classes_as_codes(hints: Hints, shaped: Shaped) -> Hints:
    """Returns the hints with the code of each class that `--drop-truth` calls by its name."""
    if not (hints.drop_truth and hints.class_names.by_code) or (hints.task and hints.task in READERS):
        return hints
    truth = shaped.cases.truth
    classes = truth.text[~truth.gaps()].unique().tolist()
    names = hints.class_names.for_classes(classes)
    return replace(hints, class_names=names, drop_truth=names.as_codes(hints.drop_truth, classes))


def _refuse_counts_for_recipes(shaped: Shaped, learners: Sequence[Loaded]) -> None:
    """Stops if a recipe would have to be fitted on counts that are too large to unfold into rows."""
    if shaped.choice.times is not None and any(learner.role == "estimator" for learner in learners):
        raise too_many_to_repeat("A recipe")


def _watched_in(earlier: Result | None) -> list[str]:
    """Returns the names of the columns that an earlier run watched for drift."""
    if earlier is None or earlier.profile is None:
        return []
    return [distribution.column for distribution in earlier.profile.watched]


def _dataset(
    settings: Settings,
    reviewed: str,
    shaped: Shaped,
    roles: Roles,
    arrivals: Arrivals,
    rows: ReadRows,
    run: ModelRun,
) -> Dataset:
    """Returns the results of the steps as one record. Nothing more is read or checked here."""
    outcomes = arrivals.outcomes
    target = replace(outcomes.target, costs=settings.costs)
    parts = numbered_as_in_source(run.parts, roles)
    may_have_folds = not (roles.fold or run.infos)  # only columns of predictions come from folds
    return Dataset(
        target=target,
        rows=parts[0],
        test=parts[1] if len(parts) > 1 else None,
        everyone=arrivals.everyone,
        is_unlabelled=arrivals.is_unlabelled,
        models=describe_models(roles.outputs, run, target, has_default_metrics=not settings.metric),
        reviewed=reviewed,
        fitted=run.fitted,
        recipes=run.recipes,
        origin=_origin(shaped.source, roles, target, parts),
        left_out=_left_out(settings.where, shaped.choice, roles, arrivals, rows),
        sampling=_sampling(roles, rows, may_have_folds),
        protected=Protected(roles.references, settings.favourable),
        notes=_notes(reviewed, roles, outcomes, rows, run, may_have_folds),
    )


def _origin(source: str, roles: Roles, target: Target, parts: Sequence[Rows]) -> Origin:
    """Returns the record of where the rows came from, with the hashes of their values."""
    return Origin(
        source=source,
        table_names=tuple(table.name for table in roles.tables),
        rows_read=len(roles.truth) if roles.times is None else round(roles.times.sum()),
        data_hash=fingerprint(target, *parts),
        unordered_hash=unordered_fingerprint(*parts),
        reduction=roles.tables[-1].reduction or roles.tables[0].reduction,
    )


def _left_out(
    where: tuple[str, ...], choice: RowChoice, roles: Roles, arrivals: Arrivals, rows: ReadRows
) -> LeftOut:
    """Returns the record of the rows and columns that the audit leaves out, and why."""
    outcomes = arrivals.outcomes
    return LeftOut(
        where=where,
        idle_conditions=choice.idle_conditions,
        rows_not_chosen=choice.rows_not_chosen + sum(table.rows_not_chosen for table in roles.tables),
        dropped=[part for table in roles.tables for part in table.dropped] + outcomes.dropped,
        unpredicted_share=outcomes.unpredicted_share,
        labelled=None if arrivals.is_unlabelled else labelled_rows(roles, outcomes, rows.eligible_slices),
        not_searched=rows.not_searched,
    )


def _sampling(roles: Roles, rows: ReadRows, may_have_folds: bool) -> SamplingColumns:
    """Returns the record of the columns that say how the rows were sampled."""
    return SamplingColumns(
        cluster_name=", ".join(column.name for column in roles.cluster) or None,
        cluster_choice=roles.cluster_choice,
        time_name=None if roles.time is None else roles.time.name,
        time_is_date=rows.time_is_date,
        weight_name=None if roles.weight is None else roles.weight.name,
        exposure_name=None if roles.exposure is None else roles.exposure.name,
        follow_up_name=None if roles.follow_up is None else roles.follow_up.name,
        count_name=roles.count_name,
        fold_names=tuple(column.name for column in roles.fold),
        undeclared_folds=tuple(look_like_folds(roles.tables[-1], roles.names)) if may_have_folds else (),
    )


def _notes(
    reviewed: str, roles: Roles, outcomes: Outcomes, rows: ReadRows, run: ModelRun, may_have_folds: bool
) -> tuple[str, ...]:
    """Returns what each step has to tell the reader, in the order of the steps, and each sentence once."""
    notes = [note for table in roles.tables for note in table.notes]
    notes += [*outcomes.notes, *rows.notes]
    if reviewed in outcomes.predictions:
        notes += notes_on_unknown_cells(outcomes.predictions[reviewed], rows.parts[-1].times)
    if may_have_folds:
        notes += notes_on_folds(roles.tables[-1], roles.names)
    return tuple(dict.fromkeys([*notes, *run.notes]))
