"""Models and the exposure: how a fitted one gives its rate, and how a recipe is told each row's exposure."""

import inspect
import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Rows
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.models.wrapped import library_of
from reportgen.inputs.names import quote
from reportgen.wording import _

_LOG_LINKS = ("count:poisson", "reg:tweedie", "reg:gamma")
_FAR_OFF = 1.25
"""Totals that are off by this factor may have another cause than the model's quality."""


def weight_parameter(estimator: Any) -> str | None:
    """Returns the keyword by which `fit` takes the rows' weights, or None if it takes none."""
    from sklearn import get_config

    if hasattr(estimator, "steps"):
        name, last = estimator.steps[-1]
        inner = weight_parameter(last)
        return inner and (inner if get_config()["enable_metadata_routing"] else f"{name}__{inner}")
    parameters = inspect.signature(estimator.fit).parameters
    inner_model = getattr(estimator, "estimator", getattr(estimator, "regressor", None))
    if "sample_weight" in parameters:
        return "sample_weight"
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters.values()):
        return None
    # A search or another wrapper hands its keywords on.
    if inner_model is not None:
        return weight_parameter(inner_model)
    members = [member for _name, member in getattr(estimator, "estimators", ()) if member != "drop"]
    return "sample_weight" if all(weight_parameter(member) == "sample_weight" for member in members) else None


def notes_on_exposure(learners: Sequence[Loaded]) -> Iterator[str]:
    """Yields, for each recipe, how it is trained on rates."""
    for learner in learners:
        if learner.role != "estimator":
            continue
        if weight_parameter(learner.estimator):
            yield _("{name} is trained on rates, weighted by their exposure.", name=quote(learner.name))
        else:
            yield _(
                "{name} takes no weights, so it is trained on rates that all count alike.",
                name=quote(learner.name),
            )


def refuse_lost_offsets(learners: Sequence[Loaded], rows: Rows) -> None:
    """Stops if a fitted model gives no rates because its library has forgotten its offset."""
    for learner in learners:
        # The user's own function has no library, and is taken at its word.
        if learner.role == "model" and library_of(learner.core) == "xgboost":
            _refuse_base_score(learner, rows)


def _refuse_base_score(learner: Loaded, rows: Rows) -> None:
    """Stops if an XGBoost model seems to have been trained with the exposure as its `base_margin`.

    Such a model does not record that. Without a margin it adds its `base_score`, which training never used.
    """
    model = learner.core
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    config = json.loads(booster.save_config())["learner"]
    if config["objective"]["name"] not in _LOG_LINKS:
        return
    base_score = float(config["learner_model_param"]["base_score"].strip("[]"))
    pred = np.asarray(rows.predictions[learner.name].pred)
    actual, expected = (np.average(values, weights=rows.weight) for values in (rows.truth, pred))
    if not actual > 0:
        return
    miss, miss_without = np.abs(np.log([actual / expected, actual / expected * base_score]))
    if miss > np.log(_FAR_OFF) and miss_without < miss / 2:
        call = "predict(X, base_margin=np.zeros(len(X)))"
        if booster is model:
            call = "predict(xgboost.DMatrix(X, base_margin=np.zeros(len(X))))"
        raise InputError(
            f"{quote(learner.name)} seems to have been trained with an offset, which XGBoost does not "
            f"record: its totals are right only without its base_score. Give {flag('model')} the function "
            f"lambda X: model.{call}. If it had no offset, give a function that leaves out base_margin."
        )
