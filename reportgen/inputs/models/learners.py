"""The fitted models and recipes of an audit, and what they say about the task."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Literal

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.given import named_specs
from reportgen.inputs.columns.task import Kind
from reportgen.inputs.limits import check_models
from reportgen.inputs.models.boosters import own_names, wrap_booster
from reportgen.inputs.models.specs import Loader, name_of, saved_file
from reportgen.inputs.models.statsmodels_results import wrap_results
from reportgen.inputs.models.versions import stored_versions, warned_versions
from reportgen.inputs.models.wrapped import (
    Wrapped,
    final_step,
    has_fixed_threshold,
    learns_nothing,
    library_of,
    native,
    unwrapped,
)
from reportgen.inputs.names import listing, name_key, quote
from reportgen.inputs.options import ModelOptions
from reportgen.inputs.tensors import is_tensor
from reportgen.tasks.base import Task
from reportgen.wording import _

_MOST_UNDERSCORES = 10
"""Each underscore in a name may stand for a space, and so doubles the spellings that are tried."""


@dataclass(frozen=True, eq=False)
class Loaded:
    """A fitted model (role `model`) or a recipe (role `estimator`), and what it says about itself."""

    name: str
    role: Literal["model", "estimator"]
    estimator: Any
    notes: tuple[str, ...] = ()

    @property
    def kind(self) -> Kind | None:
        """What it predicts, if it says."""
        if isinstance(self.estimator, Wrapped):
            return self.estimator.kind
        declared = _declared_type(self.estimator)
        if declared == "regressor":
            return "numbers"
        is_classifier = any(hasattr(self.estimator, name) for name in ("classes_", "predict_proba"))
        return "classes" if declared == "classifier" or is_classifier else None

    @property
    def fitted_on(self) -> list[str] | None:
        """The names of its columns, if it was fitted on a frame."""
        if isinstance(self.estimator, Wrapped):
            return self.estimator.names
        first = unwrapped(self.estimator)
        names = getattr(first, "feature_names_in_", None)
        while names is None and hasattr(first, "steps"):
            first = unwrapped(next((s for _, s in first.steps if s not in (None, "passthrough")), None))
            names = getattr(first, "feature_names_in_", None)
        return own_names(getattr(first, "feature_names_", None) if library_of(first) == "catboost" else names)

    @property
    def header_keys(self) -> set[str]:
        """What its columns may be called in a table. LightGBM stores "a b" as "a_b"."""
        keys = set()
        for name in self.fitted_on or ():
            keys |= {name_key(name), name_key(name.replace("_", " "))}
            if "_" in name and library_of(self.core) == "lightgbm":
                first, *rest = name.split("_", _MOST_UNDERSCORES)
                choices = product(*((f"_{part}", f" {part}") for part in rest))
                keys |= {name_key(first + "".join(parts)) for parts in choices}
        return keys

    @property
    def width(self) -> int | None:
        """The number of columns that it needs, if it says."""
        if self.reads_text:
            return 1
        if isinstance(self.estimator, Wrapped):
            return self.estimator.width
        if self.role == "model" and library_of(self.estimator) == "catboost":  # which says 0 once loaded
            return len(self.estimator.feature_names_)
        return getattr(self.estimator, "n_features_in_", None) if self.role == "model" else None

    @property
    def core(self) -> Any:
        """The library's own model, inside any pipeline, search or wrapper of ours."""
        return final_step(native(self.estimator))

    @property
    def reads_text(self) -> bool:
        """Whether it starts with a vectoriser, which takes a series of texts and not a frame."""
        first = unwrapped(native(self.estimator))
        while hasattr(first, "steps") or hasattr(first, "transformer_list") or hasattr(first, "estimator"):
            parts = getattr(first, "steps", None) or getattr(first, "transformer_list", None)
            first = parts[0][1] if parts else getattr(first, "estimator", None)
        return hasattr(first, "build_analyzer")

    @property
    def description(self) -> str:
        """The model's class for the report, such as "Ridge in a pipeline"."""
        if isinstance(self.estimator, Wrapped):
            return self.estimator.description
        name = type(self.core).__name__
        return name if self.core is unwrapped(self.estimator) else _("{name} in a pipeline", name=name)


def load_learners(options: ModelOptions) -> list[Loaded]:
    """Returns the fitted models and then the recipes, each loaded, named and checked."""
    roles: tuple[Literal["model", "estimator"], ...] = ("model", "estimator")
    given = [(role, name, spec) for role in roles for name, spec in named_specs(getattr(options, role))]
    check_models(len(given))
    loader = Loader(options.trust, options.allow_pickle, options.data if is_tensor(options.data) else None)
    learners: list[Loaded] = []
    for role, name, spec in given:
        taken = [learner.name for learner in learners] + [name for _, name, _ in given if name]
        name = name or _numbered(name_of(spec), taken)
        with warned_versions() as versions:
            estimator = loader.estimator(spec, may_be_function=role == "model")
        if role == "model":
            estimator = _as_if_fitted(estimator)
        learner = _checked(Loaded(name, role, estimator))
        if role == "model":
            versions += stored_versions(estimator, saved_file(spec))
            notes = tuple(version.note(name) for version in dict.fromkeys(versions))
            learner = replace(learner, estimator=_in_our_style(estimator, name, options), notes=notes)
        learners.append(learner)
    return learners


def implied_kind(learners: Sequence[Loaded]) -> Kind | None:
    """Returns whether the models predict classes or numbers, if any says, and stops if they differ."""
    kinds = {learner.kind: quote(learner.name) for learner in learners if learner.kind}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds['classes']} is a classifier and {kinds['numbers']} a regressor. Audit them apart."
        )
    return next(iter(kinds), None)


