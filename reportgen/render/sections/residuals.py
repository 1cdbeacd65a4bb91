"""Shows how large the errors of predicted numbers are, and whether they lean to one side."""

from collections.abc import Iterator, Sequence

from reportgen.metrics.errors import MEAN_ERROR
from reportgen.render.charts.chart import Axis, Chart, Rule, columns, extent, guide, line, plot
from reportgen.render.charts.palette import MUTED
from reportgen.render.display import Departure, Display, MainChart, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.chart_wording import histogram_axis, in_units, open_ends
from reportgen.result.audit import Result
from reportgen.result.digits import number, with_span
from reportgen.result.residuals import SYSTEMATIC_ERROR, Residuals
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, sentences


def conclusion(result: Result) -> str | None:
    """Returns how close most predictions come, and whether they are too high or too low on average."""
    if result.residuals is None:
        return None
    return sentences(_usual_error(result.residuals), _mean_error(result))


def _usual_error(residuals: Residuals) -> str:
    """Returns the sentence on the 90th percentile of the absolute error."""
    return _(
        "Nine predictions in ten are within {within_90} of the truth.", within_90=number(residuals.within_90)
    )


def _mean_error(result: Result) -> str | None:
    """Returns on which side of zero the mean error lies, or None if it has no interval."""
    mean = result.fit_estimate(MEAN_ERROR.name)
    if mean is None or mean.ends is None:
        return None
    (low, high), error = mean.ends, with_span(mean, signed=True)
    if low > 0:
        return _("On average they are too high: the mean error is {error}.", error=error)
    if high < 0:
        return _("On average they are too low: the mean error is {error}.", error=error)
    return _("On average they are not clearly high or low: the mean error is {error}.", error=error)


def _proven_lean(result: Result) -> str | None:
    """Returns to which side predicted numbers clearly lean."""
    mean = result.residuals.overall if result.residuals else None
    if mean is None or not mean.clearly_differs_from(0) or not result.stands_for_its_rows:
        return None
    error = with_span(mean, signed=True)
    if mean.predicted > mean.observed:
        return _("On average the predictions are clearly too high: the mean error is {error}.", error=error)
    return _("On average the predictions are clearly too low: the mean error is {error}.", error=error)


def _on_page_one(result: Result, shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields page one's answer, unless ranges, probabilities or a warning that is shown there give it."""
    if (
        result.residuals is None
        or result.ranges
        or result.calibration
        or lookup.has_own_warning(result, shown)
    ):
        return
    lean = _proven_lean(result)
    if not shown and lookup.fired(result, SYSTEMATIC_ERROR):  # the page had no room for the finding
        yield lookup.own_message(result, SYSTEMATIC_ERROR)
    elif lean:
        yield sentences(lookup.of_one_fit(result, lean), lookup.whether_it_matters(result, SYSTEMATIC_ERROR))
    elif lookup.passed(result, SYSTEMATIC_ERROR):
        yield _("Yes. Any bias is too small to matter.")
    elif lookup.undecided(result, SYSTEMATIC_ERROR):
        yield _("It is not settled whether the predictions are biased by enough to matter.")
    yield _usual_error(result.residuals)


def charts(result: Result) -> list[Chart]:
    """Returns the histogram of the errors and their chart by the prediction, if numbers were predicted."""
    if result.residuals is None:
        return []
    return [_histogram_chart(result, result.residuals), _by_prediction_chart(result, result.residuals)]


def _main_chart(result: Result) -> Chart | None:
    """Returns the errors by the prediction, unless page one asks about ranges and not about the mean."""
    if result.residuals is None or result.ranges:
        return None
    return _by_prediction_chart(result, result.residuals)


def _histogram_chart(result: Result, residuals: Residuals) -> Chart:
    """Returns the histogram of the prediction minus the truth."""
    return Chart(
        "residuals",
        _("Errors"),
        sentences(
            _("Right of the vertical line, the prediction was too high."), open_ends(residuals.histogram)
        ),
        _(
            "Histogram of prediction minus truth. Nine in ten are within {within_90} of zero.",
            within_90=number(residuals.within_90),
        ),
        plot(
            histogram_axis(in_units(_("Prediction minus truth"), result), residuals.histogram),
            Axis(_("Rows"), whole=True),
            columns(residuals.histogram),
            Rule(0, _("no error")),
        ),
    )


def _by_prediction_chart(result: Result, residuals: Residuals) -> Chart:
    """Returns the chart of the mean error, and of the spread of the errors, by the predicted value."""
    spread, mean = residuals.spread_by_prediction, residuals.mean_by_prediction
    return Chart(
        "residuals_by_prediction",
        _("Errors by prediction"),
        _("Where the interval of the mean leaves zero, the model errs one way."),
        _("Mean and median error by predicted value, with the range that holds nine errors in ten."),
        plot(
            Axis(_("Prediction")),
            Axis(in_units(_("Prediction minus truth"), result)),
            line(spread, MUTED, "dashed", label=_("median"), band_label=_("nine errors in ten")),
            guide(extent(spread.x), (0, 0)),
            line(mean, marker="dot", label=_("mean"), band_label=_("interval of the mean")),
        ),
    )


DISPLAY = Display(
    body=Section("residuals", N_("Residuals"), conclusion),
    charts=charts,
    page_one=PageOneOffer(
        replies=[Reply(Question.CALIBRATION, _on_page_one)],
        findings_under={SYSTEMATIC_ERROR: Question.CALIBRATION},
        main_chart=MainChart(_main_chart, order=30),
        departure=Departure(SYSTEMATIC_ERROR, _proven_lean),
    ),
)
