"""Draws resamples, in blocks of counts that say how many times each unit was drawn."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from reportgen.stats.arrays import Array, Floats
from reportgen.stats.resampling.plan import Plan
from reportgen.stats.threads import cores, map_in_threads

_BLOCK_CELLS = 1 << 17  # a block and what is computed from it stay in the processor's cache
_STREAM_CELLS = 1 << 20  # the counts that one thread draws from one seed
_KEPT_CELLS = 1 << 23  # the most counts that are kept for the next call
_WIDE = 48  # sums beyond which one large product beats many small ones


def _draw(rng: np.random.Generator, resamples: int, units: int) -> Array:
    """Returns a block of counts, as (resamples, units)."""
    picks = rng.integers(units, size=(resamples, units))
    if resamples > 1:
        # Each resample gets its own stretch of one flat array, so that a single pass counts them all.
        picks += np.arange(resamples)[:, None] * units
    counts = np.zeros(resamples * units, dtype=np.uint8)
    np.add.at(counts, picks.ravel(), np.uint8(1))  # quicker than bincount, which first scans for the largest
    return counts.reshape(resamples, units)


def _in_threads(work: Callable[[int], Array], starts: range, jobs: int | None) -> Floats:
    """Returns `work` of each start, computed in threads and joined end to end."""
    return np.concatenate(map_in_threads(work, starts, cores(jobs)))


def _over_fresh(
    apply: Callable[[Array], Array], units: int, resamples: int, seed: int, jobs: int | None
) -> Floats:
    """Returns `apply` of each block of newly drawn counts, joined end to end.

    Each stream of blocks has its own seed and a size set by the units alone, so the threads change no number.
    """
    per_block, per_stream = max(1, _BLOCK_CELLS // units), max(1, _STREAM_CELLS // units)

    def stream(start: int) -> Array:
        rng = np.random.Generator(np.random.SFC64([seed, start]))
        size = min(per_stream, resamples - start)
        blocks = (_draw(rng, min(per_block, size - done), units) for done in range(0, size, per_block))
        return np.concatenate([apply(block) for block in blocks])

    return _in_threads(stream, range(0, resamples, per_stream), jobs)


def _is_kept(units: int, plan: Plan) -> bool:
    """Returns whether all the counts are few enough to keep for the next call."""
    return units * plan.resamples <= _KEPT_CELLS


@lru_cache(maxsize=2)
def _kept_counts(units: int, resamples: int, seed: int, jobs: int | None) -> Array:
    """Returns all the counts, as (resamples, units). The array is cached, so it must not be changed."""
    return _over_fresh(lambda block: block, units, resamples, seed, jobs)


def over_resamples(
    apply: Callable[[Array], Array], units: int, plan: Plan, *, width: int = 0, in_threads: bool = True
) -> Floats:
    """Returns `apply` of each block of counts, (resamples in the block, units), joined end to end.

    `width` is the length that `apply` stretches a resample to. The same units and plan give the same counts,
    which is what pairs the models. A small draw is kept for the next call; a large one is made again, so
    memory does not grow with units × resamples.
    """
    resamples, per_block = plan.resamples, max(1, _BLOCK_CELLS // max(units, width))
    jobs = plan.jobs if in_threads else 1

    def in_blocks(counts: Array) -> Array:
        return np.concatenate([apply(counts[at : at + per_block]) for at in range(0, len(counts), per_block)])

    if not _is_kept(units, plan):
        return _over_fresh(in_blocks, units, resamples, plan.seed, jobs)
    counts = _kept_counts(units, resamples, plan.seed, plan.jobs)
    per_task = per_block * (_STREAM_CELLS // _BLOCK_CELLS)
    return _in_threads(lambda at: in_blocks(counts[at : at + per_task]), range(0, resamples, per_task), jobs)


def resampled_sums(parts: Floats, plan: Plan) -> Floats:
    """Returns the sums on each resample, as (resamples, sums), from each unit's part of them."""
    units, sums = parts.shape
    is_kept = _is_kept(units, plan)
    if sums > _WIDE and is_kept:
        counts = _kept_counts(units, plan.resamples, plan.seed, plan.jobs)
        total, step = np.empty((plan.resamples, sums)), max(1, _STREAM_CELLS // units)
        for at in range(0, len(counts), step):
            np.matmul(counts[at : at + step].astype(float), parts, out=total[at : at + step])
        return total
    # Threads pay only where they also draw the counts.
    return over_resamples(lambda counts: counts.astype(float) @ parts, units, plan, in_threads=not is_kept)
