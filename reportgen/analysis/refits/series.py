"""Describes a series of refits of one recipe, and makes a single refit. This is what workers run."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np
import sklearn
from threadpoolctl import ThreadpoolController

from reportgen.analysis.refits.folds import Folds
from reportgen.analysis.refits.leaders import Leaders
from reportgen.analysis.refits.recipe import Recipe, Reseed, first_line, quietly
from reportgen.analysis.refits.sampling import Sampler, Stream, model_seed
from reportgen.analysis.shared.members import Averaged, members_of
from reportgen.analysis.shared.scoring import score_of
from reportgen.inputs.dataset import take_rows
from reportgen.inputs.models.input_table import Columns
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Bools, Floats, Ints

MEMBER_ROUNDS = 40
"""Refits in which an ensemble's members predict one by one."""
SEED_ROUNDS = 3
"""Refits that are made again with other seeds, to learn what fixing the unset seeds hides."""

# Warning filters and the generators of NumPy and liblinear are global, and a Dask worker has several threads.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True, eq=False)
class Table:
    """Rows with the columns that one recipe reads."""

    features: Any
    truth: Array
    weight: Floats | None
    exposure: Floats | None = None

    def take(self, rows: Ints) -> "Table":
        """Returns these rows, each as often as it is named."""
        features = self.features
        taken = features.take(rows) if hasattr(features, "iloc") else take_rows(features, rows)
        return Table(taken, self.truth[rows], take_rows(self.weight, rows), take_rows(self.exposure, rows))


@dataclass(frozen=True, eq=False)
class Scored:
    """A refit's predictions of some rows, and its scores on them."""

    predictions: Predictions
    scores: Floats
    """One for each of the series' metrics; NaN where undefined."""


@dataclass(eq=False)
class Refit:
    """What one refit gave. `in_bag` marks the rows that it may train on. If it failed, `error` says why."""

    in_bag: Bools
    out_of_bag: Scored | None = None
    held_out: Scored | None = None
    twin: Predictions | None = None
    """A second fit's predictions of the held-out rows, or else the out-of-bag ones. Only its seed differs."""
    is_repeatable: bool | None = None
    """Whether another fit on the same rows with the same seed predicted the same. None if none was made."""
    members: Averaged | None = None
    """What an ensemble's members predict for the series' `member_rows`."""
    leaders: list[Columns] | None = None
    """The inputs that it relies on most, if it was asked."""
    error: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Series:
    """A number of refits of one recipe, and how their training sets are drawn and scored.

    Series with the same `stream` and `rows` see the same training sets, which pairs them.
    """

    name: str
    recipe: Recipe
    train: Table
    held_out: Table | None
    rounds: int
    rows: float | None
    """How many rows are drawn, without replacement. None means a bootstrap sample."""
    stream: Stream = Stream.BAGS
    scores_out_of_bag: bool = True
    metrics: Sequence[Definition] = ()
    reseed: Reseed = "none"
    seed_stream: int = 0
    """Differs between recipes that are compared, so that their seeds are independent."""
    share: float = 1.0
    """The size of a bootstrap sample, as a share of the training rows."""
    copies_rows: bool = True
    """Whether a row that is drawn twice is trained on twice, and not once."""
    folds: Folds | None = None
    """If set, each round scores one fold, and trains on about `rows` of the other rows."""
    twin_rounds: int = 0
    """In so many of the first rounds, the training set is fitted again with another seed."""
    member_rows: Ints | None = None
    """The rows that an ensemble's members predict: positions in the held-out rows, or else in `train`."""
    leaders: Leaders | None = None
    """If set, the first refits say which inputs they rely on most."""
    parameters_are_checked: bool = True
    """Whether the first fit has validated these parameters, so that refits can skip that."""

    @property
    def trains_on_other_folds(self) -> bool:
        """Whether this is a plain cross-validation, in which each fit has all the rows outside its fold."""
        return self.folds is not None and self.rows == self.folds.training_rows

    def refit(self, sampler: Sampler, seed: int, fixed_seed: int, index: int) -> Refit:
        """Returns the refit of round `index`. An error in the recipe is recorded in it, and not raised.

        `seed` is the audit's seed. `fixed_seed` is the model's seed in a series that does not vary it.
        """
        copies, in_bag = self._training_set(sampler, seed, index)
        bag = self.train.take(np.arange(len(copies)).repeat(copies))
        refit, left_out = Refit(in_bag), np.flatnonzero(~in_bag)
        out_of_bag = self.train.take(left_out) if self.scores_out_of_bag and len(left_out) else None
        # Seed number 0 is the fixed one. Odd numbers go to the refits, and even ones to their twins.
        fit_seed = fixed_seed if self.reseed == "none" else model_seed(seed, 2 * index + 1, self.seed_stream)
        try:
            fitted = self.recipe.fit(bag.features, bag.truth, fit_seed, self.reseed, exposure=bag.exposure)
            unseen, held_out = self._scored(fitted, out_of_bag), self._scored(fitted, self.held_out)
            rows = self.held_out or out_of_bag
            if index < self.twin_rounds and rows:
                reseed: Reseed = "all" if self.reseed == "all" else "unset"
                twin_seed = model_seed(seed, 2 * index + 2)
                twin = self.recipe.fit(bag.features, bag.truth, twin_seed, reseed, exposure=bag.exposure)
                refit.twin = self.recipe.predict(twin, rows.features, rows.truth)
                if index == 0 and self.reseed == "none" and (first := held_out or unseen):
                    # If another seed changes nothing, the same seed need not be tried.
                    refit.is_repeatable = _are_alike(first.predictions, refit.twin) or _are_alike(
                        first.predictions, self._fitted_again(bag, fit_seed, rows)
                    )
            if self.member_rows is not None and index < MEMBER_ROUNDS:
                features = (self.held_out or self.train).take(self.member_rows).features
                members = members_of(fitted, self.recipe.target, on_codes=self.recipe.on_codes)
                refit.members = members.averaged(features) if members else None
            if self.leaders and index < self.leaders.rounds and rows:
                predict = partial(self.recipe.predict, fitted)
                refit.leaders = self.leaders.of_refit(predict, rows.features, rows.truth, rows.weight)
        except Exception as error:
            return Refit(refit.in_bag, error=first_line(error))
        refit.out_of_bag, refit.held_out = unseen, held_out
        return refit

    def _fitted_again(self, bag: Table, seed: int, rows: Table) -> Predictions:
        """Returns the predictions of one more fit, with nothing changed."""
        return self.recipe.predict(self.recipe.fit(bag.features, bag.truth, seed), rows.features, rows.truth)

    def _training_set(self, sampler: Sampler, seed: int, index: int) -> tuple[Array, Bools]:
        """Returns how many copies of each row round `index` trains on, and which rows it must not score."""
        if self.folds:
            scored = self.folds.scored_in(seed, index)
            if self.rows is None or self.trains_on_other_folds:
                return ~scored, ~scored
            return self.folds.sampler.subset(Stream.PARTS.rng(seed, index), self.rows, scored), ~scored
        rng = self.stream.rng(seed, index)
        counts = sampler.bootstrap(rng, self.share) if self.rows is None else sampler.subset(rng, self.rows)
        return counts if self.copies_rows else counts > 0, counts > 0

    def _scored(self, fitted: Any, rows: Table | None) -> Scored | None:
        """Returns the fit's predictions of these rows and its scores on them; None without rows."""
        if rows is None:
            return None
        predictions = self.recipe.predict(fitted, rows.features, rows.truth)
        scored = predictions.for_scoring()  # or a worker would send the sorted rows back too
        scores = [score_of(metric, scored, rows.weight) for metric in self.metrics]
        return Scored(predictions, np.array(scores))


