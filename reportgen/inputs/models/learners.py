"""The fitted models and recipes of an audit, and what they say about the task."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from reportgen.errors import InputError
from reportgen.inputs.columns.given import named_specs
from reportgen.inputs.columns.task import Kind
from reportgen.inputs.limits import check_models
from reportgen.inputs.models.predict import final_step
from reportgen.inputs.models.specs import Loader, name_of
from reportgen.inputs.names import quote
from reportgen.settings import Settings
from reportgen.tasks.base import Task


@dataclass(frozen=True, eq=False)
class Loaded:
    name: str
    role: Literal["model", "estimator"]
    estimator: Any

    @property
    def kind(self) -> Kind | None:
        try:
            declared = self.estimator.__sklearn_tags__().estimator_type
        except (AttributeError, TypeError, ValueError):
            declared = getattr(self.estimator, "_estimator_type", None)
        if declared == "regressor":
            return "numbers"
        is_classifier = any(hasattr(self.estimator, name) for name in ("classes_", "predict_proba"))
        return "classes" if declared == "classifier" or is_classifier else None

    @property
    def fitted_on(self) -> list[str] | None:
        """The names of its columns, if it was fitted on a frame."""
        names = getattr(self.estimator, "feature_names_in_", None)
        if names is None or all(re.fullmatch(r"Column_\d+", str(name)) for name in names):  # LightGBM's own
            return None
        return [str(name) for name in names]

    @property
    def reads_text(self) -> bool:
        """Whether it starts with a vectoriser, which takes a series of texts and not a frame."""
        first = self.estimator
        while hasattr(first, "steps") or hasattr(first, "transformer_list") or hasattr(first, "estimator"):
            parts = getattr(first, "steps", None) or getattr(first, "transformer_list", None)
            first = parts[0][1] if parts else getattr(first, "estimator", None)
        return hasattr(first, "build_analyzer")

    @property
    def description(self) -> str:
        last = final_step(self.estimator)
        return type(last).__name__ + ("" if last is self.estimator else " in a pipeline")


def load_learners(settings: Settings) -> list[Loaded]:
    """Fitted models, then recipes."""
    roles: tuple[Literal["model", "estimator"], ...] = ("model", "estimator")
    given = [(role, name, spec) for role in roles for name, spec in named_specs(getattr(settings, role))]
    check_models(len(given))
    loader = Loader(settings.trust, settings.allow_pickle)
    learners: list[Loaded] = []
    for role, name, spec in given:
        taken = [learner.name for learner in learners] + [name for _, name, _ in given if name]
        learners.append(
            _checked(Loaded(name or _numbered(name_of(spec), taken), role, loader.estimator(spec)))
        )
    return learners


def implied_kind(learners: Sequence[Loaded]) -> Kind | None:
    kinds = {learner.kind: quote(learner.name) for learner in learners if learner.kind}
    if len(kinds) > 1:
        raise InputError(
            f"{kinds['classes']} is a classifier and {kinds['numbers']} a regressor. Audit them apart."
        )
    return next(iter(kinds), None)


def check_task(learners: Sequence[Loaded], task: Task | None) -> None:
    for learner in learners:
        if task and learner.kind and task.predicts_numbers != (learner.kind == "numbers"):
            is_a = "regressor" if learner.kind == "numbers" else "classifier"
            raise InputError(
                f"{quote(learner.name)} is a {is_a}, but the task is {task.name}. Change one of them."
            )


def known_classes(learners: Sequence[Loaded]) -> list[Any]:
    fitted = [getattr(learner.estimator, "classes_", ()) for learner in learners if learner.role == "model"]
    return list(
        dict.fromkeys(
            label for classes in fitted for label in np.asarray(classes, object).flat if np.isscalar(label)
        )
    )


def _numbered(name: str, taken: list[str]) -> str:
    """Two objects of one class have no names of their own."""
    candidates = (name if number == 1 else f"{name} {number}" for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def _checked(learner: Loaded) -> Loaded:
    name, estimator = quote(learner.name), learner.estimator
    if learner.role == "estimator" and not hasattr(estimator, "fit"):
        raise InputError(f"{name} has no fit method, so it cannot be refitted. Give it with --model.")
    if learner.role == "model" and type(final_step(estimator)).__module__.split(".")[0] in (
        "sklearn",
        "lightgbm",
        "xgboost",
    ):
        from sklearn.exceptions import NotFittedError
        from sklearn.utils.validation import check_is_fitted

        try:
            check_is_fitted(estimator)
        except NotFittedError:
            raise InputError(f"{name} is not fitted. Fit it first, or give it with --estimator.") from None
        except TypeError:
            pass  # a bare booster, which is fitted or would not exist
    return learner
