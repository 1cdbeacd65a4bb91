"""A hash of the audited values, which no file format, spelling or column name changes."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.inputs.column import comparable, series_of_objects
from reportgen.inputs.dataset import Rows, Target
from reportgen.inputs.names import loose_key
from reportgen.inputs.numbers import TEXT

_BY_CHANCE = 1e-3
"""Rows get no unordered hash if new data would match them with a greater chance than this."""
_BLOCK_CELLS = 1 << 15
_FEWEST_KINDS, _ROWS_LOOKED_AT = 20, 1000
"""With this many different rows among the first, the chance of a match need not be worked out."""


def fingerprint(target: Target, *parts: Rows) -> str:
    """Returns a hash of the classes and of the audited values, in their order."""
    digest = hashlib.sha256(repr([loose_key(name) for name in target.own_classes]).encode())
    for rows in parts:
        for values in _audited(rows):
            if values is None:
                digest.update(b"-")
                continue
            digest.update(repr(values.shape).encode())
            for block in _in_blocks(values):
                digest.update(canonical(block))
    return digest.hexdigest()


def unordered_fingerprint(*parts: Rows) -> str | None:
    """Returns a hash that is the same for the same rows in any order, as a query may give them.

    Returns None where rows are so few, and of so few kinds, that new data could well have the same counts.
    """
    sums = []
    for rows in parts:
        hashes = _hash_of_each_row(rows)
        if len(np.unique(hashes[:_ROWS_LOOKED_AT])) < _FEWEST_KINDS and _could_recur(hashes):
            return None
        # A sum is the same in any order.
        sums.append(hashes.sum())
    return hashlib.sha256(np.array(sums).data).hexdigest()[:32]


def _hash_of_each_row(rows: Rows) -> Any:
    """Returns a hash of each row's values, without clusters and slices, whose codes follow the order."""
    features = rows.features
    if hasattr(features, "sorted_indices"):  # a sparse matrix, whose row is boiled down to one number
        features = features @ np.sqrt(np.arange(2, features.shape[1] + 2))
    elif isinstance(features, np.ndarray) and features.ndim > 2:  # images have too many columns to go through
        features = comparable(series_of_objects(features))
    if rows.follow_up is not None:  # the weights for censoring are sums, whose rounding follows the order
        rows = replace(rows, weight=rows.follow_up.weight)
    hashes = np.zeros(len(rows), dtype=np.uint64)
    for values in _audited(replace(rows, cluster=None, by={}, features=features)):
        if values is None:
            continue
        for column in values.T if values.ndim == 2 else [values]:
            hashes = pd.util.hash_array(hashes + np.asarray(canonical(column)))
    return hashes


def reviewed_fingerprint(rows: Rows, reviewed: str) -> str | None:
    """Returns a hash of the truth and one model's predictions, which no rival or further column changes.

    A recipe has no predictions yet, and so no such hash.
    """
    if reviewed not in rows.predictions:
        return None
    alone = {reviewed: rows.predictions[reviewed]}
    return unordered_fingerprint(replace(rows, predictions=alone, time=None, features=None))


def with_equal_truths(rows: Rows) -> Rows:
    """Returns unlabelled rows with one placeholder for all their truths, ready to be hashed in any order.

    As read, the placeholders take turns, and so would tell the same rows in another order apart.
    """
    return replace(rows, truth=np.full_like(rows.truth, rows.truth.min()))


def _in_blocks(values: Any) -> Iterator[Any]:
    """Yields an array of numbers in blocks that stay in the processor's cache, and anything else whole."""
    if not (isinstance(values, np.ndarray) and values.dtype.kind in "biuf"):
        yield values
        return
    rows_per_block = max(1, _BLOCK_CELLS * len(values) // max(values.size, 1))
    for start in range(0, len(values), rows_per_block):
        yield values[start : start + rows_per_block]


def _could_recur(kinds: Any) -> bool:
    """Returns whether new data could well have as many rows of each kind as these have.

    Two Poisson counts of about k agree with a chance of 1 / √(4πk). The last count follows from the rest.
    """
    counts = np.sort(np.bincount(pd.factorize(kinds)[0]))[:-1]
    return bool(np.log(4 * np.pi * counts).sum() / 2 < -np.log(_BY_CHANCE))


def _audited(rows: Rows) -> Iterator[Any]:
    """Yields every array that bears on the figures, in a fixed order, with None for those not given."""
    yield from (rows.truth, rows.weight, rows.cluster, rows.time)
    if rows.follow_up is not None:
        yield from (rows.follow_up.time, rows.follow_up.is_competing)
    yield from (slicing.codes for slicing in rows.by.values())
    for model in (run for given in rows.predictions.values() for run in given.each_run):
        yield model.pred if model.score is None else model.score
        yield from model.parts.values()
    features = rows.features
    if isinstance(features, pd.DataFrame):
        yield from (features.iloc[:, i] for i in range(features.shape[1]))
    elif hasattr(features, "sorted_indices"):
        ordered = features.sorted_indices()
        yield from (ordered.indptr, ordered.indices, ordered.data)
    elif features is not None:
        yield from features.T if features.ndim == 2 else [features]


def canonical(values: Any) -> Any:
    """Returns bytes for the values that are the same whatever file format they came through."""
    if values.dtype.kind not in "biuf":
        text = comparable(pd.Series(values if values.ndim == 1 else values.ravel())).astype(TEXT)
        return pd.util.hash_pandas_object(text, index=False).to_numpy().data
    numbers = values.to_numpy(np.float64, na_value=np.nan) if isinstance(values, pd.Series) else values
    # Spreadsheets keep 15 digits. The last 24 bits of a float go, and with them the sign of zero.
    bits = np.ascontiguousarray(numbers + 0.0, dtype=np.float64).view(np.uint64)
    return ((bits + np.uint64(1 << 23)) >> np.uint64(24)).data
