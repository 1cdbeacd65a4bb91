"""Columns that give the truth away on their own."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from reportgen.analysis.refits.sampling import Sampler, Stream, some_rows
from reportgen.analysis.shared.features import are_large_arrays, as_frame, column_as_numbers, is_sparse, reads
from reportgen.analysis.shared.scoring import bootstrap_for
from reportgen.inputs.dataset import Learner, Rows, Target
from reportgen.metrics.catalogue import METRICS
from reportgen.metrics.predictions import Predictions
from reportgen.result.leakage import TellingFeature
from reportgen.stats.arrays import Array, Bools, Floats, Ints
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.plan import Plan

_FEWEST_ROWS, _MOST_ROWS = 30, 2000
_FEWEST_IN_CLASS = 10
_MOST_SPARSE_COLUMNS = _MOST_PIXELS = 500
_NEIGHBOURS = 5
_SHOWN = 3


def strongest_columns(
    rows: Rows, target: Target, models: dict[str, list[Learner]], plan: Plan
) -> tuple[int, list[TellingFeature]]:
    """Returns how many columns were tried, and the few that predict the truth best on their own.

    Each predicts one half of the rows from the other half.
    """
    rows = rows.with_known_outcomes()
    rows = rows.take(_chosen_rows(rows, target, plan.seed))
    is_number = target.task.predicts_numbers
    if len(rows) < _FEWEST_ROWS or (rows.truth == rows.truth[0]).all():
        return 0, []
    sampler = Sampler(replace(rows, time=None), target.task)
    if sampler.units < 2:
        return 0, []
    half, _ = sampler.folds(Stream.FOLDS.rng(plan.seed, 1), 2)
    truth = _ranks(rows.truth) if is_number else rows.truth
    name: Literal["r2", "balanced_accuracy"] = "r2" if is_number else "balanced_accuracy"
    bootstrap = bootstrap_for(replace(rows, weight=None, time=None, predictions={}), plan)

    tried = []
    for column, values in _columns(rows.features):
        readers = [model for model, runs in models.items() if any(reads(run, column) for run in runs)]
        if readers:
            guess = _cross_predicted(_ranks(values), truth, half, is_number)
            statistic = METRICS[name].formula(
                Predictions(target.task.name, truth, guess, n_classes=len(target.classes)), None
            )
            tried.append((statistic.value, column, readers, statistic))
    best = sorted(tried, key=lambda entry: -entry[0])[:_SHOWN]
    return len(tried), [
        TellingFeature(
            column=str(column), models=readers, metric=name, score=interval_of(bootstrap.run([statistic])[0])
        )
        for _, column, readers, statistic in best
    ]


def _chosen_rows(rows: Rows, target: Target, seed: int) -> Ints:
    """Returns a sample with as many rows of each class as there is room for.

    It is in random order, since the file's order may follow the truth.
    """
    if target.task.predicts_numbers:
        chosen = some_rows(len(rows), _MOST_ROWS, seed)
    else:
        classes = [
            np.flatnonzero(rows.truth == code)
            for code in np.flatnonzero(np.bincount(rows.truth) >= _FEWEST_IN_CLASS)
        ]
        per_class = max(_MOST_ROWS // max(len(classes), 1), 2 * _FEWEST_IN_CLASS)
        samples = [members[some_rows(len(members), per_class, seed)] for members in classes]
        chosen = np.concatenate([np.zeros(0, np.intp), *samples])  # there may be no class at all
    return Stream.SAMPLE.rng(seed, 2).permutation(chosen)


def _columns(features: Any) -> Iterator[tuple[Any, Floats]]:
    """Yields each usable column's name and numbers.

    Of a sparse matrix these are only the fullest columns, and of large images only evenly spaced pixels.
    """
    if is_sparse(features):
        matrix = features.tocsc()
        for place in np.argsort(-np.diff(matrix.indptr), kind="stable")[:_MOST_SPARSE_COLUMNS]:
            yield int(place), matrix[:, [place]].toarray().ravel()
    else:
        frame = as_frame(features)
        if are_large_arrays(features):
            frame = frame.iloc[:, np.linspace(0, frame.shape[1] - 1, _MOST_PIXELS).astype(int)]
        for name, column in frame.items():
            values = column_as_numbers(column)
            if values is not None:
                yield name, values


def _ranks(values: Array) -> Floats:
    """Returns the ranks of the values, with ties averaged."""
    return np.asarray(pd.Series(values).rank(), dtype=float)


def _cross_predicted(values: Floats, truth: Array, half: Bools, is_number: bool) -> Array:
    """Returns, for each row, the median truth of its nearest few rows in the other half.

    This is nearest-neighbour prediction from one column. For classes the median is the majority class, if
    there is one. Between known values, numbers are interpolated and classes come from the nearer one.
    """
    guess = np.empty_like(truth)
    for known in (half, ~half):
        order = np.argsort(values[known], kind="stable")
        sorted_values = values[known][order]
        padded = np.pad(truth[known][order], _NEIGHBOURS // 2, mode="edge")
        running_median = np.sort(sliding_window_view(padded, _NEIGHBOURS), axis=1)[:, _NEIGHBOURS // 2]
        # Of rows with one value, the middle one speaks for all.
        distinct, start, count = np.unique(sorted_values, return_index=True, return_counts=True)
        typical = running_median[start + count // 2]
        if is_number:
            guess[~known] = np.interp(values[~known], distinct, typical)
        else:
            guess[~known] = typical[np.searchsorted((distinct[1:] + distinct[:-1]) / 2, values[~known])]
    return guess
