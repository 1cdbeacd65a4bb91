"""Item scores: where their noise comes from, which items set systems apart, and what teamwork would buy."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from reportgen.analysis.predictions.combining import random_halves
from reportgen.analysis.scoring import ScoredModel
from reportgen.inputs.dataset import Rows
from reportgen.metrics.marks import mean_score_of
from reportgen.metrics.predictions import Predictions
from reportgen.result.items import Items, SolvedApart, Teamwork
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import Bootstrap, difference


def items_of(rows: Rows, model: Predictions, bootstrap: Bootstrap) -> Items:
    form, names, count = model.form, list(rows.predictions), bootstrap.design.count
    fields: dict[str, Any] = {"sampling_share": _sampling_share(model, bootstrap.design.weight)}
    marks = np.array([np.asarray(one.pred) for one in rows.predictions.values()])
    if form.is_right_or_wrong:
        right, own = (np.abs(np.asarray(part) - form.is_lower_better) for part in (marks, model.pred))
        fields["solved_by_none"] = count(np.flatnonzero((right == 0).all(axis=0)))
        fields["solved_by_all"] = count(np.flatnonzero((right == 1).all(axis=0)))
        fields["apart"] = [
            SolvedApart(
                against=name,
                only_reviewed=count(np.flatnonzero((own >= 0.5) & (its < 0.5))),
                only_other=count(np.flatnonzero((own < 0.5) & (its >= 0.5))),
            )
            for name, its in zip(names, right, strict=True)
            if rows.predictions[name] is not model
        ]
    if len(names) > 1:
        fields["teamwork"] = list(_teamwork(rows, marks, model, bootstrap))
    return Items(
        is_right_or_wrong=form.is_right_or_wrong, samples=(form.fewest_samples, form.most_samples), **fields
    )


def _sampling_share(model: Predictions, weight: Floats | None) -> float | None:
    """An item's mean varies by its own level, and by its samples' variance over their number."""
    samples, means = model.parts["samples"], np.asarray(model.pred)
    total, several = float(np.cov(means, aweights=weight)), samples > 1
    if not several.any() or total <= 0:
        return None
    within = (model.parts["squares"] - means**2)[several] * samples[several] / (samples[several] - 1)
    return min(max(float(within.mean() * np.average(1 / samples, weights=weight)) / total, 0), 1)


def _teamwork(rows: Rows, marks: Floats, like: Predictions, bootstrap: Bootstrap) -> Iterator[Teamwork]:
    """Systems are picked on one half of the items and scored on the other, both ways round."""
    metric, names = mean_score_of(like.form), list(rows.predictions)
    weight = np.ones(len(rows)) if bootstrap.design.weight is None else bootstrap.design.weight
    merit, half = metric.info.sign * marks * weight, random_halves(bootstrap)
    order = np.argsort(-merit.sum(axis=1), kind="stable")

    def draws_of(values: Floats) -> ScoredModel:
        return ScoredModel(replace(like, pred=values), bootstrap, [metric])

    leader = draws_of(marks[order[0]])

    def judged(values: Floats, **known: Any) -> Teamwork:
        card = draws_of(values)
        gain = interval_of(difference(card.draws[metric], leader.draws[metric]))
        return Teamwork(
            **dict(card.interval(metric)), gain=gain, outcome=outcome_of(gain, metric.better), **known
        )

    for column, slicing in rows.by.items():
        cell = 2 * slicing.codes + half
        by_cell = np.array([np.bincount(cell, own, 2 * len(slicing.labels)) for own in merit[order]])
        yield judged(
            marks[order[by_cell.argmax(axis=0)][cell ^ 1], np.arange(len(rows))], way="routing", column=column
        )
    if like.form.is_right_or_wrong and len(names) > 2:
        votes = []
        for side in (1, 0):
            a, b, c = marks[np.argsort(-merit[:, half == side].sum(axis=1), kind="stable")[:3]]
            votes.append(a * b + a * c + b * c - 2 * a * b * c)  # two or three are right, at one try each
        yield judged(
            np.where(half == 0, *votes).clip(0, 1), way="vote", members=[names[at] for at in order[:3]]
        )
    if like.form.most_samples == 1:  # the best of several noisy means would be flattered
        yield judged(marks.min(axis=0) if like.form.is_lower_better else marks.max(axis=0), way="hindsight")
