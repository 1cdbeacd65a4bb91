"""Which rows train and which are scored."""

import time
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal

import numpy as np

from reportgen.analysis.refits.recipe import Recipe, first_fit, first_line, quietly
from reportgen.analysis.refits.sampling import Sampler, Stream, model_seed
from reportgen.analysis.refits.time_limit import within
from reportgen.errors import InputError, flag
from reportgen.inputs.dataset import Dataset, Learner, Rows, Target
from reportgen.metrics.predictions import Predictions
from reportgen.settings import Settings
from reportgen.stats.arrays import Bools
from reportgen.tasks.base import Task

_FEWEST_TRAINING_ROWS = 4


@dataclass(frozen=True, eq=False)
class Split:
    """The training rows and the scored rows, and each recipe fitted once on the former."""

    which: Literal["all", "holdout", "test", "none"]
    scored: Rows
    """Its `predictions` hold every model that can be scored: recipes too, unless the holdout is 0."""
    train: Rows | None
    fitted: dict[str, Learner]
    """The user's fitted models, and each recipe after one fit on `train`."""
    sample: dict[str, Predictions]
    """Every model's kind of output, the reviewed one first. In-sample for a recipe without a holdout."""
    recipes: dict[str, Recipe] = field(default_factory=dict)
    warnings: dict[str, list[str]] = field(default_factory=dict)
    """Of each recipe's one fit."""
    unused_rows: int = 0
    """On neither side, because their cluster has rows both before and after the cut in time."""
    fit_seconds: float = 0.0
    """What the first fits took, which a time budget must count."""

    @property
    def has_holdout(self) -> bool:
        return self.which in ("holdout", "test")


def split_and_fit(dataset: Dataset, settings: Settings) -> Split:
    """Returns the split of the rows, with each recipe fitted on one side and predicting the other."""
    which, train, scored = _sides(dataset, settings)
    fitted, recipes, notices, outputs = dict(dataset.fitted), {}, {}, dict(scored.predictions)
    seconds = 0.0
    for name, learner in dataset.recipes.items():
        assert train is not None
        fit = partial(_fit_once, name, learner, train, scored, dataset.target, model_seed(settings.seed))
        recipes[name], estimator, outputs[name], notices[name], took = within(settings.time_budget, fit, name)
        fitted[name], seconds = replace(learner, estimator=estimator), seconds + took
    in_order = {model.name: outputs[model.name] for model in dataset.models}
    unused = 0
    if which == "holdout":
        assert train is not None
        unused = len(dataset.rows) - len(train) - len(scored)
    if which in ("holdout", "test"):
        scored = replace(scored, predictions=in_order)
    sample = {dataset.reviewed: outputs[dataset.reviewed]} | in_order
    return Split(which, scored, train, fitted, sample, recipes, notices, unused, seconds)


def _fit_once(
    name: str, learner: Learner, train: Rows, scored: Rows, target: Target, seed: int
) -> tuple[Recipe, Any, Predictions, list[str], float]:
    """Returns the recipe, its fitted estimator, its predictions, its warnings and the seconds taken."""
    started = time.monotonic()
    with quietly() as caught:
        recipe, estimator = first_fit(name, learner, train, target, seed)
        output = _predict(name, recipe, estimator, learner.select(scored.features), scored)
    return (
        recipe,
        estimator,
        output,
        [first_line(warning.message) for warning in caught],
        time.monotonic() - started,
    )


def _predict(name: str, recipe: Recipe, estimator: Any, features: Any, rows: Rows) -> Predictions:
    """Returns a fitted recipe's predictions, or raises an error that names the recipe."""
    try:
        return recipe.predict(estimator, features, rows.truth)
    except InputError as error:
        raise InputError(f"{name}: {error.template}") from error
    except Exception as error:
        raise InputError(
            f"The recipe {name} was fitted, but cannot predict the scored rows. {first_line(error)} "
            "Make it accept values that it did not train on, as with handle_unknown='ignore'."
        ) from error


