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
from reportgen.render.palette import INK, MUTED
from reportgen.render.text import lower_first
from reportgen.result.audit import Result
from reportgen.result.base import Curve, Histogram, Interval
from reportgen.result.digits import from_to, number, three_figures, with_span
from reportgen.result.performance import Calibration, Residuals, Thresholds, Timeline
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import _, clip_middle, n_, sentences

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
            _("The line is steep where many rows lie. Half of them are at or below {median}.", median=median),
            _(
                "Cumulative share of rows by {what}, from {range}.",
                what=what.lower(),
                range=between(extent(quantiles)),
            ),
            Axis(what),
            Axis(_("Share of rows at or below"), _UNIT),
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
            _("True cases found against other cases flagged, as the threshold falls, beside guessing."),
            Axis(_("Share of other cases flagged"), _UNIT),
            Axis(_("Share of true cases found"), _UNIT),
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
            _("Share of alarms that are true against share of true cases found, as the threshold falls."),
            Axis(_("Share of true cases found (recall)"), _UNIT),
            Axis(_("Share of alarms that are true (precision)"), _UNIT),
            (*floor, line(curve)),
        )


def reliability_chart(result: Result, calibration: Calibration) -> Chart:
    curve = calibration.reliability
    top = min(1.0, 1.1 * max([*curve.x, *curve.y, *(curve.high or ()), 0.01]))
    task = task_of(result)
    assert isinstance(task, ClassTask)
    return Chart(
        _("Reliability"),
        _(
            "Each dot is a group of rows; below the dotted line, the probabilities are too high. The band is "
            "pointwise."
        ),
        _(
            "Observed against stated probability in {groups}. The calibration slope is {estimate}.",
            groups=n_("{n} group", "{n} groups", len(curve.x)),
            estimate=with_span(calibration.slope),
        ),
        Axis(_(task.reliability_axes[0]), (0, top)),
        Axis(_(task.reliability_axes[1]), (0, top)),
        (guide((0, top), (0, top), _("perfect")), line(curve, dots=True)),
    )


def threshold_charts(result: Result, thresholds: Thresholds) -> Iterator[Chart]:
    in_use = result.threshold
    specificity = thresholds.specificity
    rule = () if in_use is None else (Rule(in_use),)
    told = (
        ""
        if in_use is None
        else " " + _("The upright line is the threshold in use, {in_use:g}.", in_use=in_use)
    )
    yield Chart(
        _("The trade-off"),
        _("A higher threshold raises fewer alarms and finds fewer cases.") + told,
        _("Precision, recall and specificity at each threshold."),
        Axis(_("Threshold")),
        Axis(_("Share"), _UNIT),
        (
            Line(
                tuple(specificity.x),
                tuple(specificity.y),
                colour=MUTED,
                dashes="dotted",
                label=_("specificity"),
            ),
            line(thresholds.precision, INK, "dashed", _("precision")),
            line(thresholds.recall, label=_("recall")),
            *rule,
        ),
    )
    if (benefit := thresholds.net_benefit) and benefit.x:
        everyone = thresholds.treat_all
        top = max([*benefit.y, *(benefit.high or ()), *(everyone.y if everyone else ()), 0.01])
        useful = thresholds.useful_range
        yield Chart(
            _("Net benefit"),
            _(
                "True cases found per row, less false alarms weighed by the odds of the threshold. The model "
                "earns its place where it is above both other lines."
            ),
            _("Net benefit of the model, of acting on all rows and of acting on none.")
            + " "
            + (
                _("The model is clearly best from {range}.", range=between(useful))
                if useful
                else _("It is nowhere clearly best.")
            ),
            Axis(_("Threshold")),
            Axis(_("Net benefit"), (-0.2 * top, 1.05 * top)),
            (
                guide(extent(benefit.x), (0, 0), _("act on none")),
                *(_acting_on_all(everyone, top) if everyone else ()),
                line(benefit, label=_("model")),
                *([Bracket(useful, _("clearly best"))] if useful else []),
            ),
        )


def _acting_on_all(curve: Curve, top: float) -> tuple[Mark, ...]:
    """Its line soon plunges out of the plot, so it is labelled where it crosses zero."""
    crossing = next((x for x, y in zip(curve.x, curve.y, strict=True) if y < -0.1 * top), None)
    if crossing is None:
        return (line(curve, INK, "dashed", _("act on all")),)
    return line(curve, INK, "dashed"), Note(crossing, -0.04 * top, _("act on all"))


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
        (guide(whole, (overall.value,) * 2, _("all rows")),) if overall and overall.value is not None else ()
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
