"""Which recipe is best, and what would help each: from the splits, and from the savings."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from reportgen.analysis.predictions.ranking import ranked
from reportgen.analysis.refits.more_data import more_data_of, projected_gain
from reportgen.analysis.refits.recipe_scores import RecipeScores
from reportgen.result.base import Interval
from reportgen.result.stability import MoreData, RecipeStudy, Remedy
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import outcome_of
from reportgen.wording import _

LEAST_SAVED, SURELY_SAVED = 0.08, 0.02
"""Shares of the loss: by the estimate, and by the interval."""


def recipes_ranked(boards: Mapping[str, RecipeScores], first: RecipeScores) -> dict[str, Any]:
    """Fields of the Result; none unless every recipe has an expected score. `first` is under review."""
    metric = next(
        (m for m in first.metrics if m.better and all(m in b.metrics for b in boards.values())), None
    )
    if metric is None:
        return {}
    scores = {name: board.records[board.metrics.index(metric)].expected for name, board in boards.items()}
    known = {name: score for name, score in scores.items() if score and score.value is not None}
    if len(known) < len(boards):
        return {}
    best = boards[max(known, key=lambda name: metric.info.sign * (known[name].value or 0))]
    pairs = [
        (one, other)
        for one in boards.values()
        for other in boards.values()
        if first in (one, other) or other is best
    ]
    beaten = {
        one.model
        for one, other in pairs
        if one is not other
        and outcome_of(one.difference(other, metric, len(boards) - 1), metric.better) == "worse"
    }
    splits = _side_by_side([board.by_round(metric, board.splits) for board in boards.values()])
    noise = (splits - np.nanmean(splits, axis=0)) * math.sqrt(1 / len(splits) + first.test_to_train)
    ranking, leader = ranked(metric, known, np.vstack([noise, -noise]), beaten, from_refits=True)
    return {"ranking": ranking, "leader": leader}


def _side_by_side(series: Sequence[Floats]) -> Floats:
    """The rounds that all have."""
    rounds = min(map(len, series))
    return np.column_stack([values[:rounds] for values in series])


def more_data_for(board: RecipeScores) -> MoreData | None:
    metric = next((metric for metric in board.metrics if metric.better), None)
    smaller, splits = board.schedule.results[board.model].smaller, board.splits
    if metric is None:
        return None
    if not smaller or splits is None:
        reason = _("in a time order, more rows are older or newer rows, which may differ from these")
        return MoreData(
            model=board.model, metric=metric.name, outcome="unclear", gain=Interval(value=None, reason=reason)
        )
    scores = _side_by_side(
        [*(one.side.scores[: one.tried, 0] for one in smaller), board.by_round(metric, splits)]
    )
    sizes = [one.series.rows or 0 for one in (*smaller, splits)]
    return more_data_of(board.model, metric, sizes, scores, board.test_to_train, board.tail)


def remedies_for(board: RecipeScores, study: RecipeStudy, more: MoreData | None) -> list[Remedy]:
    """Those that clearly help, by the share of the finest loss that they take off one fit on all the rows."""
    saves: dict[Any, float] = {}
    main, splits = board.main.out_of_bag, board.splits and board.splits.out_of_bag
    whole = 1.0
    if main and splits and np.isfinite(splits.round_losses).any() and np.nanmean(main.round_losses) > 0:
        # A resample holds only 63% of the rows, so its fits leave more to save than the real one does.
        whole = min(np.nanmean(splits.round_losses) / np.nanmean(main.round_losses), 1)
    if splits and more and more.outcome == "helps":
        smaller = board.schedule.results[board.model].smaller
        losses = _side_by_side([*(one.side.round_losses for one in smaller), splits.round_losses])
        saves["more data"] = projected_gain(losses, board.test_to_train).value or 0.0
    savings = {
        "bagging": study.bagging[-1] if study.bagging and not study.is_bagged else None,
        "a flexible model": study.reference.over_total if study.reference else None,
    }
    for change, saving in savings.items():
        if saving and saving.saved.low is not None and (before := whole * saving.before) > 0:
            share, least = 1 - saving.after / before, 1 - (saving.before - saving.saved.low) / before
            if share >= LEAST_SAVED and least >= SURELY_SAVED:
                saves[change] = share
    over_bias = study.reference.over_bias if study.reference else []
    if "bagging" in saves and not any((one.saved.low or 0) > 0 for one in over_bias):
        saves.pop("a flexible model", None)  # its gain is that of bagging, which keeps the recipe
    return [
        Remedy(model=board.model, change=change, saves=saves[change])
        for change in sorted(saves, key=lambda c: -saves[c])
    ]
