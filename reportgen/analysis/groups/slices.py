"""Does the model do worse for some group of rows?"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from reportgen.analysis.groups.centres import spread_of
from reportgen.analysis.groups.difficulty import Difficulty
from reportgen.analysis.groups.gaps import Gaps, Scored, has_a_rest
from reportgen.analysis.groups.new_groups import LEFT_WITHIN_GRADES
from reportgen.analysis.groups.pooling import Pooling
from reportgen.analysis.predictions.observed import tallied, worst_class
from reportgen.analysis.predictions.performance import estimates_of
from reportgen.analysis.scoring import MainMetric, ScoredModel, bootstrap_within
from reportgen.inputs.dataset import Rows
from reportgen.metrics.calibration import OE_RATIO
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.scores import Slice
from reportgen.result.slices import SliceCalibration, SliceColumn
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.design import coarse_ranks
from reportgen.tasks import task_of

# Beyond either limit, only the reviewed model is sliced.
_MOST_MODEL_SLICES = 100
_MOST_ROWS_SCORED = 3_000_000

_MANY_NAMES = 10
"""From this many, names are taken for a sample of places."""


def slices_of(
    rows: Rows,
    poolings: Sequence[Pooling],
    reviewed: str,
    ours: ScoredModel,
    classes: Sequence[str],
    judged: Sequence[Definition],
) -> dict[str, list[Any]]:
    """Fields of the Result: every metric on every slice that is shown, and its gaps in the `judged` ones."""
    model, whole = ours.predictions, ours.bootstrap
    columns = {pooling: _in_reading_order(pooling, model) for pooling in poolings}
    every = [members for slices, _are_grades in columns.values() for _label, members in slices]
    others = {name: rival for name, rival in rows.predictions.items() if name != reviewed}
    difficulty = Difficulty(model, whole.design.weight, list(others.values()))
    models = 1 + len(others)
    if models * len(every) > _MOST_MODEL_SLICES or models * len(rows.by) * len(rows) > _MOST_ROWS_SCORED:
        others = {}
    family = sum(has_a_rest(members, len(rows)) for members in every)
    bias = task_of(model).bias_metric
    metrics = list(dict.fromkeys([*ours.metrics, *judged]))
    gaps = {m: Gaps(rows, MainMetric(ours.on(m), m), difficulty, family) for m in judged if every}
    fields: dict[str, list[Any]] = {"estimates": [], "slice_gaps": [], "slice_calibration": [], "spreads": []}
    for pooling, (slices, are_grades) in columns.items():
        scored: dict[Definition, list[Scored]] = {metric: [] for metric in gaps}
        centres: dict[Definition, list[Interval]] = defaultdict(list)
        for label, members in slices:
            within = Slice(column=pooling.column, value=label)
            resamples = bootstrap_within(rows, members, model, whole, is_a_cluster=pooling.are_clusters)
            card = ScoredModel(model.take(members), resamples, metrics, is_part=True)
            fields["estimates"] += estimates_of(reviewed, card, ours.metrics, within=within)
            for name, rival in others.items():
                theirs = ScoredModel(rival.take(members), resamples, ours.asked, is_part=True)
                fields["estimates"] += estimates_of(name, theirs, theirs.metrics, within=within)
            for metric, found in scored.items():
                found.append(Scored(within, members, card.interval(metric, family or 1)))
            own = {metric: card.interval(metric) for metric in judged[:1]}
            if tally := tallied(card.predictions, resamples, len(every)) or worst_class(
                card.predictions, resamples, classes, len(every)
            ):
                fields["slice_calibration"].append(
                    SliceCalibration(**dict(tally), metric=(bias or OE_RATIO).name, slice=within)
                )
                own |= {bias: tally} if bias else {}
            for metric, interval in own.items() if label != pooling.pooled else ():
                centres[metric].append(interval)
        fields["slice_gaps"] += [
            gap for metric, found in scored.items() for gap in gaps[metric].of_column(found)
        ]
        is_sample = not (are_grades or pooling.slicing.is_ordered) and len(slices) >= _MANY_NAMES
        if is_sample or pooling.are_clusters:
            spreads = (
                spread_of(pooling.column, m.info, found, whole.plan.confidence)
                for m, found in centres.items()
            )
            fields["spreads"] += filter(None, spreads)
    return fields


def slice_column(
    pooling: Pooling, rows: Rows, model: str, card: ScoredModel, required: Sequence[Definition]
) -> SliceColumn:
    """With the `required` metrics on each value that has no slice of its own."""
    estimates = []
    for label, members in pooling.not_shown() if required else ():
        resamples = bootstrap_within(
            rows, members, card.predictions, card.bootstrap, is_a_cluster=pooling.are_clusters
        )
        own = ScoredModel(card.predictions.take(members), resamples, required, is_part=True)
        estimates += estimates_of(model, own, own.metrics, within=Slice(column=pooling.column, value=label))
    return pooling.summary().model_copy(update={"estimates": estimates})


def _in_reading_order(pooling: Pooling, model: Predictions) -> tuple[list[tuple[str, Ints]], bool]:
    """Grades go by their risk. Also whether they are such."""
    slices, stated = pooling.shown(), task_of(model).stated(model)
    if stated is None or pooling.slicing.is_ordered or len(slices) < 3:
        return slices, False
    ranks = coarse_ranks(stated)
    within = sum(len(members) * ranks[members].var() for _label, members in slices)
    if within >= LEFT_WITHIN_GRADES * len(ranks) * ranks.var():
        return slices, False
    last = {pooling.pooled, pooling.slicing.labels[-1] if pooling.slicing.has_gaps else None}
    rising = sorted((one for one in slices if one[0] not in last), key=lambda one: stated[one[1]].mean())
    places = [label for label, _members in slices]
    if rising and places.index(rising[0][0]) > places.index(rising[-1][0]):
        rising.reverse()  # a score of repaying falls from grade A to G
    return rising + [one for one in slices if one[0] in last], True
