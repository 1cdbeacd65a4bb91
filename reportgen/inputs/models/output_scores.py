"""What the scores of a function or a booster are: as its library says, as the user says, or as is plain."""

from dataclasses import dataclass

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.score_types import (
    FLOAT_NOISE,
    are_probabilities,
    from_logits,
    refuse_probabilities_as_logits,
    refuse_unclear_ranking,
    threshold_for,
)
from reportgen.inputs.dataset import Target
from reportgen.inputs.models.boosters import is_one_against_all
from reportgen.inputs.models.wrapped import Wrapped, final_step
from reportgen.settings import ScoreType
from reportgen.stats.arrays import Floats

_SUBJECT = "Its scores"


@dataclass(frozen=True, eq=False)
class Scores:
    """A wrapped model's output, read as probabilities or as a ranking."""

    values: Floats
    """One column, or one for each class, with higher for likelier."""
    are_probabilities: bool
    threshold: float | None
    """The user's, on the scale of `values`."""
    logits: Floats | None = None
    """The model's own output, if `values` is its softmax."""


def read_scores(model: Wrapped, columns: Floats, target: Target) -> Scores:
    """Returns the model's output as probabilities or as a ranking, and stops if it could be either."""
    if model.scale == "probabilities" and is_one_against_all(final_step(model.native)):
        columns = summing_to_one(columns)
    kind = _type_of(model, columns, target)
    threshold = threshold_for(kind, target.threshold)
    if kind == "rank":
        return Scores(columns, False, threshold)
    if kind == "reversed":
        return Scores(-columns, False, threshold)
    if kind == "logit":
        if model.scale is None:
            refuse_probabilities_as_logits(_SUBJECT, columns)
        return Scores(from_logits(columns), True, threshold, logits=columns)
    shares = columns / 100 if kind == "percent" else columns
    if are_probabilities(shares):
        return Scores(shares.clip(0, 1), True, threshold)
    if kind:
        raise InputError(
            f"{_SUBJECT} run from {columns.min():.3g} to {columns.max():.3g}, and are not what "
            f"{flag('score_type', kind)} says. Correct one or the other."
        )
    refuse_unclear_ranking(_SUBJECT, columns, threshold)
    return Scores(columns, False, threshold)


def _type_of(model: Wrapped, columns: Floats, target: Target) -> ScoreType | None:
    """Returns the type of this model's scores, or None if only their values can tell."""
    asked = target.score_type
    if model.scale == "margins":
        return "logit" if asked == "logit" else "rank"
    if model.scale == "probabilities" or asked == "confidence":
        return None
    if model.is_network and asked is None and (columns.min() < 0 or columns.max() > 1 + FLOAT_NOISE):
        return "logit"  # or log probabilities, whose softmax is the same
    # A scorecard's points in a column are often compared with a function that gives probabilities.
    return None if target.has_score_columns and are_probabilities(columns) else asked


def summing_to_one(columns: Floats) -> Floats:
    """Returns one-against-all probabilities divided by their sum, as OneVsRestClassifier does."""
    return np.asarray(columns / columns.sum(axis=1, keepdims=True))
