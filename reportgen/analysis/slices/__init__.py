"""Does the model do worse for some group of rows that the user named with --by?"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.analysis.shared.bands import are_bands
from reportgen.analysis.shared.context import Context
from reportgen.analysis.shared.new_groups import LEFT_WITHIN_GRADES
from reportgen.analysis.shared.observed import tallied, worst_class
from reportgen.analysis.shared.pooling import Pooling
from reportgen.analysis.shared.scoring import MainMetric, bootstrap_within, estimates_of
from reportgen.analysis.slices.centres import spread_of
from reportgen.analysis.slices.difficulty import Difficulty
from reportgen.analysis.slices.gaps import Gaps, SliceScore, has_a_rest
from reportgen.metrics.calibration import OE_RATIO
from reportgen.metrics.confusion import RECALL
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.scores import Estimate, Slice
from reportgen.result.slices import SliceCalibration, SliceColumn, SlicesPart, Spread
from reportgen.stats.arrays import Ints
from reportgen.stats.resampling.bootstrap import Bootstrap
from reportgen.stats.resampling.design import coarse_ranks
from reportgen.tasks import task_of

# Beyond either limit, only the reviewed model is sliced.
_MOST_MODEL_SLICES = 100
_MOST_ROWS_SCORED = 3_000_000

_MANY_NAMES = 10
"""From this many, names are taken for a sample of places."""


@dataclass(frozen=True, eq=False)
class _Column:
    """A --by column with the slices that are shown: each one's label and rows, in reading order."""

    pooling: Pooling
    slices: list[tuple[str, Ints]]
    are_grades: bool
    """The slices follow the model's own output so closely that it gives them an order."""

    @property
    def are_centres(self) -> bool:
        """Whether the slices are a sample of places, such as hospitals, so that a new one may come."""
        has_order = self.are_grades or self.pooling.slicing.is_ordered
        return self.pooling.are_clusters or (not has_order and len(self.slices) >= _MANY_NAMES)


@dataclass(frozen=True, eq=False)
class _Figures:
    """What is kept of one slice once its draws have been dropped."""

    label: str
    estimates: list[Estimate]
    for_gaps: dict[Definition, SliceScore]
    """The slice's score in each metric in which it is set against the other rows."""
    calibration: SliceCalibration | None
    for_spread: dict[Definition, Interval]
    """Its score in each metric whose spread between centres is estimated."""


def applies(context: Context) -> bool:
    """Returns whether a scored model has columns to be sliced by."""
    return context.is_scored and bool(context.rows.by)


def measure(context: Context) -> SlicesPart:
    """Returns every metric on every slice that is shown, and each slice's gap from the other rows."""
    columns = [_in_reading_order(pooling, context.predictions) for pooling in context.poolings]
    scorer = _SliceScorer(context, columns)
    estimates, gaps, calibration, spreads = [], [], [], []
    for column in columns:
        bands = _bands_of_the_score(context, column)
        slices = [
            scorer.figures(column.pooling, label, members, is_band=label in bands)
            for label, members in column.slices
        ]
        estimates += [estimate for figures in slices for estimate in figures.estimates]
        calibration += [figures.calibration for figures in slices if figures.calibration]
        for metric, against_rest in scorer.gaps.items():
            gaps += against_rest.of_column([figures.for_gaps[metric] for figures in slices])
        if column.are_centres:
            spreads += _spreads(column.pooling, slices, context.plan.confidence)
    return SlicesPart(
        estimates=estimates,
        slice_columns=[_values_not_shown(context, pooling) for pooling in context.poolings],
        slice_gaps=gaps,
        slice_calibration=calibration,
        spreads=spreads,
    )


class _SliceScorer:
    """Scores one slice at a time, with intervals that allow for the number of slices in all the columns."""

    def __init__(self, context: Context, columns: Sequence[_Column]) -> None:
        self.context, rows = context, context.rows
        every_slice = [members for column in columns for _label, members in column.slices]
        self.slices = len(every_slice)
        self.family = sum(has_a_rest(members, context.bootstrap.design) for members in every_slice)
        models = len(rows.predictions)
        is_too_much = (
            models * self.slices > _MOST_MODEL_SLICES or models * len(columns) * len(rows) > _MOST_ROWS_SCORED
        )
        self.rivals = {} if is_too_much else context.rivals
        self.judged = _judged_metrics(context) if every_slice else []
        difficulty = Difficulty(
            context.predictions, context.bootstrap.design.weight, list(context.rivals.values()), rows.times
        )
        self.gaps = {
            metric: Gaps(rows, MainMetric(context.scored.on(metric), metric), difficulty, self.family)
            for metric in self.judged
        }

    def figures(self, pooling: Pooling, label: str, members: Ints, *, is_band: bool) -> _Figures:
        """Returns the figures of the slice with these rows."""
        context, whole = self.context, self.context.scored
        within = Slice(column=pooling.column, value=label)
        bootstrap = _bootstrap_of_slice(context, pooling, members)
        metrics = list(dict.fromkeys([*whole.metrics, *self.judged]))
        scored = whole.part(members, bootstrap, metrics)
        estimates = estimates_of(context.reviewed, scored, whole.metrics, within=within)
        for name in self.rivals:
            theirs = context.score_part(name, members, bootstrap, context.metrics)
            estimates += estimates_of(name, theirs, theirs.metrics, within=within)
        for_gaps = {
            metric: SliceScore(within, members, scored.interval(metric, self.family or 1), is_band)
            for metric in self.judged
        }

        for_spread = {metric: scored.interval(metric) for metric in self.judged[:1]}
        bias_metric, calibration = context.task.bias_metric, None
        tally = tallied(scored.predictions, bootstrap, self.slices)
        if tally is None:
            tally = worst_class(scored.predictions, bootstrap, context.target.classes, self.slices)
        if tally:
            calibration = SliceCalibration(**dict(tally), metric=(bias_metric or OE_RATIO).name, slice=within)
        if tally and bias_metric:
            for_spread[bias_metric] = tally
        return _Figures(label, estimates, for_gaps, calibration, for_spread)


