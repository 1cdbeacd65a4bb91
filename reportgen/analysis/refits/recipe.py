"""Fits copies of a user's estimator, repeatably and quietly. The estimator itself is never touched."""

import copy
import io
import pickle
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from reportgen.analysis.refits.seeds import (
    Seed,
    generators_restored,
    parts_of,
    seed_generators,
    seeds_of,
    set_seeds,
)
from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Learner, Rows, Target
from reportgen.inputs.models.offsets import weight_parameter
from reportgen.inputs.models.predict import predict
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Floats

Reseed = Literal["none", "unset", "all"]
"""Which of an estimator's seeds get a new value in a refit: none, those the user left unset, or all."""
_LONGEST_MESSAGE = 240
_OWN_THREADS = ("lightgbm", "xgboost")
"""Libraries that take every core when `n_jobs` is None."""


@dataclass(frozen=True, eq=False)
class Recipe:
    """A private, unfitted copy of the estimator, whose seeds are set."""

    template: Any
    target: Target
    on_codes: bool = False
    """It is fitted on class codes, because it refuses the user's labels, as XGBoost does."""

    given_seeds: tuple[Seed, ...] = ()
    unset_seeds: tuple[Seed, ...] = ()

    @classmethod
    def of(cls, estimator: Any, target: Target, seed: int) -> "Recipe":
        """Returns a recipe for this estimator, with `seed` in each seed that the user left unset."""
        from sklearn.base import clone

        template = clone(estimator, safe=False)
        given, unset = seeds_of(template)
        set_seeds(template, unset, seed)
        for part in parts_of(template):
            if type(part).__module__.startswith("lightgbm") and not _verbosity_is_set(part):
                part.set_params(verbose=-1)
        return cls(template, target, given_seeds=given, unset_seeds=unset)

    def on_one_thread(self) -> "Recipe":
        """Returns a copy with `n_jobs=1` throughout, since refits already run side by side."""
        template = copy.deepcopy(self.template)
        for part in parts_of(template):
            jobs = getattr(part, "n_jobs", 1)
            uses_threads = type(part).__module__.startswith(_OWN_THREADS) if jobs is None else jobs != 1
            if uses_threads:
                part.n_jobs = 1
        return replace(self, template=template)

    def with_parameter(self, name: str, value: Any) -> "Recipe":
        """Returns a copy in which this parameter has this value."""
        return replace(self, template=copy.deepcopy(self.template).set_params(**{name: value}))

    @cached_property
    def _pickled(self) -> bytes | None:
        """The pickled template, from which copies are made fastest; None if it cannot be pickled."""
        try:
            return pickle.dumps(self.template)
        except (pickle.PicklingError, AttributeError, TypeError):
            return None

    @cached_property
    def _weight_parameter(self) -> str | None:
        return weight_parameter(self.template)

    def __getstate__(self) -> dict[str, Any]:
        # A worker may not find by name the classes that this process does.
        return {name: value for name, value in vars(self).copy().items() if name != "_pickled"}

    def fit(
        self,
        features: Any,
        truth: Array,
        seed: int,
        reseed: Reseed = "none",
        *,
        exposure: Floats | None = None,
    ) -> Any:
        """Returns a fitted copy. `seed` sets the global generators, and the seeds that `reseed` names.

        Rates are weighted by their `exposure`, which for a Poisson loss is the same as an offset.
        """
        estimator = copy.deepcopy(self.template) if self._pickled is None else pickle.loads(self._pickled)
        if reseed != "none":
            set_seeds(estimator, self.unset_seeds + (self.given_seeds if reseed == "all" else ()), seed)
        seed_generators(seed)
        if not (self.on_codes or self.target.task.predicts_numbers):
            truth = np.asarray(self.target.labels)[truth]
        options: dict[str, Any] = (
            {"check_input": False} if is_tree(estimator) and _suits_a_tree(features) else {}
        )
        if exposure is not None and self._weight_parameter:
            options[self._weight_parameter] = exposure
        estimator.fit(features, truth, **options)
        return estimator

    def predict(self, fitted: Any, features: Any, truth: Array) -> Predictions:
        """Returns the predictions of an estimator that `fit` returned, beside the truth."""
        return predict(fitted, features, truth, self.target, on_codes=self.on_codes)


def is_tree(estimator: Any) -> bool:
    """Returns whether this is one of scikit-learn's single decision trees."""
    return type(estimator).__module__.startswith("sklearn.tree.")


def _suits_a_tree(features: Any) -> bool:
    """Returns whether a tree can skip its checks of these features, as it does inside a forest."""
    return (
        isinstance(features, np.ndarray)
        and features.dtype == np.float32
        and bool(np.isfinite(features).all())
    )


def _verbosity_is_set(estimator: Any) -> bool:
    return bool({"verbose", "verbosity"} & set(estimator.get_params()))


def inner_validation(estimator: Any) -> str | None:
    """Returns the name of the part of a fitted estimator that splits its training rows again, if any."""
    for part in parts_of(estimator):
        name = type(part).__name__
        if hasattr(part, "cv") and not (isinstance(part.cv, str) and part.cv == "prefit"):
            return name
        # Three of scikit-learn's attributes can say that a model stops early. The first one present decides.
        stops_early = getattr(part, "do_early_stopping_", getattr(part, "early_stopping", None))
        if stops_early is None:
            stops_early = getattr(part, "n_iter_no_change", None) is not None
        if stops_early is True and getattr(part, "validation_fraction", None):
            return f"early stopping in {name}"
    return None


@contextmanager
def quietly() -> Iterator[list[warnings.WarningMessage]]:
    """Yields a list that collects warnings. The block prints nothing, and the generators are restored."""
    with (
        generators_restored(),
        warnings.catch_warnings(record=True) as caught,
        redirect_stdout(io.StringIO()),
    ):
        warnings.simplefilter("always")
        yield caught


def first_line(problem: BaseException | str) -> str:
    """Returns an error or a warning in one short line, such as 'ValueError: Input X contains NaN.'"""
    lines = str(problem).strip().splitlines() or [""]
    return f"{type(problem).__name__}: {lines[0].strip()}"[:_LONGEST_MESSAGE].rstrip(".:") + "."


def first_fit(name: str, learner: Learner, train: Rows, target: Target, seed: int) -> tuple[Recipe, Any]:
    """Returns the recipe and its fit on all the training rows.

    A classifier that refuses the user's labels is tried again on class codes, and the recipe remembers that.
    """
    features, truth = train.features, train.truth
    try:
        recipe = Recipe.of(learner.estimator, target, seed)
        try:
            return recipe, recipe.fit(learner.select(features), truth, seed, exposure=train.exposure)
        except ValueError as refusal:
            if target.task.predicts_numbers or target.labels == tuple(range(len(target.labels))):
                raise
            recipe = replace(recipe, on_codes=True)
            try:
                return recipe, recipe.fit(learner.select(features), truth, seed)
            except Exception as error:
                # Unless the labels were the trouble, the first error is the one that the user can act on.
                raise (error if "classes" in str(refusal) else refusal) from None
    except Exception as error:
        raise InputError(
            f"The recipe {name} cannot be fitted on the {len(truth):,} training rows. {first_line(error)} "
            f"Fix the recipe, or choose its columns with {flag('features')} or {flag('exclude')}; text and "
            "gaps need a pipeline that encodes and fills them."
        ) from error
