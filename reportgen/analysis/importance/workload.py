"""Bounds the work: which rows are shuffled, how often, and which inputs of a wide table."""

import math
from contextlib import closing
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.importance.runner import Runner
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.progress import with_progress
from reportgen.analysis.shared.scoring import bootstrap_for
from reportgen.inputs.dataset import Rows
from reportgen.inputs.models.input_table import Change
from reportgen.stats.arrays import Floats, Ints
from reportgen.stats.resampling.bootstrap import Bootstrap

MOST_ROWS, FEWEST_ROWS = 20_000, 100
MOST_INPUTS = 100
_MOST_PREDICTIONS, _MOST_CELLS = 1_000_000, 200_000_000
"""For one model: the rows that it predicts, and those rows times the columns of its input and output."""
_MOST_SHUFFLES, _ENOUGH_SHUFFLED_ROWS = 5, 5000
"""A small sample is shuffled several times, so that little of its interval is the luck of the shuffle."""
_FIRST_PROBE, _PROBE_GROWTH, _LONG_PROBE = 50, 8, 0.02
"""A model is timed on ever more rows, until one call takes this share of its time."""
_LONGEST_PROBE = 0.25
"""No call to time a model is planned to take more than this share of its time."""
_FEWEST_SCREENED_ROWS, _MOST_SCREENED_ROWS = 10, 100
_NARROWING, _USUAL_TRIALS = 4, 800
"""A round of screening keeps one column in four, and all the rounds make about so many trials."""
_STREAM = 28


def generator(context: Context, use: int) -> np.random.Generator:
    """Returns this topic's generator for one use, which changes no other draw of the audit."""
    return np.random.default_rng([context.plan.seed, _STREAM, use])


@dataclass(frozen=True, eq=False)
class Sample:
    """The scored rows on which a model is run again, and their resamples."""

    rows: Ints
    bootstrap: Bootstrap

    @classmethod
    def of(cls, context: Context, most: int) -> "Sample":
        """Returns all the scored rows, or a random `most` of those that they stand for.

        A censored row has no outcome to be scored on, so the others stand for it.
        """
        follow_up = context.bootstrap.design.follow_up
        if follow_up is None:
            return cls._among(context.rows, context.bootstrap, context, most)
        known = context.rows.with_known_outcomes()
        sample = cls._among(known, bootstrap_for(known, context.plan), context, most)
        return replace(sample, rows=np.flatnonzero(~follow_up.is_censored)[sample.rows])

    @classmethod
    def _among(cls, scored: Rows, whole: Bootstrap, context: Context, most: int) -> "Sample":
        """Returns the sample as positions in `scored`, which `whole` resamples."""
        if scored.times is None and len(scored) <= most:
            return cls(np.arange(len(scored)), whole)
        rows = np.sort(generator(context, 0).choice(scored.cases, min(most, scored.cases), replace=False))
        if scored.times is None:
            return cls(rows, Bootstrap(whole.design.take(rows), context.plan))
        # Rows that are counted as one would share one shuffle, so single rows are drawn from among them.
        rows = np.searchsorted(scored.times.cumsum(), rows, "right")
        weight = None if scored.weight is None else scored.weight[rows] / scored.times[rows]
        return cls(rows, bootstrap_for(replace(scored.take(rows), times=None, weight=weight), context.plan))

    @property
    def weight(self) -> Floats | None:
        return self.bootstrap.design.weight


@dataclass(frozen=True)
class Workload:
    """How much of one model is measured. The sizes of the table alone decide, unless the model is slow."""

    rows: int
    shuffles: int
    is_slow: bool


def workload_of(runner: Runner, context: Context, passes: int, seconds: float) -> Workload:
    """Returns the rows and shuffles for a model that must predict each row `passes` times a shuffle.

    A model that would take more than `seconds` is limited to fewer predictions.
    """
    columns = runner.table.width + len(context.target.classes)
    cases = context.rows.cases

    def within(predictions: int) -> tuple[int, int]:
        rows = min(cases, MOST_ROWS, max(FEWEST_ROWS, predictions // passes))
        wanted = min(_MOST_SHUFFLES, math.ceil(_ENOUGH_SHUFFLED_ROWS / rows))
        return rows, max(1, min(wanted, predictions // (passes * rows)))

    rows, shuffles = full = within(min(_MOST_PREDICTIONS, _MOST_CELLS // columns))
    if runner.model in context.prediction_limits:
        affordable = context.prediction_limits[runner.model]
    else:
        affordable = _affordable(runner, len(context.rows), rows * shuffles * passes, seconds)
    if affordable is None:
        return Workload(*full, is_slow=False)
    runner.limit_to(affordable)
    reduced = within(affordable)
    return Workload(*reduced, is_slow=reduced != full)


def _affordable(runner: Runner, scored: int, wanted: int, allowed: float) -> int | None:
    """Returns about how many rows the model can predict in its time, or None if `wanted` are not too many.

    It is a power of two, so that a second run on the same machine is likely to choose the same rows.
    """
    rows = _FIRST_PROBE
    while True:
        before = runner.clock.spent
        runner.outputs([Change(np.arange(rows) % scored)])
        seconds = runner.clock.spent - before
        if seconds / rows * wanted <= allowed:
            return None
        # The first call may be slow only because it is the first, so it decides only if it is very slow.
        is_telling = seconds > allowed * (_LONG_PROBE if rows > _FIRST_PROBE else 1 / _PROBE_GROWTH)
        if is_telling or rows >= min(wanted, MOST_ROWS):
            return int(2 ** math.floor(math.log2(max(1, rows * allowed / seconds))))
        rows = int(rows * min(_PROBE_GROWTH, _LONGEST_PROBE * allowed / seconds))


def screened(runner: Runner, context: Context, most: int) -> list[int]:
    """Returns the `most` columns that move the predictions furthest, the furthest first.

    Columns are shuffled in blocks on a few rows, and those of the best blocks go on to the next round. The
    truth plays no part, so the choice flatters no loss.
    """
    rng, scored = generator(context, 1), len(context.rows)
    candidates = np.arange(runner.table.width)
    size = int(np.clip(runner.rows_in_time / 2 / _USUAL_TRIALS, _FEWEST_SCREENED_ROWS, _MOST_SCREENED_ROWS))
    while True:
        rows, donors = rng.integers(scored, size=(2, size))
        is_last = len(candidates) <= _NARROWING * most
        blocks = np.array_split(rng.permutation(candidates), len(candidates) if is_last else 2 * most)
        changes = [Change(rows, tuple(block.tolist()), donors) for block in blocks]
        trials, quiet = runner.predictions([Change(rows), *changes]), context.settings.quiet
        with closing(
            with_progress(trials, 1 + len(changes), quiet=quiet, work="Screening", unit="trials")
        ) as shown:
            intact, *outputs = map(runner.output_of, shown)
        order = np.argsort([-np.abs(output - intact).mean() for output in outputs], kind="stable")
        candidates = np.concatenate([blocks[place] for place in order])
        if is_last:
            return [int(place) for place in candidates[:most]]
        candidates = candidates[: max(len(candidates) // _NARROWING, _NARROWING * most)]
