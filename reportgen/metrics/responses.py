"""A model's output as each of scikit-learn's response methods gives it, for the scorers that name one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Floats

_MARGINS, _SCORE_BESIDE_MARGINS = "margins", "score beside margins"


def with_margins(predictions: Predictions, margins: Floats | None) -> Predictions:
    """Returns the predictions with the model's decision_function beside its probabilities."""
    if margins is None or predictions.score is None:
        return predictions
    return replace(predictions, parts={_MARGINS: margins, _SCORE_BESIDE_MARGINS: predictions.score})


def response_of(predictions: Predictions, methods: Sequence[str]) -> Array | None:
    """Returns the output of the first method that the model has, as a scorer would choose, or None."""
    outputs = (_response(predictions, method) for method in methods)
    return next((output for output in outputs if output is not None), None)


def _response(predictions: Predictions, method: str) -> Array | None:
    """Returns what scikit-learn's method of this name would give, or None if that is not known."""
    score, parts = predictions.score, predictions.parts
    if method == "predict":
        return None if predictions.pred is None else np.asarray(predictions.pred, dtype=np.intp)
    if score is None:
        return None
    if method == "decision_function":
        # An average of models is made by replacing one model's scores, and does not have that one's margins.
        if _MARGINS in parts and np.array_equal(parts[_SCORE_BESIDE_MARGINS], score):
            return parts[_MARGINS]
        return None if predictions.is_probability else score
    if not predictions.is_probability:
        return None
    with np.errstate(divide="ignore"):
        return np.log(score) if method == "predict_log_proba" else score


def with_log_odds_as_margins(predictions: Predictions) -> Predictions:
    """Returns made-up probabilities, such as a baseline's, with a logistic model's margins for them."""
    if predictions.score is None or not predictions.is_probability:
        return predictions
    score = predictions.score.clip(1e-15, 1 - 1e-15)
    return with_margins(predictions, np.log(score / (1 - score) if score.ndim == 1 else score))
