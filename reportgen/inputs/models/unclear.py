"""Checks of what a model leaves open: whether its task is regression, and what its scores are."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import InputError, flag
from reportgen.inputs.column import Column
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.models.learners import Loaded
from reportgen.inputs.models.wrapped import Wrapped
from reportgen.inputs.names import find_labels, quote
from reportgen.settings import ScoreType


def with_task_settled(
    hints: Hints, learners: Sequence[Loaded], truth: Column, outputs: Sequence[Outputs]
) -> Hints:
    """Returns the hints with the kind of truth for boosters whose objective does not give it, or stops."""
    objectives = {
        learner.estimator.unclear_objective: quote(learner.name)
        for learner in learners
        if isinstance(learner.estimator, Wrapped) and learner.estimator.unclear_objective
    }
    class_options = (hints.positive, hints.classes, hints.threshold, hints.score_type)
    is_of_classes = any(model.scores for model in outputs) or any(x is not None for x in class_options)
    if not objectives or hints.task or hints.implied or is_of_classes:
        return hints
    outcomes = _count_outcomes(truth, hints)
    if "ranking" in objectives:
        if outcomes > 2:
            raise InputError(
                f"{objectives['ranking']} is a ranker: its scores put rows in order, and are not on the "
                f"scale of {quote(truth.name)}. Give a truth with two outcomes, such as relevant or not. To "
                f"audit the scores as predicted numbers all the same, set {flag('task', 'regression')}."
            )
        return replace(hints, implied="classes")
    if outcomes == 2:
        raise InputError(
            f"Column {quote(truth.name)} has two values, and {objectives['custom']} may have been trained "
            "with a custom objective, which a booster does not keep. Say what it predicts: "
            f"{flag('task', 'binary')}, with {flag('score_type', 'logit')} if it gives log odds, or "
            f"{flag('task', 'regression')}."
        )
    return replace(hints, implied="numbers")


def _count_outcomes(truth: Column, hints: Hints) -> int:
    """Returns the number of different truths that will be audited; for many, a number above two."""
    enough = len(hints.drop_truth) + 3  # leaves three even if every dropped value is among them
    distinct = truth.take(np.flatnonzero(~truth.gaps())).values.unique()[:enough]
    return sum(code < 0 for code in find_labels(list(distinct), hints.drop_truth))


def check_score_type(kind: ScoreType | None, learners: Sequence[Loaded], outputs: Sequence[Outputs]) -> None:
    """Stops if --score-type describes none of the scores, since the user then expects another reading."""
    if not kind or not learners or any(model.scores for model in outputs):
        return
    if not any(kind in _possible_types(learner) for learner in learners):
        raise InputError(
            f"{flag('score_type', kind)} does not fit the output of {quote(learners[0].name)}, whose "
            "library says what it is. Leave it out, or give a function that returns the scores that you "
            "mean."
        )


def _possible_types(learner: Loaded) -> tuple[ScoreType, ...]:
    """Returns the values of `--score-type` that could describe this model's output."""
    model = learner.estimator
    if learner.kind == "numbers":
        return ()
    if isinstance(model, Wrapped):
        if model.scale is None:
            return ("probability", "percent", "logit", "rank", "reversed")
        return ("probability",) if model.scale == "probabilities" else ("logit", "rank")
    if hasattr(model, "predict_proba"):
        return ("probability",)
    return ("logit", "rank") if hasattr(model, "decision_function") else ()
