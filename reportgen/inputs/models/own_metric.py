"""A user's own metric, and whether it wants labels or scores."""

import inspect
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from reportgen.errors import InputError, flag
from reportgen.inputs.models.specs import Loader, name_of
from reportgen.inputs.names import quote
from reportgen.metrics.catalogue import METRICS, SCIKIT_LEARNS
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.metrics.users import refuse_misleading, users_metric, with_perfect_score
from reportgen.stats.arrays import Array, Floats
from reportgen.stats.resampling import custom
from reportgen.tasks import task_of

Needs = Literal["labels", "scores", "numbers"]

_DEFAULT_OPTIONS: tuple[dict[str, str], ...] = ({}, {"average": "binary"})
_METHODS_THAT_GIVE = {
    "labels": ("predict",),
    "numbers": ("predict",),
    "probabilities": ("predict_proba",),
    "scores": ("predict_proba", "predict_log_proba", "decision_function"),
}
_NAMES_SCORES = re.compile(r"score|prob|risk|chance|logit|margin")
_NAMES_LABELS = re.compile(r"label|decision|flag|class")
_FEWEST_ROWS_TRIED, _MOST_ROWS_TRIED = 500, 20_000


@dataclass(frozen=True)
class Metric:
    """Your own metric, with what it needs and which way is better.

    Parameters
    ----------
    function
        Takes the truth and one model's output as arrays, and returns a number. Classes arrive as codes from
        0, with 1 for the positive class. With weights it also gets `sample_weight`.
    name
        As reports and requirements call it; by default the function's own.
    needs
        `"labels"` for predicted classes, `"scores"` for probabilities or a ranking, or `"numbers"` for the
        predictions of a regression.
    better
        `"higher"` or `"lower"`. Without it, no comparison has a winner.

    Examples
    --------
    >>> def cost(truth, labels):
    ...     return (5 * (truth > labels) + (truth < labels)).mean()
    >>> Metric(cost, needs="labels", better="lower")
    Metric(cost, needs='labels', better='lower')
    """

    function: Callable[..., Any]
    name: str | None = None
    _: KW_ONLY
    needs: Needs
    better: Literal["higher", "lower"] | None = None

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise InputError("A Metric takes a function of the truth and a model's output.")
        if self.needs not in ("labels", "scores", "numbers"):
            raise InputError(f"needs cannot be {quote(self.needs)}: use 'labels', 'scores' or 'numbers'.")
        if self.better not in ("higher", "lower", None):
            raise InputError(f"better cannot be {quote(self.better)}: use 'higher', 'lower' or None.")

    def __repr__(self) -> str:
        name = self.name or custom.name_of(self.function)
        return f"Metric({name}, needs={self.needs!r}, better={self.better!r})"

    def definition(self, name: str | None = None) -> Definition:
        return users_metric(self.function, self._own_name(name), self.needs, self.better)

    def _own_name(self, label: str | None) -> str:
        """Returns the metric's name, with `own_` before it if a default metric has that name."""
        name = label or self.name or custom.name_of(self.function)
        # One that comes only when asked for, such as cost, gives way to the user's.
        is_taken = name.lower() in METRICS and METRICS[name.lower()].default_tasks != ()
        return f"own_{name}" if is_taken else name


@dataclass(frozen=True, kw_only=True)
class _ScorerOfScores(Metric):
    """A scikit-learn scorer, which says whether it wants probabilities or margins."""

    response_methods: tuple[str, ...]

    def definition(self, name: str | None = None) -> Definition:
        return users_metric(
            self.function, self._own_name(name), self.needs, self.better, self.response_methods
        )


def own_metric(
    item: Any, label: str | None, sample: Mapping[str, Predictions], weight: Floats | None
) -> Definition:
    """Returns the definition of a Metric, a scikit-learn scorer, a function, or the SPEC of any of them."""
    given = Loader().find(item) if isinstance(item, str) else item
    reviewed = next(iter(sample.values()))
    if is_scorer(given):
        if scores_numbers(given) and not task_of(reviewed).predicts_numbers:
            raise InputError(
                f"The scorer {quote(custom.name_of(given._score_func))} is for numbers, but the truth holds "
                f"classes. For the error of probabilities, use {flag('metric', 'brier')}."
            )
        if not label and (built_in := _built_in(given)) and not built_in.lack(reviewed):
            return built_in
        given = from_scorer(given, of_numbers=task_of(reviewed).predicts_numbers)
    elif not isinstance(given, Metric):
        if not callable(given):
            raise InputError(
                f"A metric cannot be a {type(given).__name__}. Give a name, or a function of two arrays."
            )
        name = name_of(item) if isinstance(item, str) else custom.name_of(given)
        if (built_in := _same_as(given)) and not built_in.lack(reviewed):
            # Our metric, under the name that the function would get. Only that name is used, not `needs`.
            return replace(built_in, name=Metric(given, name, needs="labels").definition(label).name)
        given = Metric(given, name, needs=_needs(given, label or name, list(sample.values())))
    metric: Definition = given.definition(label)
    if metric.lack(reviewed):
        return metric
    metric.value(reviewed)  # so that a function that fails does so before the long work
    refuse_misleading(metric, reviewed, is_surely_a_score=is_scorer(item))
    return with_perfect_score(metric, reviewed, weight)


def is_scorer(candidate: Any) -> bool:
    """Returns whether this is a scikit-learn scorer, as `make_scorer` and `get_scorer` give."""
    return hasattr(candidate, "_score_func")


def asks_for_margins(item: Any) -> bool:
    """Returns whether a metric, or the one that a SPEC names, is a scorer that may call decision_function."""
    metric = Loader().find(item) if isinstance(item, str) else item
    return is_scorer(metric) and "decision_function" in _response_methods(metric)


