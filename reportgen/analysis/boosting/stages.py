"""A booster as it stood after a given round."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from reportgen.stats.arrays import Array


@dataclass(frozen=True, eq=False)
class _Numbers:
    """Outputs that are already computed, in the shape of a fitted estimator."""

    output: Array

    def predict(self, features: Any) -> Array:
        return self.output


@dataclass(frozen=True, eq=False)
class _Classes(_Numbers):
    """The same for a classifier."""

    probabilities: Array
    classes_: Array

    def predict_proba(self, features: Any) -> Array:
        return self.probabilities


def rounds_of(booster: Any) -> int:
    """Returns how many rounds the model's predictions use; 0 if it has no staged predictions."""
    if hasattr(booster, "staged_predict"):
        if hasattr(booster, "estimators_"):
            return len(booster.estimators_)
        return int(getattr(booster, "n_iter_", 0))
    if hasattr(booster, "booster_") and booster.get_params().get("boosting_type") == "gbdt":  # LightGBM
        return int(booster.best_iteration_ or booster.booster_.current_iteration())
    if hasattr(booster, "get_booster") and booster.get_params().get("booster") in (None, "gbtree"):  # XGBoost
        best = getattr(booster, "best_iteration", None)
        return int(booster.get_booster().num_boosted_rounds() if best is None else best + 1)
    return 0


def stages(booster: Any, features: Any, rounds: Sequence[int]) -> Iterator[Any]:
    """Yields, for each of the rising `rounds`, a stand-in that predicts as the booster then did."""
    is_classifier = hasattr(booster, "predict_proba")
    method = "predict_proba" if is_classifier else "predict"
    if hasattr(booster, "staged_predict"):
        outputs = _picked(getattr(booster, f"staged_{method}")(features), rounds)
    elif hasattr(booster, "booster_"):
        outputs = (getattr(booster, method)(features, num_iteration=count) for count in rounds)
    else:
        outputs = (getattr(booster, method)(features, iteration_range=(0, count)) for count in rounds)
    for output in outputs:
        if is_classifier:
            yield _Classes(booster.classes_[output.argmax(axis=1)], output, booster.classes_)
        else:
            yield _Numbers(output)


def _picked(outputs: Iterator[Array], rounds: Sequence[int]) -> Iterator[Array]:
    """Yields the outputs of these rounds. A fit that stopped early stays at its last output."""
    done, output = 1, next(outputs)
    for wanted in rounds:
        for _ in range(wanted - done):
            output = next(outputs, output)
        done = wanted
        yield output.copy()  # scikit-learn goes on adding to the array that it gave
