"""A plain function as a model."""

import inspect
from dataclasses import replace
from functools import partial
from typing import Any, Literal

import numpy as np

from reportgen.inputs.models.boosters import own_names, wrap_booster
from reportgen.inputs.models.wrapped import Wrapped, library_of
from reportgen.wording import _

_SCALES: dict[str | None, Literal["probabilities", "margins"]] = {
    "predict_proba": "probabilities",
    "decision_function": "margins",
}


def needs_arguments(function: Any) -> bool:
    """Returns whether the function takes arguments, as a model does. Any other makes a model."""
    try:
        inspect.signature(function).bind()
    except TypeError:
        return True
    except ValueError:  # it has no signature
        pass
    return False


def _takes_exposure(function: Any) -> bool:
    """Returns whether the function has a parameter of that name."""
    try:
        return "exposure" in inspect.signature(function).parameters
    except ValueError:  # it has no signature
        return False


def _for_one_unit(function: Any, features: Any) -> Any:
    """Returns the function's expected counts for an exposure of 1, which are its rates."""
    return function(features.copy(), exposure=np.ones(features.shape[0]))


def wrap_function(function: Any) -> Wrapped:
    """Returns the function as a model. A method such as `predict_proba` brings its model's columns."""
    owner, method = getattr(function, "__self__", None), getattr(function, "__name__", None)
    if method not in ("predict", "predict_proba", "decision_function"):
        owner = None
    if booster := wrap_booster(owner):
        # CatBoost's own predict gives log odds, where our wrapper asks it for probabilities.
        is_raw = library_of(owner) == "catboost" and booster.scale == "probabilities"
        return replace(booster, predict=function, scale=None if is_raw else booster.scale)
    names = getattr(owner, "feature_names_in_", getattr(owner, "feature_names_", None))
    labels = getattr(owner, "classes_", None)
    return Wrapped(
        lambda features: function(features.copy()),  # it may change what it is given
        _("a function"),
        owner,
        predict_rate=partial(_for_one_unit, function) if _takes_exposure(function) else None,
        names=own_names(names),
        labels=() if labels is None else tuple(np.asarray(labels).tolist()),
        scale=None if owner is None else _SCALES.get(method),
    )