def _response_methods(scorer: Any) -> tuple[str, ...]:
    """Returns the names of the model's methods that the scorer can use, the preferred one first."""
    methods = scorer._response_method
    return (methods,) if isinstance(methods, str) else tuple(methods)


def _built_in(scorer: Any) -> Definition | None:
    """Returns our own metric if the scorer computes just that, since ours has the better interval."""
    metric, better = _same_as(scorer._score_func), "higher" if scorer._sign > 0 else "lower"
    if not metric or metric.better != better or scorer._kwargs not in _DEFAULT_OPTIONS:
        return None
    return metric if _response_methods(scorer)[0] in _METHODS_THAT_GIVE[metric.needs] else None


def _same_as(function: Callable[..., Any]) -> Definition | None:
    """Returns the built-in metric that equals this function of scikit-learn's, or None."""
    is_stock = str(getattr(function, "__module__", "")).startswith("sklearn.")
    return SCIKIT_LEARNS.get(custom.name_of(function)) if is_stock else None


def from_scorer(scorer: Any, *, of_numbers: bool) -> Metric:
    """Returns a scorer's function without its sign, so an error stays positive and lower is better."""
    name, options = custom.name_of(scorer._score_func), scorer._kwargs
    if options.get("pos_label", 1) not in (1, None) or options.get("labels") is not None:
        raise InputError(
            f"The scorer {quote(name)} names classes, but metrics get them as codes from 0. Leave pos_label "
            f"and labels out, and name the positive class with {flag('positive')}."
        )
    methods = () if of_numbers else _response_methods(scorer)
    needs: Needs = "numbers"
    if not of_numbers:
        needs = "labels" if methods[0] == "predict" else "scores"
    better: Literal["higher", "lower"] = "higher" if scorer._sign > 0 else "lower"
    function = partial(scorer._score_func, **options)
    if needs == "scores":
        return _ScorerOfScores(function, name, needs=needs, better=better, response_methods=methods)
    return Metric(function, name, needs=needs, better=better)


def _needs(function: Callable[..., Any], name: str, models: list[Predictions]) -> Needs:
    """Returns whether a function wants labels, scores or numbers, by how it answers to made-up scores.

    It wants labels if it fails on scores, or if two different sets of them give one answer. Otherwise the
    name of its second parameter decides. Without a telling name it wants scores, unless it fits both.
    """
    if task_of(models[0]).predicts_numbers:
        return "numbers"
    if (model := next((model for model in models if model.score is not None), None)) is None:
        return "labels"
    rng = np.random.default_rng(0)
    if not _FEWEST_ROWS_TRIED <= len(model) <= _MOST_ROWS_TRIED:  # on few rows, two answers agree by chance
        rows = np.clip(len(model), _FEWEST_ROWS_TRIED, _MOST_ROWS_TRIED)
        model = model.take(np.resize(_spread_over_classes(model.truth), rows))
    assert model.score is not None
    first, second = (_made_up(model, rng, power) for power in (1, 3))
    on_first, on_second, on_real = (
        _answer(function, model.truth, score) for score in (first, second, model.score)
    )
    if on_real is None or on_first is None or _same(on_first, on_second):
        return "labels"
    parameter = _second_parameter(function)
    if _NAMES_SCORES.search(parameter):
        return "scores"
    if _NAMES_LABELS.search(parameter):
        return "labels"
    if first.ndim == 1:
        # A function of each class's sum of scores is a confusion matrix in arithmetic, and fits both.
        means = np.bincount(model.truth, first) / np.maximum(np.bincount(model.truth), 1)
        if _same(on_first, _answer(function, model.truth, means[model.truth])):
            raise InputError(
                f"It is not clear whether the metric {quote(name)} wants predicted labels or scores: it "
                'works on both. Say which with reportgen.Metric(function, needs="labels") or '
                f'needs="scores". {flag("metric")} can name such an object.'
            )
    return "scores"


def _spread_over_classes(truth: Array) -> Array:
    """Returns the rows in an order in which the classes take turns, so any start has them all."""
    return np.argsort(pd.Series(truth).groupby(truth).cumcount().to_numpy(), kind="stable")


def _made_up(model: Predictions, rng: np.random.Generator, power: int) -> Floats:
    """Returns random scores that cover the range of the model's, and are never a label's own value.

    They are uniform draws raised to `power`, so a higher power moves them towards the low end.
    """
    assert model.score is not None
    score = 0.0001 + 0.9998 * rng.random(model.score.shape) ** power  # strictly between 0 and 1
    if not model.is_probability:
        return np.asarray(model.score.min() + np.ptp(model.score) * score)
    return score if score.ndim == 1 else score / score.sum(axis=1, keepdims=True)


def _answer(function: Callable[..., Any], truth: Array, output: Array) -> float | None:
    """Returns the function's value for this output, or None if it refuses it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return custom.Custom(function, [truth, output], None).value
        except InputError:
            return None


def _same(first: float, second: float | None) -> bool:
    """Returns whether two answers agree but for rounding. A refusal (None) agrees with nothing."""
    return second is not None and bool(np.isclose(first, second, rtol=1e-9, atol=0, equal_nan=True))


def _second_parameter(function: Callable[..., Any]) -> str:
    """Returns the name of the function's second parameter in lower case, or an empty text."""
    try:
        return [*inspect.signature(function).parameters][1].lower()
    except (TypeError, ValueError, IndexError):
        return ""


def scores_numbers(scorer: Any) -> bool:
    """Returns whether the scorer's function is one of scikit-learn's regression metrics."""
    return str(getattr(scorer._score_func, "__module__", "")).endswith("._regression")
