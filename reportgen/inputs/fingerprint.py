"""A hash of the audited values, which no file format, spelling or column name changes."""

import hashlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from reportgen.inputs.dataset import Rows, Target
from reportgen.inputs.names import loose_key


def fingerprint(target: Target, *parts: Rows | None) -> str:
    digest = hashlib.sha256(repr([loose_key(name) for name in target.classes]).encode())
    for rows in filter(None, parts):
        for values in _audited(rows):
            digest.update(b"-" if values is None else repr(values.shape).encode())
            if values is not None:
                digest.update(_canonical(values))
    return digest.hexdigest()


def _audited(rows: Rows) -> Iterator[Any]:
    yield from (rows.truth, rows.weight, rows.cluster, rows.time)
    yield from (slicing.codes for slicing in rows.by.values())
    for model in rows.predictions.values():
        yield model.pred if model.score is None else model.score
    features = rows.features
    if isinstance(features, pd.DataFrame):
        yield from (features.iloc[:, i] for i in range(features.shape[1]))
    elif hasattr(features, "sorted_indices"):
        ordered = features.sorted_indices()
        yield from (ordered.indptr, ordered.indices, ordered.data)
    elif features is not None:
        yield from features.T if features.ndim == 2 else [features]


def _canonical(values: Any) -> Any:
    if values.dtype.kind not in "biuf":
        text = pd.Series(values if values.ndim == 1 else values.ravel()).astype("str")
        return pd.util.hash_pandas_object(text, index=False).to_numpy().data
    numbers = values.to_numpy(np.float64, na_value=np.nan) if isinstance(values, pd.Series) else values
    # Spreadsheets keep 15 digits. The last 24 bits of a float go, and with them the sign of zero.
    bits = np.ascontiguousarray(numbers + 0.0, dtype=np.float64).view(np.uint64)
    return ((bits + np.uint64(1 << 23)) >> np.uint64(24)).data