def _are_alike(first: Predictions, second: Predictions) -> bool:
    """Returns whether two fits' predictions differ by no more than the rounding of single precision."""
    one, other = (np.asarray(fit.pred if fit.score is None else fit.score, float) for fit in (first, second))
    return bool(np.allclose(one, other, rtol=1e-6, atol=1e-4 * one.std()))


@dataclass(frozen=True, eq=False)
class RefitTasks:
    """All the refits of an audit, as a function from a task's number to its refit.

    Task t is round `tasks[t, 1]` of series `tasks[t, 0]`. This object is sent to each worker once.
    """

    sampler: Sampler
    series: Sequence[Series]
    tasks: Ints
    seed: int
    config: dict[str, Any] = field(default_factory=sklearn.get_config)

    def __getstate__(self) -> dict[str, Any]:
        # The controller of threads belongs to one process, so each worker makes its own.
        return {name: value for name, value in vars(self).copy().items() if name != "_threads"}

    @cached_property
    def _threads(self) -> Any:
        return ThreadpoolController()

    @cached_property
    def _fixed_seed(self) -> int:
        return model_seed(self.seed)

    def __call__(self, task: int) -> Refit:
        """Returns the refit of this task, made on one thread, with the warnings that it raised."""
        place, index = self.tasks[task].tolist()
        series: Series = self.series[place]
        config = self.config | {"skip_parameter_validation": series.parameters_are_checked}
        with (
            _ONE_AT_A_TIME,
            self._threads.limit(limits=1),
            sklearn.config_context(**config),
            quietly() as caught,
        ):
            refit = series.refit(self.sampler, self.seed, self._fixed_seed, index)
        refit.warnings = list(dict.fromkeys(first_line(warning.message) for warning in caught))
        return refit
