"""The native models of LightGBM, XGBoost and CatBoost: what they predict, and from which columns."""

import json
import re
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from reportgen.inputs.columns.task import Kind
from reportgen.inputs.models.wrapped import Wrapped, library_of

_LIGHTGBM_NUMBERS = ("regression", "huber", "fair", "poisson", "quantile", "mape", "gamma", "tweedie")
_CATBOOST_CLASSES = ("Logloss", "CrossEntropy", "MultiClass", "MultiClassOneVsAll")
_CATBOOST_RANKINGS = ("YetiRank", "PairLogit", "Query", "Stochastic", "LambdaMart", "GroupQuantile")
"""How the names of its losses for ranking begin. A saved file does not say which class wrote it."""


def wrap_booster(model: Any) -> Wrapped | None:
    """Returns a native booster or a ranker wrapped, and None for any other model."""
    library, bases = library_of(model), {base.__name__ for base in type(model).__mro__}
    if library == "lightgbm" and "Booster" in bases:
        return _of_lightgbm(model)
    if library == "xgboost" and "Booster" in bases:
        return _of_xgboost(model)
    if "LGBMRanker" in bases:
        return replace(_of_lightgbm(model.booster_), predict=model.predict, native=model)
    if "XGBRanker" in bases or ("XGBRegressor" in bases and callable(model.objective)):
        return replace(_of_xgboost(model.get_booster()), predict=model.predict, native=model)
    if library == "catboost" and not bases & {"CatBoostClassifier", "CatBoostRegressor"}:
        return _of_catboost(model) if model.is_fitted() else None
    return None


def own_names(names: Any) -> list[str] | None:
    """Returns the names of a model's columns, or None for those that libraries make up for an array."""
    names = [] if names is None else [str(name) for name in names]
    return None if all(name in (f"Column_{i}", str(i)) for i, name in enumerate(names)) else names


def catboost_loss(model: Any) -> str:
    """Returns the name of the loss without its parameters: "Quantile" for "Quantile:alpha=0.9"."""
    return str(model.get_all_params().get("loss_function", "")).partition(":")[0]


def is_catboost_classifier(model: Any) -> bool:
    return catboost_loss(model) in _CATBOOST_CLASSES or len(model.classes_) > 1


def is_one_against_all(model: Any) -> bool:
    """Returns whether each class has a probability of its own, so that a row's need not sum to one."""
    if library_of(model) == "catboost":
        return catboost_loss(model) == "MultiClassOneVsAll"
    if library_of(model) == "lightgbm":
        return lightgbm_field(getattr(model, "booster_", model), "objective").startswith("multiclassova")
    return False


def lightgbm_field(booster: Any, name: str) -> str:
    """Returns a field from the head of the model's text, or an empty text if it has none."""
    match = re.search(rf"^{name}=(.*)$", booster.model_to_string(num_iteration=1), flags=re.MULTILINE)
    return match[1] if match else ""


def _kind(is_classifier: bool, is_number: bool) -> Kind | None:
    """Returns what the objective predicts, or None if that is left to the truth."""
    if is_classifier:
        return "classes"
    return "numbers" if is_number else None


def _scale(gives_probabilities: bool, is_ranker: bool) -> Literal["probabilities", "margins"] | None:
    """Returns what the booster's scores are, or None if its objective does not say."""
    if gives_probabilities:
        return "probabilities"
    return "margins" if is_ranker else None


def _unclear_objective(is_ranker: bool, may_be_custom: bool) -> Literal["ranking", "custom"] | None:
    """Returns why the objective leaves the task open, or None if it does not."""
    if is_ranker:
        return "ranking"
    return "custom" if may_be_custom else None


def _of_lightgbm(booster: Any) -> Wrapped:
    """Returns a LightGBM Booster wrapped, with what its objective says of its output."""
    objective = lightgbm_field(booster, "objective")
    is_number = objective.startswith(_LIGHTGBM_NUMBERS)
    is_classifier = objective.startswith(("binary", "multiclass"))
    is_ranker = objective.startswith(("lambdarank", "rank_"))
    return Wrapped(
        booster.predict,
        "LightGBM Booster",
        booster,
        _kind(is_classifier, is_number),
        own_names(booster.feature_name()),
        booster.num_feature(),
        labels=() if is_number else tuple(range(max(2, booster.num_model_per_iteration()))),
        has_codes=not is_number,
        scale=_scale(is_classifier, is_ranker),
        unclear_objective="ranking" if is_ranker else None,
    )


def _of_xgboost(booster: Any) -> Wrapped:
    """Returns an XGBoost Booster wrapped, so that a classifier always gives probabilities."""
    import xgboost
    from scipy.special import expit, softmax

    learner = json.loads(booster.save_config())["learner"]
    objective = learner["objective"]["name"]
    is_classifier = objective.startswith(("binary:", "multi:"))
    is_ranker = objective.startswith("rank:")
    may_be_custom = objective == "reg:squarederror"  # the default, which it also stores for a user's function
    is_number = not (is_classifier or is_ranker or may_be_custom or objective == "reg:logistic")
    # After early stopping, the estimator that saved the file stops at its best round; a Booster does not.
    best = booster.attr("best_iteration") if booster.attr("scikit_learn") else None

    def predict(features: Any) -> Any:
        output = booster.predict(
            xgboost.DMatrix(features, enable_categorical=True),
            output_margin=objective == "multi:softmax",
            iteration_range=(0, 0 if best is None else int(best) + 1),  # (0, 0) means every round
            validate_features=False,  # the columns are already in its order, and an array has no names
        )
        if objective == "multi:softmax":
            return softmax(output, axis=1)
        return expit(output) if objective == "binary:logitraw" else output

    return Wrapped(
        predict,
        "XGBoost Booster",
        booster,
        _kind(is_classifier, is_number),
        own_names(booster.feature_names),
        booster.num_features(),
        labels=() if is_number else tuple(range(max(2, int(learner["learner_model_param"]["num_class"])))),
        has_codes=not is_number,
        scale=_scale(not (is_ranker or may_be_custom), is_ranker),
        unclear_objective=_unclear_objective(is_ranker, may_be_custom),
    )


def _of_catboost(model: Any) -> Wrapped:
    """Returns a CatBoost model wrapped, so that it gives probabilities or numbers on the truth's scale."""
    import catboost

    is_classifier, labels = is_catboost_classifier(model), tuple(np.asarray(model.classes_).tolist())
    is_ranker = isinstance(model, catboost.CatBoostRanker) or catboost_loss(model).startswith(
        _CATBOOST_RANKINGS
    )
    is_custom = not is_classifier and catboost_loss(model).startswith("PythonUserDefined")
    is_number = not (is_classifier or is_ranker or is_custom)
    output = "Probability" if is_classifier else "RawFormulaVal"
    if not is_classifier and catboost_loss(model) in ("Poisson", "Tweedie"):  # these predict a logarithm
        output = "Exponent"
    return Wrapped(
        lambda features: catboost.CatBoost.predict(model, features, prediction_type=output),
        type(model).__name__,
        model,
        _kind(is_classifier, is_number),
        own_names(model.feature_names_),
        len(model.feature_names_),
        labels=labels or (() if is_number else (0, 1)),
        has_codes=not labels and not is_number,
        scale=_scale(is_classifier, is_ranker),
        unclear_objective=_unclear_objective(is_ranker, is_custom),
    )
