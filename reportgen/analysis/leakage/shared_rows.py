"""Rows that are on both sides of the split."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.refits.sampling import Sampler, Stream
from reportgen.analysis.shared.features import are_large_arrays, as_frame, is_sparse, reads
from reportgen.analysis.shared.split import Split
from reportgen.inputs.column import comparable, series_of_objects
from reportgen.inputs.dataset import Learner, Rows
from reportgen.metrics.confusion import ACCURACY
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.leakage import SharedRows
from reportgen.stats.arrays import Array, Bools
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import make_design
from reportgen.stats.resampling.plan import Plan
from reportgen.tasks import BINARY
from reportgen.tasks.base import Task

_IN_BAG = 0.632
"""1 − 1/e: the share of the rows that a bootstrap sample holds."""
_MIX = np.uint64(0x9E3779B97F4A7C15)
"""An odd multiplier, 2⁶⁴ over the golden ratio, with which several hashes are folded into one."""
_RICH_ROW = 5
"""Sparse rows with this many entries are taken never to be identical by coincidence."""
_COPIES_DISAGREE = 0.1
"""Copies share their truth. Rows that are alike by coincidence disagree on it more than this, relative to
rows paired at random."""


def shared_rows(split: Split, learners: Sequence[Learner], task: Task, plan: Plan) -> SharedRows | None:
    """Returns what the scored rows share with the training rows, or None if those are not known.

    Without a holdout, the rows are divided as a refit would divide them.
    """
    train, scored = split.train, split.scored
    if train is None or train.features is None or scored.features is None:
        return None
    rng = Stream.SAMPLE.rng(plan.seed, 1)
    if not split.has_holdout:
        in_bag = Sampler(train, task).subset(rng, _IN_BAG * len(train))
        train, scored = train.take(np.flatnonzero(in_bag)), train.take(np.flatnonzero(~in_bag))

    reader, n_train = _all_that_is_read(learners, split.scored.features), len(train)
    # Each array of hashes has the training rows first, then the scored rows.
    truth = _hashes(np.concatenate([train.truth, scored.truth]))
    features, shuffled = _fingerprints(reader.select(train.features), reader.select(scored.features), rng)
    row_hashes = features * _MIX + truth
    identical = _is_among(row_hashes[n_train:], row_hashes[:n_train])
    # How often a training row has a twin among the others shows what coincidence gives.
    by_chance = pd.Series(row_hashes[:n_train]).duplicated(keep=False).to_numpy()
    if by_chance.any() and _twins_are_copies(features[:n_train], truth[:n_train]):
        # The training rows hold copies too, so they cannot show what coincidence alone would give.
        by_chance = min(
            by_chance, _is_among(shuffled[n_train:], shuffled[:n_train]), key=lambda flags: flags.mean()
        )
    return SharedRows(
        rows=len(scored),
        identical=_share(identical, plan),
        by_chance=_share(by_chance, plan),
        in_training_clusters=_in_training_clusters(train, scored),
        not_after_training=_not_after_training(train, scored),
    )


def _all_that_is_read(learners: Sequence[Learner], features: Any) -> Learner:
    """Returns a stand-in for a model that selects every column that some model reads."""
    if any(learner.columns is None for learner in learners):
        return Learner(None)
    columns = features.columns if hasattr(features, "iloc") else range(features.shape[1])
    return Learner(None, tuple(c for c in columns if any(reads(learner, c) for learner in learners)))


def _hashes(values: Array) -> Array:
    """Returns a 64-bit hash of each value."""
    return pd.util.hash_array(values)


def _fingerprints(train: Any, scored: Any, rng: np.random.Generator) -> tuple[Array, Array]:
    """Returns a hash of each row of both tables; and the same with each column shuffled on its own.

    The second shows how often rows would be identical by coincidence.
    """
    if is_sparse(train):
        from scipy.sparse import vstack

        matrix = vstack([train, scored], format="csr")
        # A random projection gives equal rows one number, without making the matrix dense.
        sums = _hashes(matrix.sorted_indices().astype(float) @ rng.random(matrix.shape[1]))
        # In place of a shuffle: only rows with very few entries are taken to meet by coincidence.
        is_rich = np.diff(matrix.indptr) >= _RICH_ROW
        return sums, np.where(is_rich, _hashes(np.arange(len(sums))), sums)
    if are_large_arrays(train):  # which never meet by coincidence
        whole = _hashes(comparable(series_of_objects(np.concatenate([train, scored]))).to_numpy())
        return whole, _hashes(np.arange(len(whole)))
    frame = pd.concat([as_frame(train), as_frame(scored)], ignore_index=True)
    whole, shuffled = np.zeros((2, len(frame)), dtype=np.uint64)
    order = rng.permutation(len(frame))
    for _, column in frame.items():
        hashes = pd.util.hash_pandas_object(
            comparable(column).astype(str) if column.dtype == object else column, index=False
        ).to_numpy()
        order = np.roll(order, rng.integers(len(frame)))
        whole, shuffled = whole * _MIX + hashes, shuffled * _MIX + hashes[order]
    return whole, shuffled


def _is_among(values: Array, others: Array) -> Bools:
    """Returns which values occur in `others`."""
    return pd.Series(values).isin(others).to_numpy()


def _twins_are_copies(features: Array, truth: Array) -> bool:
    """Returns whether rows with the same features nearly always have the same truth too."""
    order = np.lexsort((_hashes(np.arange(len(truth))), features))  # at random among rows that are alike
    alike = features[order[1:]] == features[order[:-1]]
    truth_differs = truth[order[1:]] != truth[order[:-1]]
    disagree = truth_differs[alike].mean()
    shares = pd.Series(truth).value_counts(normalize=True).to_numpy()
    disagree_at_random = 1 - shares @ shares
    return bool(disagree <= _COPIES_DISAGREE * disagree_at_random)


def _share(flags: Bools, plan: Plan) -> Interval:
    """Returns the share of the flags that are set, with the interval of independent rows."""
    # A share is the accuracy of the flags against a truth that is always 1.
    hits = Predictions(BINARY.name, np.ones(len(flags), dtype=np.intp), flags.astype(np.intp), n_classes=2)
    bootstrap = Bootstrap(make_design(len(flags)), replace(plan, method="auto"))
    return interval_of(bootstrap.run([ACCURACY.formula(hits, None)])[0])


def _in_training_clusters(train: Rows, scored: Rows) -> int:
    """Returns how many scored rows are in a cluster that also has training rows."""
    if train.cluster is None or scored.cluster is None:
        return 0
    return int(_is_among(scored.cluster, train.cluster).sum())


def _not_after_training(train: Rows, scored: Rows) -> int:
    """Returns how many scored rows are no later than the last training row."""
    if train.time is None or scored.time is None:
        return 0
    return int((scored.time <= train.time.max()).sum())
