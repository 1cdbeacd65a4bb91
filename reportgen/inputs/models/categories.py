"""The values that a fitted model knows in each of its columns, as far as it shows them."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.errors import InputError
from reportgen.inputs.column import Column
from reportgen.inputs.models.boosters import lightgbm_field
from reportgen.inputs.models.cells import as_written
from reportgen.inputs.models.wrapped import library_of, native, unwrapped
from reportgen.inputs.names import loose_key, quote

_MERIT_OF_LABELS, _MERIT_OF_SAME_VALUES, _MERIT_OF_DECLARING = 4, 2, 1
"""The signs that one of LightGBM's lists belongs to a column. The first outweighs both others."""
_VALUES_COMPARED = 1000


@dataclass(frozen=True, eq=False)
class Known:
    """What a fitted model knows of one categorical column."""

    values: "pd.Index[Any] | None"
    """None for a categorical column whose values the model does not show."""
    takes_gaps: bool = False
    needs_dtype: bool = False
    """It must arrive as a pandas categorical."""

    @property
    def has_words(self) -> bool:
        return self.values is not None and any(isinstance(value, str) for value in self.values)


Found = Iterator[tuple[int, Known]]
"""The place of each categorical column, with what a model knows of it."""


def known_values(estimator: Any, columns: Sequence[Column]) -> dict[int, Known]:
    """Returns what the model knows of each categorical column, by its place. Encoders are pooled."""
    known: dict[int, Known] = {}
    for place, latest in _inside(estimator, list(range(len(columns))), columns):
        first = known.setdefault(place, latest)
        if first is not latest and first.values is not None and latest.values is not None:
            known[place] = Known(
                first.values.append(latest.values).unique(),
                first.takes_gaps or latest.takes_gaps,
                first.needs_dtype or latest.needs_dtype,
            )
    return known


def _inside(model: Any, places: list[int], columns: Sequence[Column]) -> Found:
    """Yields what this part of a model knows. `places` are of the columns that reach it unchanged."""
    model = unwrapped(native(model))
    if reader := _READERS.get(library_of(model)):
        categorical = reader(model, [columns[place] for place in places])
        yield from ((places[i], known) for i, known in categorical if i < len(places))
    elif hasattr(model, "steps"):
        yield from _in_steps([step for _, step in model.steps], places, columns)
    elif hasattr(model, "transformers_"):
        inputs = getattr(model, "_transformer_to_input_indices", {})
        for name, part, _ in model.transformers_:
            if name in inputs and max(inputs[name], default=0) < len(places):
                yield from _inside(part, [places[i] for i in inputs[name]], columns)
    elif isinstance(categories := getattr(model, "categories_", None), list):
        if len(categories) == len(places):
            yield from zip(places, map(_of_values, categories), strict=True)
    elif library_of(model) == "sklearn":
        for part in _parts(model):
            yield from _inside(part, places, columns)


def _parts(model: Any) -> list[Any]:
    """Returns the inner models of a scikit-learn wrapper that each get all of its columns."""
    if hasattr(model, "transformer_list"):
        return [part for _, part in model.transformer_list]
    if hasattr(model, "calibrated_classifiers_"):
        return [part.estimator for part in model.calibrated_classifiers_]
    if hasattr(model, "named_estimators_") or hasattr(model, "label_binarizer_"):
        return list(getattr(model, "estimators_", ()))
    names = ["regressor_", "_preprocessor"]
    if "Threshold" in type(model).__name__:
        names.append("estimator_")
    return [part for name in names if (part := getattr(model, name, None)) is not None]


def _in_steps(steps: list[Any], places: list[int], columns: Sequence[Column]) -> Found:
    """Yields what a pipeline's first step knows, looking past imputers.

    Any other step may change the values, so that later encoders say nothing of the table's.
    """
    active = [step for step in steps if step is not None and not isinstance(step, str)]  # not "passthrough"
    first, *rest = active or [None]
    if type(first).__name__ != "SimpleImputer":
        yield from _inside(first, places, columns)
        return
    for place, known in _in_steps(rest, places, columns):
        values = known.values
        if values is not None and first.strategy == "constant":  # the filling is not from the table
            values = values[values != first.statistics_[places.index(place)]]
        if values is not None and isinstance(first.missing_values, str):
            values = values.append(pd.Index([first.missing_values]))
        yield place, replace(known, values=values, takes_gaps=True)


def _of_values(values: Any) -> Known:
    """Returns what a model knows that was fitted on these values. A gap among them means it takes gaps."""
    index = pd.Index(values, dtype=object)
    return Known(index.dropna().unique(), takes_gaps=index.hasnans)


def _of_statsmodels(results: Any, columns: Sequence[Column]) -> Found:
    """Yields the words in each column of the frame that a formula was fitted on."""
    frame = getattr(results.model.data, "frame", None)
    for place, column in enumerate(columns):
        values = None if frame is None or column.name not in frame else pd.Series(frame[column.name])
        if values is not None and values.dtype.kind == "O":
            yield place, _of_values(values.unique())


def _of_catboost(model: Any, columns: Sequence[Column]) -> Found:
    """Yields CatBoost's categorical columns without their values, of which it keeps only hashes."""
    for place in (*model.get_cat_feature_indices(), *model.get_text_feature_indices()):
        yield place, Known(None)


