"""A series of refits of one recipe, and the making of a single refit. Workers run this."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import sklearn
from threadpoolctl import ThreadpoolController

from reportgen.analysis.ensembles.members import Averaged, members_of
from reportgen.analysis.refits.recipe import Recipe, Reseed, first_line, quietly
from reportgen.analysis.refits.sampling import Sampler, Stream, model_seed
from reportgen.analysis.scoring import score_of
from reportgen.inputs.dataset import take_rows
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.stats.arrays import Array, Bools, Floats, Ints

MEMBER_ROUNDS = 40
"""Refits in which an ensemble's members predict one by one."""

# Warning filters and the generators of NumPy and liblinear are global, and a Dask worker has several threads.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True, eq=False)
class Table:
    """Rows with the columns that one recipe reads."""

    features: Any
    truth: Array
    weight: Floats | None

    def take(self, rows: Ints) -> "Table":
        features = self.features
        taken = features.take(rows) if hasattr(features, "iloc") else take_rows(features, rows)
        return Table(taken, self.truth[rows], take_rows(self.weight, rows))


@dataclass(frozen=True, eq=False)
class Scored:
    predictions: Predictions
    scores: Floats
    """One for each of the series' metrics; NaN where undefined."""


@dataclass(eq=False)
class Refit:
    in_bag: Bools
    out_of_bag: Scored | None = None
    held_out: Scored | None = None
    twin: Predictions | None = None
    """Of the held-out rows, else the out-of-bag ones, by a fit on the same rows with another seed."""
    members: Averaged | None = None
    """Of the series' `member_rows`."""
    error: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Series:
    """Series with the same `stream` and `rows` see the same training sets, which pairs them."""

    name: str
    recipe: Recipe
    train: Table
    held_out: Table | None
    rounds: int
    rows: float | None
    """Drawn without replacement; None for the bootstrap."""
    stream: Stream = Stream.BAGS
    scores_out_of_bag: bool = True
    metrics: Sequence[Definition] = ()
    reseed: Reseed = "none"
    seed_stream: int = 0
    """Recipes that are compared draw their seeds apart."""
    share: float = 1.0
    """Of the bootstrap's draws."""
    copies_rows: bool = True
    """Else each row that the bootstrap drew is there once."""
    scored_beyond: float | None = None
    """Only rows that a training set of this size would leave out are scored, which pairs the two."""
    has_twin: bool = False
    member_rows: Ints | None = None
    """Positions among the held-out rows, else among the training rows."""
    parameters_are_checked: bool = True

    def refit(self, sampler: Sampler, seed: int, fixed_seed: int, index: int) -> Refit:
        rng = self.stream.rng(seed, index)
        counts = sampler.bootstrap(rng, self.share) if self.rows is None else sampler.subset(rng, self.rows)
        bag = self.train.take(np.arange(sampler.rows).repeat(counts if self.copies_rows else counts > 0))
        if self.scored_beyond:
            counts = sampler.subset(self.stream.rng(seed, index), self.scored_beyond)
        refit, left_out = Refit(in_bag=counts > 0), np.flatnonzero(counts == 0)
        out_of_bag = self.train.take(left_out) if self.scores_out_of_bag and len(left_out) else None
        own_seed = fixed_seed if self.reseed == "none" else model_seed(seed, 2 * index + 1, self.seed_stream)
        try:
            fitted = self.recipe.fit(bag.features, bag.truth, own_seed, self.reseed)
            unseen, held_out = self._scored(fitted, out_of_bag), self._scored(fitted, self.held_out)
            if self.has_twin and (rows := self.held_out or out_of_bag):
                twin = self.recipe.fit(bag.features, bag.truth, model_seed(seed, 2 * index + 2), "all")
                refit.twin = self.recipe.predict(twin, rows.features, rows.truth)
            if self.member_rows is not None and index < MEMBER_ROUNDS:
                features = (self.held_out or self.train).take(self.member_rows).features
                members = members_of(fitted, self.recipe.target, on_codes=self.recipe.on_codes)
                refit.members = members.averaged(features) if members else None
        except Exception as error:
            return Refit(refit.in_bag, error=first_line(error))
        refit.out_of_bag, refit.held_out = unseen, held_out
        return refit

    def _scored(self, fitted: Any, rows: Table | None) -> Scored | None:
        if rows is None:
            return None
        predictions = self.recipe.predict(fitted, rows.features, rows.truth)
        scored = predictions.for_scoring()  # or a worker would send the sorted rows back too
        scores = [score_of(metric, scored, rows.weight) for metric in self.metrics]
        return Scored(predictions, np.array(scores))


@dataclass(frozen=True, eq=False)
class RefitTasks:
    """Everything that the refits need. Task t is round `tasks[t, 1]` of series `tasks[t, 0]`."""

    sampler: Sampler
    series: Sequence[Series]
    tasks: Ints
    seed: int
    config: dict[str, Any] = field(default_factory=sklearn.get_config)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).copy().items() if name != "_threads"}

    @cached_property
    def _threads(self) -> Any:
        return ThreadpoolController()

    @cached_property
    def _fixed_seed(self) -> int:
        return model_seed(self.seed)

    def __call__(self, task: int) -> Refit:
        """Return the refit of this task, made on one thread, with the warnings that it raised."""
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