def _bands_of_the_score(context: Context, column: _Column) -> set[str]:
    """Returns the labels of the slices that are bands of the score, which blank and pooled rows are not."""
    slicing = column.pooling.slicing
    if not are_bands(slicing, context.predictions, context.rows.times):
        return set()
    return set(slicing.labels[: len(slicing.labels) - slicing.has_gaps])


def _judged_metrics(context: Context) -> list[Definition]:
    """Returns the main metric; and recall, if the decisions do not come from a default threshold."""
    if context.main_metric is None:
        return []
    model, metric = context.predictions, context.main_metric.metric
    # The C-index moves with the censoring, and a loss of rates with the exposures. Slices differ in both.
    is_unfair_to_slices = metric.needs_follow_up or context.task.has_exposure
    if is_unfair_to_slices or (not metric.better and not metric.is_users):
        metric = context.task.headline(has_scores=model.score is not None)
    if metric != RECALL and not RECALL.lack(model) and _are_decisions_chosen(context):
        return [metric, RECALL]
    return [metric]


def _are_decisions_chosen(context: Context) -> bool:
    """Returns whether somebody chose which rows are flagged, by a threshold or by giving labels.

    Every classifier has a `predict`, so its labels show a choice only if they depart from the default cut.
    """
    model = context.predictions
    if context.target.threshold is not None:
        return True
    if model.threshold is not None:
        return False
    if model.score is None or context.reviewed not in context.split.fitted:
        return True
    default = 0.5 if model.is_probability else 0.0
    departs = model.pred != (model.score > default)
    return bool((departs & (model.score != default)).any())  # libraries differ on a tie


def _bootstrap_of_slice(context: Context, pooling: Pooling, members: Ints) -> Bootstrap:
    """Returns the resamples of one slice's rows."""
    return bootstrap_within(
        context.rows, members, context.predictions, context.bootstrap, is_a_cluster=pooling.are_clusters
    )


def _spreads(pooling: Pooling, slices: Sequence[_Figures], confidence: float) -> list[Spread]:
    """Returns how far each metric varies between the centres. The pooled rare values are no centre."""
    by_metric: dict[Definition, list[Interval]] = defaultdict(list)
    for figures in slices:
        if figures.label != pooling.pooled:
            for metric, interval in figures.for_spread.items():
                by_metric[metric].append(interval)
    spreads = [
        spread_of(pooling.column, metric.info, centres, confidence) for metric, centres in by_metric.items()
    ]
    return [spread for spread in spreads if spread]


def _values_not_shown(context: Context, pooling: Pooling) -> SliceColumn:
    """Returns the column's summary, with the required metrics on each value that has no slice of its own."""
    required = context.required_by_column[pooling.column]
    if not required:
        return pooling.summary()
    estimates = []
    for label, members in pooling.not_shown():
        bootstrap = _bootstrap_of_slice(context, pooling, members)
        scored = context.scored.part(members, bootstrap, required)
        within = Slice(column=pooling.column, value=label)
        estimates += estimates_of(context.reviewed, scored, scored.metrics, within=within)
    return pooling.summary().model_copy(update={"estimates": estimates})


def _in_reading_order(pooling: Pooling, model: Predictions) -> _Column:
    """Returns the column's slices in their own order, or by their mean prediction if they are grades."""
    slices, stated = pooling.shown(), task_of(model).stated(model)
    if stated is None or pooling.slicing.is_ordered or len(slices) < 3:
        return _Column(pooling, slices, are_grades=False)
    ranks = coarse_ranks(stated)
    variance_within = sum(len(members) * ranks[members].var() for _label, members in slices)
    if variance_within >= LEFT_WITHIN_GRADES * len(ranks) * ranks.var():
        return _Column(pooling, slices, are_grades=False)

    rows_of = dict(slices)
    blank = pooling.slicing.labels[-1] if pooling.slicing.has_gaps else None
    last = [label for label in rows_of if label in (pooling.pooled, blank)]
    grades = [label for label in rows_of if label not in last]
    rising = sorted(grades, key=lambda label: stated[rows_of[label]].mean())
    if rising and grades.index(rising[0]) > grades.index(rising[-1]):
        rising.reverse()  # a score of repaying falls from grade A to G
    return _Column(pooling, [(label, rows_of[label]) for label in rising + last], are_grades=True)
