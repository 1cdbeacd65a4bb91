"""Gives each fitted model and recipe its features, runs the fitted ones, and describes every model."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.dataset import Learner, Rows, Target
from reportgen.inputs.models.features import Features, chosen_columns
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.models.offsets import notes_on_exposure
from reportgen.inputs.models.predict import predict
from reportgen.inputs.names import listing, one_line, quote
from reportgen.inputs.options import ColumnOptions
from reportgen.inputs.roles import Roles
from reportgen.metrics.predictions import Predictions
from reportgen.result.data import ModelInfo
from reportgen.tasks import task_of
from reportgen.wording import _, n_


@dataclass(frozen=True, eq=False)
class ModelRun:
    """The rows with their features and the fitted models' predictions, and the models that read them."""

    parts: list[Rows]
    fitted: dict[str, Learner] = field(default_factory=dict)
    recipes: dict[str, Learner] = field(default_factory=dict)
    infos: list[ModelInfo] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def run_models(
    parts: list[Rows], learners: Sequence[Loaded], roles: Roles, options: ColumnOptions, target: Target
) -> ModelRun:
    """Returns the rows with features, and the scored ones with predictions. Recipes are fitted later."""
    named = chosen_columns(options.features, "features", roles.tables[0], learners)
    excluded = chosen_columns(options.exclude, "exclude", roles.tables[0], learners)
    if not learners:
        return ModelRun(parts)

    features = Features(roles.tables, roles.truth.name, roles.names)
    chosen, infos = {}, []
    for loaded in learners:
        chosen[loaded.name], names = features.choose(loaded, named, excluded)
        infos.append(
            ModelInfo(name=loaded.name, kind=loaded.role, description=loaded.description, features=names)
        )
    values = features.values([rows.numbers - 1 for rows in parts])
    *training, scored = (replace(rows, features=matrix) for rows, matrix in zip(parts, values, strict=True))

    fitted, recipes = dict[str, Learner](), dict[str, Learner]()
    for loaded in learners:
        of_its_kind = fitted if loaded.role == "model" else recipes
        of_its_kind[loaded.name] = features.simplified(chosen[loaded.name])
    predicted = {name: _predictions_of(name, learner, scored, target) for name, learner in fitted.items()}
    scored = replace(scored, predictions=scored.predictions | predicted)
    notes = [*features.notes, *(notes_on_exposure(learners) if target.task.has_exposure else ())]
    return ModelRun([*training, scored], fitted, recipes, infos, notes)


def _predictions_of(name: str, learner: Learner, rows: Rows, target: Target) -> Predictions:
    """Returns a fitted model's predictions. Whatever it raises becomes an error that names it."""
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


def describe_models(
    outputs: Sequence[Outputs], run: ModelRun, target: Target, *, has_default_metrics: bool
) -> tuple[ModelInfo, ...]:
    """Returns what the report says of each model: those in columns, and then those that were loaded.

    A reader may wonder why a default metric is absent, so with `has_default_metrics` the reasons are given.
    """
    described = []
    for info in (*map(_describe_columns, outputs), *run.infos):
        predictions = run.parts[-1].predictions.get(info.name)
        if predictions is None:  # a recipe
            described.append(info.model_copy(update={"threshold": target.threshold}))
            continue
        skipped = _skipped_metrics(predictions) if has_default_metrics else {}
        described.append(
            info.model_copy(update={"threshold": predictions.threshold, "skipped_metrics": skipped})
        )
    return tuple(described)


def _describe_columns(model: Outputs) -> ModelInfo:
    """Returns what the report says of a model that was given as columns of predictions."""
    description = _("an array")
    if model.is_named:
        names = list(dict.fromkeys(column.name for column in model.columns))
        description = n_("column {names}", "columns {names}", len(names), names=listing(names))
    return ModelInfo(name=model.name, kind="predictions", description=description)


def _skipped_metrics(predictions: Predictions) -> dict[str, str]:
    """Returns each default metric that these predictions cannot give, with the reason."""
    metrics = [metric for metric in task_of(predictions).default_metrics() if not metric.needs_samples]
    reasons = {metric.name: metric.why_not(predictions) for metric in metrics}
    return {name: reason for name, reason in reasons.items() if reason}
