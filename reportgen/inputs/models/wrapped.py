"""Models that are not in scikit-learn's style, behind one face; and finding the model inside wrappers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from reportgen.inputs.columns.task import Kind


@dataclass(frozen=True, eq=False)
class Wrapped:
    """A fitted model whose one method gives numbers, labels, a score, or a score for each class."""

    predict: Callable[[Any], Any]
    description: str
    native: Any = None
    """The library's own object, if there is one."""
    kind: Kind | None = None
    """None leaves it to the truth."""
    names: list[str] | None = None
    width: int | None = None
    labels: tuple[Any, ...] = ()
    """Of its classes, in order. A single score is for the last of two."""
    has_codes: bool = False
    """The labels are only 0, 1, ..., because the library keeps no others."""
    scale: Literal["probabilities", "margins"] | None = None
    """What its scores are, if its library says. Otherwise their values and --score-type decide."""
    predict_rate: Callable[[Any], Any] | None = None
    """It takes the place of `predict` under --exposure, for a function that asks for the exposure."""
    unclear_objective: Literal["ranking", "custom"] | None = None
    """A booster's objective that does not settle the task. "custom" means that it may be the user's own."""
    is_network: bool = False
    """A neural network's outputs are for the codes 0, 1, ..., and are logits unless they lie in 0 to 1."""
    label_names: tuple[str, ...] = ()
    """A network's own names for its outputs, which need not be those of the truth."""
    choose_columns: Callable[[Mapping[Any, Any]], list[Any]] | None = None
    """Picks the columns that it reads from those without a role, which it gets as series by their labels."""


def library_of(model: Any) -> str:
    """Returns the package that a model's class comes from, without importing any."""
    packages = [base.__module__.partition(".")[0] for base in type(model).__mro__]
    # A user's subclass of one of these libraries' models counts as that library's.
    libraries = ("lightgbm", "xgboost", "catboost", "statsmodels")
    return next((package for package in packages if package in libraries), packages[0])


def native(model: Any) -> Any:
    """Returns the library's own object, without our wrapper."""
    return model.native if isinstance(model, Wrapped) else model


def is_frozen(estimator: Any) -> bool:
    return type(estimator).__name__ == "FrozenEstimator"


def has_fixed_threshold(estimator: Any) -> bool:
    return type(estimator).__name__ == "FixedThresholdClassifier"


def learns_nothing(estimator: Any) -> bool:
    """Returns whether the part that predicts is frozen, so that refitting would not change it."""
    if is_frozen(estimator):
        return True
    if hasattr(estimator, "steps"):
        return learns_nothing(estimator.steps[-1][1])
    if has_fixed_threshold(estimator):
        return learns_nothing(estimator.estimator)
    is_vote = type(estimator).__name__.startswith("Voting")
    return is_vote and all(
        learns_nothing(member) for _name, member in estimator.estimators if member != "drop"
    )


def unwrapped(estimator: Any) -> Any:
    """Returns what a fitted search chose or a frozen estimator holds, and any other estimator itself."""
    while True:
        if is_frozen(estimator):
            estimator = estimator.estimator
        elif hasattr(estimator, "best_estimator_"):
            estimator = estimator.best_estimator_
        else:
            return estimator


def final_step(estimator: Any) -> Any:
    """Returns the estimator that makes the predictions, inside any pipelines and searches."""
    while hasattr(estimator := unwrapped(estimator), "steps"):
        estimator = estimator.steps[-1][1]
    return estimator
