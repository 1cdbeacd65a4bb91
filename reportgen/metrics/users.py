"""A user's function as a metric. What a definition would state is found by calling it."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from reportgen.errors import InputError
from reportgen.metrics.baselines import Guess, Truths
from reportgen.metrics.definition import CLASSES, NUMBERS, RATES, Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.responses import response_of, with_log_odds_as_margins
from reportgen.stats.arrays import Floats
from reportgen.stats.resampling.custom import Custom, leniently
from reportgen.wording import _

_MOST_CLASSES_TRIED = 20
_QUANTILES_TRIED = np.r_[1, 2.5, 5:100:5, 97.5, 99] / 100
_ROWS_DOUBLED = 2000
"""Up to this many rows are passed once and then twice over, to see whether the metric is a sum."""
_SHUFFLED_ROWS, _MOST_SHUFFLES = 200_000, 100
"""The truths are shuffled until about this many rows have been scored, but at most this many times."""


def users_metric(
    function: Callable[..., Any],
    name: str,
    needs: Literal["labels", "scores", "numbers"],
    better: Literal["higher", "lower"] | None,
    response_methods: tuple[str, ...] = (),
) -> Definition:
    """Returns a definition for `function(truth, output)`. It gets classes as codes; 1 is positive."""

    def formula(predictions: Predictions, weight: Floats | None) -> Custom:
        output = predictions.score if needs == "scores" else predictions.pred
        if response_methods and (output := response_of(predictions, response_methods)) is None:
            raise InputError(
                f"The scorer {name} needs {response_methods[0]}, which this model does not have."
            )
        given = np.asarray(output, dtype=np.intp if needs == "labels" else None)
        return Custom(function, [predictions.truth, given], weight)

    def baseline(truths: Truths) -> Guess | None:
        """Returns the constant answer that scores best, or None if it is as good as a perfect model."""
        guesses = [truths.mean(), truths.median()] if needs == "numbers" else [truths.base_rate()]
        if needs == "numbers":  # a lopsided loss is least at another quantile
            others = np.quantile(
                truths.blank.truth, _QUANTILES_TRIED, weights=truths.weight, method="inverted_cdf"
            )
            guesses += [
                truths.constant(_("always predicting the best single number"), x) for x in np.unique(others)
            ]
        if needs == "labels":
            guesses = [truths.always(int(code)) for code in np.argsort(-truths.shares)[:_MOST_CLASSES_TRIED]]
        if "decision_function" in response_methods:
            guesses = [
                replace(guess, predictions=with_log_odds_as_margins(guess.predictions))
                for guess in guesses
                if guess.predictions
            ]
        sign = 1 if better == "higher" else -1
        scores = [
            sign * _tried(metric, guess.predictions, truths.weight) for guess in guesses if guess.predictions
        ]
        best = int(np.nan_to_num(scores, nan=-np.inf).argmax())
        perfect = sign * _tried(metric, _flawless(truths.blank), truths.weight)
        return guesses[best] if scores[best] < perfect else None

    def no_information(fit: Predictions, share: Floats) -> float:
        """Returns the mean score on shuffled truths. Shuffling works for a function without weights."""
        rng, weight = np.random.default_rng(0), share if np.ptp(share) else None
        orders = (
            rng.choice(len(fit), len(fit), replace=weight is not None, p=weight)
            for _ in range(min(_SHUFFLED_ROWS // len(fit) + 1, _MOST_SHUFFLES))
        )
        return float(
            np.mean([_tried(metric, replace(fit, truth=fit.truth[order]), weight) for order in orders])
        )

    metric = Definition(
        name=name,
        label=name,
        plain=name,
        better=better,
        limits=(None, None),
        tasks=(*NUMBERS, *RATES) if needs == "numbers" else CLASSES,
        needs=needs,
        formula=formula,
        baseline=baseline,
        no_information=no_information,
        is_users=True,
        response_methods=response_methods,
    )
    return metric


def with_perfect_score(metric: Definition, like: Predictions, weight: Floats | None) -> Definition:
    """Returns a user's metric with the score of a perfect model, from which findings measure a gap."""
    score = _tried(metric, _flawless(like), weight) if metric.is_users and metric.better else math.nan
    # Some, such as the share that is flagged, can be better than for a perfect model.
    is_best = math.isfinite(score) and metric.info.sign * (score - _tried(metric, like, weight)) >= 0
    return replace(metric, perfect=score) if is_best else metric


def refuse_misleading(metric: Definition, like: Predictions, *, is_surely_a_score: bool) -> None:
    """Raises an error for a metric that grows with the number of rows, or whose direction is wrong.

    Slices, refits and resamples have other numbers of rows, and a verdict needs the right direction.
    """
    rows = np.linspace(0, len(like) - 1, min(len(like), _ROWS_DOUBLED)).astype(np.intp)
    once, twice = (_tried(metric, like.take(np.tile(rows, times)), None) for times in (1, 2))
    if once and math.isclose(twice, 2 * once, rel_tol=1e-6):
        raise InputError(
            f"The metric {metric.name} doubles when the rows do, so it cannot be compared between slices, "
            "samples or runs. Return a mean over the rows, not a sum."
        )
    should_reward_accuracy = metric.better and (is_surely_a_score or metric.needs == "numbers")
    shuffled = replace(like, truth=np.random.default_rng(0).permutation(like.truth))
    if not should_reward_accuracy:
        return
    at_random, perfect = _tried(metric, shuffled, None), _tried(metric, _flawless(like), None)
    if metric.info.sign * (at_random - perfect) > 0:
        raise InputError(
            f"By the metric {metric.name}, random predictions beat perfect ones, so {metric.better} cannot "
            "be better. Correct `better`, or the scorer's greater_is_better."
        )


def _flawless(like: Predictions) -> Predictions:
    """Returns the predictions of a model that is always right, and sure of it."""
    truth = like.truth
    score = np.eye(like.n_classes)[truth] if like.task == "multiclass" else truth.astype(float)
    flawless = replace(like, pred=truth, score=score, is_probability=bool(like.n_classes), parts={})
    return with_log_odds_as_margins(flawless)


def _tried(metric: Definition, predictions: Predictions, weight: Floats | None) -> float:
    """Returns the metric's value, or NaN if the user's function fails on these predictions."""
    try:
        with leniently():
            return metric.formula(predictions, weight).value
    except InputError:
        return math.nan
