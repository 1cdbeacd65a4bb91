"""Item scores: where their noise comes from, which items set systems apart, and what teamwork would buy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.scoring import ScoredModel, random_halves
from reportgen.inputs.dataset import Slicing
from reportgen.metrics.marks import mean_score_of
from reportgen.metrics.predictions import Predictions
from reportgen.result.items import Items, ItemsPart, SolvedApart, Teamwork
from reportgen.stats.arrays import Bools, Floats, Ints
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.resampling.bootstrap import difference


def applies(context: Context) -> bool:
    """Returns whether the rows are marks of items, which have no truth beside them."""
    return context.is_scored and not context.task.has_truth


def measure(context: Context) -> ItemsPart:
    """Returns how the systems' marks spread over the items."""
    model, design = context.predictions, context.bootstrap.design
    form = model.form
    known = Items(
        is_right_or_wrong=form.is_right_or_wrong,
        is_contest=form.is_contest,
        samples=(form.fewest_samples, form.most_samples),
    )
    if form.is_checked:  # the rest would be the judge's opinion, uncorrected
        return ItemsPart(items=known)
    marks = np.array([np.asarray(system.pred) for system in context.rows.predictions.values()])
    solved_by_none = solved_by_all = None
    if form.is_right_or_wrong:
        # Where lower is better, a mark of 0 is the success, so the marks are flipped.
        solved = np.abs(marks - form.is_lower_better)
        solved_by_none = design.count(np.flatnonzero((solved == 0).all(axis=0)))
        solved_by_all = design.count(np.flatnonzero((solved == 1).all(axis=0)))
    items = Items(
        **known.model_dump(exclude_unset=True),
        sampling_share=_sampling_share(model, design.weight),
        solved_by_none=solved_by_none,
        solved_by_all=solved_by_all,
        apart=_solved_apart(context) if form.is_right_or_wrong else [],
        teamwork=_teamwork(context, marks) if context.rivals else [],
    )
    return ItemsPart(items=items)


def _solved_apart(context: Context) -> list[SolvedApart]:
    """Returns, for each rival, how many items only it solves, and how many only the reviewed system does."""
    count, is_lower_better = context.bootstrap.design.count, context.predictions.form.is_lower_better

    def solves(system: Predictions) -> Bools:
        return np.asarray(np.abs(np.asarray(system.pred) - is_lower_better) >= 0.5)

    ours = solves(context.predictions)
    return [
        SolvedApart(
            against=name,
            only_reviewed=count(np.flatnonzero(ours & ~solves(rival))),
            only_other=count(np.flatnonzero(~ours & solves(rival))),
        )
        for name, rival in context.rivals.items()
    ]


def _sampling_share(model: Predictions, weight: Floats | None) -> float | None:
    """Returns the share of the score's variance that more samples of the same items would remove.

    An item's mean mark varies by its own level, and by its samples' variance over their number.
    """
    samples, means = model.parts["samples"], np.asarray(model.pred)
    total, several = float(np.cov(means, aweights=weight)), samples > 1
    if not several.any() or total <= 0:
        return None
    biased_variance = (model.parts["squares"] - means**2)[several]
    within = biased_variance * samples[several] / (samples[several] - 1)
    share = float(within.mean() * np.average(1 / samples, weights=weight)) / total
    return min(max(share, 0), 1)


def _teamwork(context: Context, marks: Floats) -> list[Teamwork]:
    """Returns the score of each way of using the systems together. `marks` is (systems, items).

    Systems are picked on one half of the items and scored on the other, both ways round.
    """
    rows, bootstrap, model = context.rows, context.bootstrap, context.predictions
    metric, names = mean_score_of(model.form), list(rows.predictions)
    weight = np.ones(len(rows)) if bootstrap.design.weight is None else bootstrap.design.weight
    merit, half = metric.info.sign * marks * weight, random_halves(bootstrap)
    best_first = np.argsort(-merit.sum(axis=1), kind="stable")
    leader = ScoredModel(replace(model, pred=marks[best_first[0]]), bootstrap, [metric])

    def against_leader(
        team_marks: Floats,
        way: Literal["vote", "routing", "hindsight"],
        column: str | None = None,
        members: Sequence[str] = (),
    ) -> Teamwork:
        """Returns the score of the marks that systems get together, and its gain over the leader's."""
        team = ScoredModel(replace(model, pred=team_marks), bootstrap, [metric])
        gain = interval_of(difference(team.draws[metric], leader.draws[metric]))
        outcome = outcome_of(gain, metric.better)
        return Teamwork(
            **dict(team.interval(metric)),
            way=way,
            column=column,
            members=list(members),
            gain=gain,
            outcome=outcome,
        )

    teams = [
        against_leader(_routed(marks[best_first], merit[best_first], slicing, half), "routing", column)
        for column, slicing in rows.by.items()
    ]
    if model.form.is_right_or_wrong and len(names) > 2:
        voters = [names[place] for place in best_first[:3]]
        teams.append(against_leader(_voted(marks, merit, half), "vote", members=voters))
    if model.form.most_samples == 1:  # the best of several noisy means would be flattered
        best_marks = marks.min(axis=0) if model.form.is_lower_better else marks.max(axis=0)
        teams.append(against_leader(best_marks, "hindsight"))
    return teams


def _routed(marks: Floats, merit: Floats, slicing: Slicing, half: Ints) -> Floats:
    """Returns each item's mark from the system that does best on the other half of the item's slice."""
    cell = 2 * slicing.codes + half
    merit_by_cell = np.array([np.bincount(cell, system, 2 * len(slicing.labels)) for system in merit])
    other_half = cell ^ 1
    return np.asarray(marks[merit_by_cell.argmax(axis=0)[other_half], np.arange(len(cell))])


def _voted(marks: Floats, merit: Floats, half: Ints) -> Floats:
    """Returns each item's chance that most of the three systems that lead on the other half are right."""

    def chosen_on(side: int) -> Floats:
        a, b, c = marks[np.argsort(-merit[:, half == side].sum(axis=1), kind="stable")[:3]]
        return np.asarray(a * b + a * c + b * c - 2 * a * b * c)  # two or three are right, at one try each

    return np.where(half == 0, chosen_on(1), chosen_on(0)).clip(0, 1)
