"""Charts of the data, and of how the model under review predicts them."""

from collections.abc import Iterator

from reportgen.metrics.ranking import AVERAGE_PRECISION, ROC_AUC
from reportgen.render.chart import (
    Axis,
    Bracket,
    Chart,
    Line,
    Mark,
    Note,
    Rule,
    columns,
    extent,
    guide,
    line,
    named_ticks,
)
from reportgen.render.palette import MUTED
from reportgen.result.audit import Result
from reportgen.result.base import Histogram, Interval
from reportgen.result.digits import from_to, number, three_figures, with_span
from reportgen.result.groups import Timeline
from reportgen.result.performance import Residuals
from reportgen.tasks import task_of
from reportgen.wording import _, clip_middle, lower_first, n_, sentences

_UNIT = (0.0, 1.0)


def between(ends: tuple[float, float]) -> str:
    """A range that is not an interval, so its ends are exact: two figures of its width."""
    places = three_figures(ends[1] - ends[0]) - 1 if ends[1] > ends[0] else None
    return from_to(ends, places)


def open_ends(histogram: Histogram) -> str:
    return " " + _("The outer bars also hold all that lies beyond.") if histogram.is_open else ""


def data_charts(result: Result) -> Iterator[Chart]:
    if histogram := result.data.truth_histogram:
        yield Chart(
            _("True values"),
            _("How the values to be predicted are spread.") + open_ends(histogram),
            _("Histogram of the true values, from {range}.", range=between(extent(histogram.edges))),
            Axis(clip_middle(result.data.truth, 28)),
            Axis(_("Rows"), whole=True),
            (columns(histogram, MUTED),),
        )
    if len(quantiles := result.data.prediction_quantiles) > 1:
        what, title = (_(text) for text in task_of(result).output)
        shares = tuple(place / (len(quantiles) - 1) for place in range(len(quantiles)))
        median = number(quantiles[len(quantiles) // 2])
        yield Chart(
            title,
            _(
                "The line is steep where many {cases} lie. Half of them are at or below {median}.",
                median=median,
            ),
            _(
                "Cumulative share of {cases} by {what}, from {range}.",
                what=what.lower(),
                range=between(extent(quantiles)),
            ),
            Axis(what),
            Axis(_("Share of {cases} at or below"), _UNIT),
            (Line(tuple(quantiles), shares),),
        )


def ranking_charts(result: Result) -> Iterator[Chart]:
    def area(metric: str) -> str:
        estimate: Interval | None = result.estimate(metric)
        if metric == ROC_AUC.name and result.classification:
            estimate = estimate or result.classification.auc
        return _("The area under it is {estimate}.", estimate=with_span(estimate)) if estimate else ""

    if result.classification and (roc := result.classification.roc):
        yield Chart(
            _("ROC curve"),
            sentences(_("Top left is best."), area(ROC_AUC.name), _("The band is pointwise.")),
            _("{Events} found against other cases flagged, as the threshold falls, beside guessing."),
            Axis(_("Share of other cases flagged"), _UNIT),
            Axis(_("Share of {events} found"), _UNIT),
            (guide(_UNIT, _UNIT), line(roc), Note(0.5, 0.5, _("guessing"))),
        )
    if result.classification and (curve := result.classification.precision_recall):
        chance = result.data.prevalence.value if result.data.prevalence else None
        floor: tuple[Mark, ...] = ()
        if chance is not None:
            floor = (guide(_UNIT, (chance, chance)), Note(0, chance + 0.11 * (chance < 0.1), _("guessing")))
        yield Chart(
            _("Precision and recall"),
            sentences(_("Top right is best."), area(AVERAGE_PRECISION.name), _("The band is pointwise.")),
            _("Share of alarms that are true against share of {events} found, as the threshold falls."),
            Axis(_("Share of {events} found (recall)"), _UNIT),
            Axis(_("Share of alarms that are true (precision)"), _UNIT),
            (*floor, line(curve)),
        )


def residual_charts(residuals: Residuals) -> Iterator[Chart]:
    yield Chart(
        _("Errors"),
        _("Right of the upright line, the prediction was too high.") + open_ends(residuals.histogram),
        _(
            "Histogram of prediction minus truth. Nine in ten are within {within_90} of zero.",
            within_90=number(residuals.within_90),
        ),
        Axis(_("Prediction minus truth")),
        Axis(_("Rows"), whole=True),
        (columns(residuals.histogram), Rule(0)),
    )
    spread, mean = residuals.spread_by_prediction, residuals.mean_by_prediction
    yield Chart(
        _("Errors by prediction"),
        _(
            "The grey band holds nine errors in ten. The blue band is the interval of the mean: where it "
            "leaves zero, the model errs one way."
        ),
        _("Mean and median error by predicted value, with the range that holds nine errors in ten."),
        Axis(_("Prediction")),
        Axis(_("Prediction minus truth")),
        (
            line(spread, MUTED, "dashed", _("median")),
            guide(extent(spread.x), (0, 0)),
            line(mean, label=_("mean"), dots=True),
        ),
    )


def interval_line(points: list[tuple[float, Interval]], dots: bool = True) -> Line:
    """Estimates joined by a line, their intervals as its band. Undefined ones are left out."""
    rows = [(x, i.value, *(i.ends or (i.value, i.value))) for x, i in points if i.value is not None]
    x, y, low, high = zip(*rows, strict=True) if rows else ((), (), (), ())
    return Line(x, y, low, high, dots=dots)


def timeline_chart(result: Result, timeline: Timeline) -> Chart:
    label = result.metric(timeline.metric).label
    scores = interval_line(list(enumerate(timeline.periods)))
    overall = result.estimate(timeline.metric)
    whole = (0, len(timeline.periods) - 1)
    mean = (
        (guide(whole, (overall.value,) * 2, _("all {cases}")),)
        if overall and overall.value is not None
        else ()
    )
    starts = [clip_middle(period.label, 16) for period in timeline.periods]
    return Chart(
        _("{label} by period", label=label),
        _("The band is each period's own interval, so one period in many will stray by chance."),
        _(
            "{label} in {periods}, ranging from {range}.",
            label=label,
            periods=n_("{n} period", "{n} periods", len(timeline.periods)),
            range=between(extent(scores.y)),
        ),
        Axis(_("Start of period"), whole, named_ticks(starts, 40)),
        Axis(label),
        (*mean, scores),
    )


def bootstrap_charts(result: Result) -> Iterator[Chart]:
    """For the first two metrics; the table beside them has a small one for each."""
    estimates = [e for info in result.metrics if (e := result.estimate(info.name)) and e.histogram]
    for estimate in estimates[:2]:
        if estimate.histogram is None or estimate.value is None:
            continue
        label = result.metric(estimate.metric).label
        ranges = {_("reported"): estimate.ends, "BCa": estimate.bca, _("percentile"): estimate.percentile}
        yield Chart(
            _("Resamples of {label}", label=lower_first(label)),
            _("The upright line is the estimate; the brackets are its intervals."),
            _("Histogram of {label} across resamples.", label=lower_first(label))
            + " "
            + " ".join(f"{name}: {between(ends)}." for name, ends in ranges.items() if ends),
            Axis(clip_middle(label, 36)),
            Axis(_("Resamples"), whole=True),
            (
                columns(estimate.histogram),
                Rule(estimate.value),
                *(Bracket(ends, name) for name, ends in ranges.items() if ends),
            ),
        )