def check_task(learners: Sequence[Loaded], task: Task | None) -> None:
    """Stops if a regressor is given for classes, or a classifier for numbers."""
    for learner in learners:
        if task and learner.kind and task.predicts_numbers != (learner.kind == "numbers"):
            is_a = "regressor" if learner.kind == "numbers" else "classifier"
            raise InputError(
                f"{quote(learner.name)} is a {is_a}, but the task is {task.name}. Change one of them."
            )


def known_classes(learners: Sequence[Loaded]) -> list[Any]:
    """Returns every class that some fitted model knows."""
    fitted = [_classes_of(learner.estimator) for learner in learners if learner.role == "model"]
    labels = [label for classes in fitted for label in np.asarray(classes, object).flat]
    return list(dict.fromkeys(label for label in labels if np.isscalar(label)))


def _classes_of(model: Any) -> Any:
    """Returns the model's classes, or none if it has just the codes 0 and 1, which name no class."""
    if isinstance(model, Wrapped):
        return () if model.has_codes and len(model.labels) == 2 else model.labels
    return getattr(model, "classes_", ())


def _declared_type(estimator: Any) -> Any:
    """Returns the type in scikit-learn's tags, such as "classifier", or else in its older attribute."""
    try:
        return estimator.__sklearn_tags__().estimator_type
    except (AttributeError, TypeError, ValueError):
        return getattr(estimator, "_estimator_type", None)


def _as_if_fitted(model: Any) -> Any:
    """Returns a FixedThresholdClassifier that was put around a fitted model as its own `fit` would leave it.

    It predicts without being fitted itself, but does not show the inner model's columns until then.
    """
    if not has_fixed_threshold(model) or hasattr(model, "estimator_") or not hasattr(model, "classes_"):
        return model
    fitted = copy.copy(model)
    fitted.estimator_ = model.estimator
    for name in ("n_features_in_", "feature_names_in_"):
        if hasattr(model.estimator, name):
            setattr(fitted, name, getattr(model.estimator, name))
    return fitted


def _in_our_style(model: Any, name: str, options: ModelOptions) -> Any:
    """Returns the model with a `predict` like scikit-learn's, wrapped if its library has another.

    `--classes` names the classes of a model that has only codes for them, or nothing.
    """
    if options.exposure is not None and isinstance(model, Wrapped) and model.predict_rate:
        model = replace(model, predict=model.predict_rate)
    if library_of(native(model)) == "statsmodels":  # its results, or their predict method
        model = wrap_results(native(model), quote(name), options.exposure)
    model, classes = wrap_booster(model) or model, options.classes
    if classes is None or not isinstance(model, Wrapped) or (model.labels and not model.has_codes):
        return model
    parts = [classes] if isinstance(classes, str) else list(classes)
    labels = tuple(parts[0].split(",") if len(parts) == 1 and isinstance(parts[0], str) else parts)
    if model.labels and len(labels) != len(model.labels):
        raise InputError(
            f"{quote(name)} has {len(model.labels)} classes, but {flag('classes')} names {listing(labels)}. "
            "Name each once, in the order of the model's codes."
        )
    return replace(model, labels=labels)


def _numbered(name: str, taken: list[str]) -> str:
    """Returns the name, with a number if it is taken, as it is for two objects of one class."""
    candidates = (name if number == 1 else f"{name} {number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def _checked(learner: Loaded) -> Loaded:
    """Returns the learner if it can serve in its role, and otherwise stops."""
    if "outlier_detector" in map(_declared_type, (learner.estimator, learner.core)):
        raise InputError(
            f"{quote(learner.name)} is an outlier detector: it does not say which class of the truth the "
            f"outliers are, and in scikit-learn its scores fall as rows get stranger. Give {flag('model')} a "
            "function that scores the positive class, such as lambda X: -detector.decision_function(X), or "
            f"give {flag('score')}."
        )
    if learner.role == "estimator":
        _check_recipe(learner)
    elif not isinstance(learner.estimator, Wrapped):
        _check_fitted(learner)
    return learner


def _check_recipe(learner: Loaded) -> None:
    """Stops unless fitting the estimator on other rows would give another model."""
    name = quote(learner.name)
    if not hasattr(learner.estimator, "fit") or library_of(learner.core) == "statsmodels":
        raise InputError(
            f"{name} has no fit method that takes features, so it cannot be refitted. Give it with "
            f"{flag('model')}."
        )
    if learns_nothing(learner.estimator):
        raise InputError(
            f"{name} is frozen, so refitting changes nothing and it would be scored on rows that it may "
            f"have been trained on. Give it with {flag('model')} and rows that it has not seen, or give the "
            "estimator unfrozen."
        )


def _check_fitted(learner: Loaded) -> None:
    """Stops if the model's library shows that it has not been fitted."""
    name, estimator, library = quote(learner.name), learner.estimator, library_of(learner.core)
    if hasattr(estimator, "cv_results_") and getattr(estimator, "refit", True) is False:
        raise InputError(f"{name} is a search that kept no model. Run it with refit=True.")
    not_fitted = InputError(f"{name} is not fitted. Fit it first, or give it with {flag('estimator')}.")
    if library == "catboost" and not learner.core.is_fitted():
        raise not_fitted
    if library in ("sklearn", "lightgbm", "xgboost") and hasattr(estimator, "fit"):
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import check_is_fitted

        try:
            check_is_fitted(estimator)
        except NotFittedError:
            raise not_fitted from None
        except TypeError:
            pass  # not an estimator that scikit-learn can judge
