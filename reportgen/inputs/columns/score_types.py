"""What a model's scores are: as the user says, or as is plain. Else the audit stops and asks."""

import numpy as np
from scipy.special import expit, softmax

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.markers import refuse_far_marker, refuse_marker_below_scale
from reportgen.inputs.names import quote
from reportgen.settings import ScoreType
from reportgen.stats.arrays import Array, Floats

FLOAT_NOISE = 1e-6
HALF_PRECISION = 2**-7
"""How far from one the probabilities of a row may sum in bfloat16, which keeps eight bits of each."""
_LEAST_AGREEMENT = 0.7
"""The share of pairs in which a row that the model flags has a higher score than one that it clears."""
_FEWEST_ROWS_TO_DOUBT = 50
"""Fewer log odds may all lie between 0 and 1 by chance."""
_LARGEST = 1e50
"""Intervals need the fourth powers of squared errors."""


def as_scores(
    model: Outputs, pred: Array | None, kind: ScoreType | None, threshold: float | None
) -> tuple[Floats, bool, float | None]:
    """Returns the scores, whether they are probabilities, and the threshold on their scale.

    The scores have a column for each of the model's, and in each, higher means likelier.
    """
    columns, is_single = [column.numbers() for column in model.scores], len(model.scores) == 1
    score = columns[0][:, None] if is_single else np.stack(columns, axis=1)
    if kind not in ("rank", "reversed"):
        for column, values in zip(model.scores, columns, strict=True):
            refuse_far_marker(column, values, may_be_probability=kind != "logit")
    if kind == "percent":  # a cell such as 81% has been read as 0.81
        signed = [not column.is_typed and column.text.str.endswith("%").any() for column in model.scores]
        score = score / [1 if has_sign else 100 for has_sign in signed]
    threshold = threshold_for(kind, threshold)
    subject = f"The scores of {quote(model.name)}"
    if kind == "reversed":
        return -score, False, threshold
    if kind == "rank":
        return score, False, threshold
    if kind == "logit":
        refuse_probabilities_as_logits(subject, score)
        return from_logits(score), True, threshold
    is_outside = (score < -1e-9) | (score > 1 + FLOAT_NOISE)
    if is_outside.any():
        if kind:
            row, place = np.argwhere(is_outside)[0]
            raise model.scores[place].fault(
                row, f"is outside the range of {flag('score_type', kind)}", "Correct one or the other."
            )
        refuse_unclear_ranking(subject, score, threshold)
        return score, False, threshold
    if kind == "confidence":
        score = _from_confidence(score, pred)
    if score.min() < 0 or score.max() > 1:  # by rounding errors only
        score = score.clip(0, 1)
    return score, True, threshold


def _from_confidence(confidence: Floats, pred: Array | None) -> Floats:
    """Returns the probability of the positive class, given that of each row's predicted label."""
    if pred is None or confidence.shape[1] > 1:
        raise InputError(
            f"{flag('score_type', 'confidence')} needs one {flag('score')}, and the labels that it is "
            f"about in {flag('pred')}."
        )
    return np.where(pred[:, None] == 1, confidence, 1 - confidence)


def threshold_for(kind: ScoreType | None, given: float | None) -> float | None:
    """Returns the user's threshold on the scale to which scores of that type are brought."""
    if given is None:
        return None
    if kind == "reversed":
        return -given
    return given / 100 if kind == "percent" and given > 1 else given


def from_logits(logits: Floats) -> Floats:
    """Returns probabilities from one column of log odds, or from one column of logits for each class."""
    return np.asarray(expit(logits) if logits.shape[1] == 1 else softmax(logits, axis=1))


def are_probabilities(columns: Floats) -> bool:
    """Returns whether one column lies between 0 and 1, or several sum to one, to half precision."""
    if columns.min() < -FLOAT_NOISE:
        return False
    if columns.shape[1] == 1:
        return bool(columns.max() <= 1 + FLOAT_NOISE)
    return bool(np.abs(columns @ np.ones(columns.shape[1]) - 1).max() <= HALF_PRECISION)


def refuse_probabilities_as_logits(subject: str, score: Floats) -> None:
    """Stops where a second softmax would flatten what are probabilities already."""
    is_enough_to_tell = score.shape[1] > 1 or len(score) >= _FEWEST_ROWS_TO_DOUBT
    if is_enough_to_tell and are_probabilities(score) and np.ptp(score) > 0:
        raise InputError(
            f"{subject} look like probabilities, but {flag('score_type', 'logit')} says that they are "
            "logits. Leave it out, and give all scores as probabilities; scipy.special.expit and softmax "
            "convert logits."
        )


def refuse_unclear_ranking(subject: str, score: Floats, threshold: float | None) -> None:
    """Stops where scores that are not probabilities, and have no stated type, may be more than a ranking."""
    reach = f"{subject} run from {score.min():.3g} to {score.max():.3g}"
    options = (
        f"{flag('score_type', 'logit')}, {flag('score_type', 'percent')} or {flag('score_type', 'rank')}"
    )
    if score.shape[1] > 1:
        raise InputError(f"{reach}, and are not probabilities that sum to one. Say what they are: {options}.")
    if threshold is None or not 0 < threshold < 1:
        return
    # Percentages reach far above 1, so that a threshold meant for probabilities flags nearly every row.
    is_like_percent = score.min() >= 0 and score.max() > 20 and (score >= threshold).mean() > 0.9
    if is_like_percent or (threshold == 0.5 and (score % 1).any()):
        raise InputError(
            f"{reach}, but {flag('threshold', format(threshold, 'g'))} is that of a probability. Say what "
            f"they are: {options}."
        )


def refuse_contradiction(
    model: Outputs, score: Floats, pred: Array, is_probability: bool, kind: ScoreType | None
) -> None:
    """Stops if a model's labels go against its scores. They need not be an exact cut of them."""
    if score.ndim > 1:
        has_top_score = score[np.arange(len(pred)), pred] == score.max(axis=1)
        agrees = has_top_score.mean() >= 0.5
        fix = f"Check the order of the columns and {flag('classes')}."
    else:
        cleared, flagged = np.sort(score[pred == 0]), score[pred == 1]
        if not len(cleared) or not len(flagged):
            return
        cleared_below = np.searchsorted(cleared, flagged, "right")  # for each flagged row
        is_in_order = cleared_below.mean() >= _LEAST_AGREEMENT * len(cleared)
        # The probability of whichever label was predicted is never under a half, and no cut parts the labels.
        looks_like_confidence = (
            kind is None and is_probability and score.min() >= 0.5 and cleared[-1] > flagged.min()
        )
        agrees = is_in_order and not looks_like_confidence
        fix = (
            f"If each is the probability of the predicted label, set {flag('score_type', 'confidence')}; if "
            f"lower means likelier, {flag('score_type', 'reversed')}; if they are about the other class, "
            f"check {flag('positive')}."
        )
    if not agrees:
        assert model.pred is not None
        raise InputError(
            f"The scores of {quote(model.name)} contradict its labels in {quote(model.pred.name)}. {fix} If "
            f"these are two models, name them, as in {flag('pred')} NAME=COL."
        )


def quantities(column: Column) -> Array:
    """Returns a column of true or predicted numbers, and stops at gaps, markers and huge values."""
    values = column.numbers()
    column.require(np.isnan(values), "number")
    if max(values.max(), -values.min()) > _LARGEST:
        row = int(np.abs(values).argmax())
        raise column.fault(row, "is too large to compute with", "Correct it, or rescale the columns.")
    refuse_far_marker(column, values)
    refuse_marker_below_scale(column, values)
    return values