def _sides(
    dataset: Dataset, settings: Settings
) -> tuple[Literal["all", "holdout", "test", "none"], Rows | None, Rows]:
    """Returns which rows are scored, the training rows if there are any, and the scored rows."""
    rows, task = dataset.rows, dataset.target.task
    if dataset.test is not None:
        return "test", _training_side(rows, task) if dataset.recipes else rows, dataset.test
    if not dataset.recipes:
        return "all", None, rows
    if settings.holdout == 0:
        if rows.time is not None:
            raise InputError(
                f"{flag('holdout', '0')} cannot be used with {flag('time')}: out-of-bag rows lie between "
                "training rows, which flatters the model. Hold out the latest rows, as with "
                f"{flag('holdout', '0.25')}, or give {flag('test')}."
            )
        return "all" if rows.predictions else "none", _training_side(rows, task), rows

    rng = Stream.HOLDOUT.rng(settings.seed)
    if rows.time is None:
        trains = _sampler_of(rows, task).subset(rng, (1 - settings.holdout) * len(rows))
        is_scored = ~trains
    else:
        trains, is_scored = _past_and_future(rows, settings.holdout, rng)
    train, scored = (rows.take(np.flatnonzero(side)) for side in (trains, is_scored))
    return "holdout", _training_side(train, task), scored


def _past_and_future(rows: Rows, holdout: float, rng: np.random.Generator) -> tuple[Bools, Bools]:
    """Returns masks of the rows before and after a cut in time that holds out about this share.

    A cluster with rows on both sides of the cut keeps those of one side only.

    About the share `holdout` of such clusters, chosen at random, keep their future.
    """
    assert rows.time is not None
    times, counts = np.unique(rows.time, return_counts=True)
    if len(times) < 2:
        raise InputError(
            f"All rows have the same {flag('time')}, so there is no future to score. Leave {flag('time')} "
            "out."
        )
    rows_up_to = counts[:-1].cumsum()  # the latest time is always held out
    last_training_time = times[np.abs(rows_up_to - (1 - holdout) * len(rows)).argmin()]
    past = rows.time <= last_training_time
    if rows.cluster is None:
        return past, ~past
    crossing = rng.permutation(np.intersect1d(rows.cluster[past], rows.cluster[~past]))
    held = int(np.ceil(holdout * len(crossing)))
    keeps_future, keeps_past = np.isin(rows.cluster, crossing[:held]), np.isin(rows.cluster, crossing[held:])
    return past & ~keeps_future, ~past & ~keeps_past


def _training_side(rows: Rows, task: Task) -> Rows:
    """Returns the training rows, in time order if they have one. Raises if refits cannot use them."""
    if len(rows) < _FEWEST_TRAINING_ROWS:
        raise InputError(
            f"Only {len(rows)} rows are left to train on, and refits need at least {_FEWEST_TRAINING_ROWS}. "
            f"Give more rows, or a smaller {flag('holdout')}."
        )
    if task.has_classes and (rows.truth == rows.truth[0]).all():
        raise InputError(
            f"The training rows hold only one class. Give more rows, or a smaller {flag('holdout')}."
        )
    if rows.time is not None:
        rows = rows.take(np.argsort(rows.time, kind="stable"))  # a recipe may split them by time again
    _sampler_of(rows, task)  # called only for the error that it may raise
    return rows


def _sampler_of(rows: Rows, task: Task) -> Sampler:
    """Returns the sampler of the rows. Raises if they form only one unit, which cannot be resampled."""
    sampler = Sampler(rows, task)
    if sampler.units < 2:
        raise InputError(
            f"The rows to train on form only one of the {sampler.unit} that are resampled, and refits need "
            f"at least two. Give more rows, a smaller {flag('holdout')}, or a finer {flag('cluster')} or "
            f"{flag('time')}."
        )
    return sampler
