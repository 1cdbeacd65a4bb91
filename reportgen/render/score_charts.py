"""Charts of the data, and of how the model under review predicts them."""

from collections.abc import Iterator

from reportgen.metrics.ranking import AVERAGE_PRECISION, ROC_AUC
from reportgen.render.chart_wording import between, in_units, interval_label, model_label, open_ends
from reportgen.render.charts.chart import (
    Axis,
    Chart,
    Line,
    Rule,
    columns,
    extent,
    guide,
    line,
    named_ticks,
    plot,
)
from reportgen.render.charts.palette import MUTED
from reportgen.render.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.base import Curve, Interval
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.performance import Classification
from reportgen.result.residuals import Residuals
from reportgen.result.timeline import Timeline
from reportgen.tasks import task_of
from reportgen.wording import _, clip_middle, n_, sentences

_UNIT = (0.0, 1.0)


def data_charts(result: Result) -> Iterator[Chart]:
    """Yield the charts of how the true values and the model's outputs are spread."""
    if histogram := result.data.truth_histogram:
        yield Chart(
            "true_values",
            _("True values"),
            sentences(_("How the values to be predicted are spread."), open_ends(histogram)),
            _("Histogram of the true values, from {range}.", range=between(extent(histogram.edges))),
            plot(
                Axis(clip_middle(result.data.truth, 40)),
                Axis(_("Rows"), whole=True),
                columns(histogram, MUTED),
            ),
        )
    if len(quantiles := result.data.prediction_quantiles) > 1:
        what, title = (_(text) for text in task_of(result).output)
        shares = tuple(place / (len(quantiles) - 1) for place in range(len(quantiles)))
        median = number(quantiles[len(quantiles) // 2])
        yield Chart(
            "predictions",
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
            plot(
                Axis(in_units(what, result)),
                Axis(_("Share of {cases} at or below"), _UNIT),
                Line(tuple(quantiles), shares),
            ),
        )


def ranking_charts(result: Result) -> Iterator[Chart]:
    """Yield the ROC curves of the model and its rivals, and the model's precision against its recall."""
    if (record := result.classification) and record.roc:
        yield _roc_chart(result, record, record.roc)
    if record and record.precision_recall:
        yield _precision_recall_chart(result, record.precision_recall)


def _area(estimate: Interval | None) -> str:
    return _("The area under it is {estimate}.", estimate=with_span(estimate)) if estimate else ""


def _roc_chart(result: Result, record: Classification, roc: Curve) -> Chart:
    own_area = result.estimate(ROC_AUC.name) or record.auc

    def label(model: str, area: Interval | None) -> str:
        if area is None or area.value is None:
            return model_label(result, model)
        value = number(area.value, decimals_for(own_area or area))
        return _("{model}, AUC {value}", model=model_label(result, model), value=value)

    rivals = [
        line(curve, colour_of(result, name), "dashed", label=label(name, result.estimate(ROC_AUC.name, name)))
        for name, curve in record.rival_rocs.items()
    ]
    return Chart(
        "roc",
        _("ROC curve"),
        sentences(
            _("Top left is best."),
            _("The solid line is the model under review.") if rivals else "",
            _area(own_area),
            _("The band is pointwise."),
        ),
        _("{Events} found against other cases flagged, as the threshold falls, beside guessing."),
        plot(
            Axis(_("Share of other cases flagged"), _UNIT),
            Axis(_("Share of {events} found"), _UNIT),
            line(roc, label=label(result.reviewed, own_area), band_label=interval_label(result)),
            *rivals,
            guide(_UNIT, _UNIT, _("guessing")),
        ),
    )


def _precision_recall_chart(result: Result, curve: Curve) -> Chart:
    chance = result.data.prevalence.value if result.data.prevalence else None
    area = _area(result.estimate(AVERAGE_PRECISION.name))
    return Chart(
        "precision_recall",
        _("Precision and recall"),
        sentences(_("Top right is best."), area, _("The band is pointwise.")),
        _("Share of alarms that are true against share of {events} found, as the threshold falls."),
        plot(
            Axis(_("Share of {events} found (recall)"), _UNIT),
            Axis(_("Share of alarms that are true (precision)"), _UNIT),
            line(curve, label=model_label(result, result.reviewed), band_label=interval_label(result)),
            *([] if chance is None else [guide(_UNIT, (chance, chance), _("guessing"))]),
        ),
    )


def residual_charts(residuals: Residuals, result: Result | None = None) -> Iterator[Chart]:
    """Yield the histogram of the errors, and their chart by the prediction. `result` gives the units."""
    error = in_units(_("Prediction minus truth"), result)
    yield Chart(
        "residuals",
        _("Errors"),
        sentences(
            _("Right of the upright line, the prediction was too high."), open_ends(residuals.histogram)
        ),
        _(
            "Histogram of prediction minus truth. Nine in ten are within {within_90} of zero.",
            within_90=number(residuals.within_90),
        ),
        plot(
            Axis(error),
            Axis(_("Rows"), whole=True),
            columns(residuals.histogram),
            Rule(0, _("no error")),
        ),
    )
    spread, mean = residuals.spread_by_prediction, residuals.mean_by_prediction
    yield Chart(
        "residuals_by_prediction",
        _("Errors by prediction"),
        _("Where the interval of the mean leaves zero, the model errs one way."),
        _("Mean and median error by predicted value, with the range that holds nine errors in ten."),
        plot(
            Axis(_("Prediction")),
            Axis(error),
            line(spread, MUTED, "dashed", label=_("median"), band_label=_("nine errors in ten")),
            guide(extent(spread.x), (0, 0)),
            line(mean, marker="dot", label=_("mean"), band_label=_("interval of the mean")),
        ),
    )


def interval_line(
    points: list[tuple[float, Interval]], *, dots: bool = True, label: str = "", band_label: str = ""
) -> Line:
    """Return the estimates that are defined, joined by a line, with their intervals as its band."""
    rows = [(x, i.value, *(i.ends or (i.value, i.value))) for x, i in points if i.value is not None]
    x, y, low, high = zip(*rows, strict=True) if rows else ((), (), (), ())
    return Line(x, y, low, high, marker="dot" if dots else "none", label=label, band_label=band_label)


def timeline_chart(result: Result, timeline: Timeline) -> Chart:
    """Return the chart of the score in each period, against the score on all rows."""
    label = result.metric(timeline.metric).label
    scores = interval_line(
        list(enumerate(timeline.periods)), label=_("each period"), band_label=interval_label(result)
    )
    estimate = result.estimate(timeline.metric)
    overall = estimate.value if estimate else None
    whole = (0, len(timeline.periods) - 1)
    starts = [clip_middle(period.label, 16) for period in timeline.periods]
    return Chart(
        "timeline",
        _("{label} by period", label=label),
        _("The band is each period's own interval, so one period in many will stray by chance."),
        _(
            "{label} in {periods}, ranging from {range}.",
            label=label,
            periods=n_("{n} period", "{n} periods", len(timeline.periods)),
            range=between(extent(scores.y)),
        ),
        plot(
            Axis(_("Start of period"), whole, named_ticks(starts, 38)),
            Axis(label),
            scores,
            *([] if overall is None else [guide(whole, (overall, overall), _("all {cases}"))]),
        ),
    )