def _of_xgboost(model: Any, columns: Sequence[Column]) -> Found:
    """Yields XGBoost's categorical columns, with their categories if it has kept them."""
    booster = model.get_booster() if hasattr(model, "get_booster") else model
    places = [place for place, kind in enumerate(booster.feature_types or ()) if kind == "c"]
    stored: list[Any] = []
    if places and hasattr(booster, "get_categories"):  # from version 3.1
        categories = booster.get_categories(export_to_arrow=True)
        stored = [] if categories.empty() else [values for _, values in categories.to_arrow()]
    for place in places:
        values = stored[place] if stored else None
        index = None if values is None else _xgboost_categories(values, columns[place])
        yield place, Known(index, takes_gaps=True, needs_dtype=True)


def _xgboost_categories(stored: Any, column: Column) -> "pd.Index[Any]":
    """Returns the categories that XGBoost stored, recovered from the column if they are garbled.

    XGBoost 3.1 and 3.2 cut names by characters but keep bytes, which garbles those after an accent.
    """
    import xgboost

    def as_stored(names: Any) -> Any:
        """Returns the bytes that the installed XGBoost would keep for each of these names."""
        frame = pd.DataFrame({"names": pd.Categorical(names, categories=names)})
        matrix: Any = xgboost.DMatrix(frame, enable_categorical=True)
        return matrix.get_categories(export_to_arrow=True).to_arrow()[0][1].view(pa.binary()).to_pylist()

    pieces = stored.view(pa.binary()).to_pylist() if pa.types.is_string(stored.type) else []
    # Plain ASCII is never garbled, and nothing is if this version keeps an accent whole.
    if b"".join(pieces).isascii() or as_stored(["é"]) == ["é".encode()]:
        return cast("pd.Index[Any]", pd.Index(stored.to_pandas()))
    # The true names are those of the reading of the column that XGBoost garbles in the same way.
    candidates = [list(column.values.cat.categories)] if column.values.dtype == "category" else []
    for keep_words, strip in product((False, True), repeat=2):
        candidates.append(sorted(as_written(column, strip=strip, keep_words=keep_words).dropna().unique()))
    for names in candidates:
        if len(names) == len(pieces) and as_stored(names) == pieces:
            return cast("pd.Index[Any]", pd.Index(names))
    raise InputError(
        f"XGBoost has garbled the categories of {quote(column.name)}, as it does beyond ASCII. "
        "Give a frame or a Parquet file in which that column has the categories of training, in their order."
    )


def _of_lightgbm(model: Any, columns: Sequence[Column]) -> Found:
    """Yields LightGBM's lists of categories, each with the column that it fits best.

    LightGBM keeps the lists in the order of their columns, but does not say which columns those are. Its
    categorical features are a hint only: they leave out ordered ones, and may include plain numbers.
    """
    booster = getattr(model, "booster_", model)
    lists = booster.pandas_categorical or []
    ranges = lightgbm_field(booster, "feature_infos").split() if lists else []
    if len(ranges) != len(columns):
        return
    keys = [{loose_key(value) for value in values} for values in lists]
    sizes = [len(values) for values in lists]
    merits = [_merits(column, seen, keys, sizes) for column, seen in zip(columns, ranges, strict=True)]
    for place, values in zip(_best_match_in_order(merits, len(lists)), lists, strict=False):
        yield place, Known(pd.Index(values), takes_gaps=True, needs_dtype=True)


class _Merit(NamedTuple):
    """The two parts of how well a column fits one list of categories."""

    of_hints: float
    of_values: float


def _merits(column: Column, seen: str, keys: Sequence[set[Any]], sizes: Sequence[int]) -> list[_Merit | None]:
    """Returns how well the column fits each of LightGBM's lists; None where it cannot.

    `seen` is LightGBM's note of the column in training: "[low:high]" for numbers, "0:2:1" for the codes of
    declared categories, or "none". Each list has its loose `keys` and its size.
    """
    codes = [float(code) for code in re.findall(r"[^\[\]:]+", seen) if code != "none"]
    if any(code % 1 or code < -1 for code in codes):  # codes are whole, and -1 is a gap
        return [None] * len(keys)
    cells = {loose_key(cell) for cell in column.text.unique()[:_VALUES_COMPARED] if cell}
    holds_labels = column.values.dtype == "category" or not column.is_numeric
    is_declared = ":" in seen and "[" not in seen
    hints = _MERIT_OF_LABELS * holds_labels + _MERIT_OF_DECLARING * is_declared
    merits = []
    for known, size in zip(keys, sizes, strict=True):
        overlap = len(cells & known) / max(len(cells | known), 1)  # the Jaccard index
        has_every_code = max(codes, default=0) < max(size, 1)
        merits.append(_Merit(hints, _MERIT_OF_SAME_VALUES * overlap) if has_every_code else None)
    return merits


def _best_match_in_order(merits: Sequence[Sequence[_Merit | None]], n_lists: int) -> list[int]:
    """Returns a column for each list, in rising order, with the most merit in all; none if no match exists.

    `merits` has a row for each column, and in it an entry for each list.
    """
    # By dynamic programming: best[i] holds the merit and the places of the best match for the first i lists.
    best: list[tuple[float, list[int]]] = [(0.0, []), *[(-np.inf, [])] * n_lists]
    for place, of_column in enumerate(merits):
        for i in reversed(range(n_lists)):  # backwards, so that a column takes one list at most
            if (merit := of_column[i]) is None:
                continue
            so_far, places = best[i]
            total = so_far + merit.of_hints + merit.of_values
            if total > best[i + 1][0]:
                best[i + 1] = total, [*places, place]
    return best[-1][1]


_READERS: dict[str, Callable[[Any, Sequence[Column]], Found]] = {
    "lightgbm": _of_lightgbm,
    "xgboost": _of_xgboost,
    "catboost": _of_catboost,
    "statsmodels": _of_statsmodels,
}
