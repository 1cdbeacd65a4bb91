"""Shows predicted rates against what happened: in total, by tenth, on a Lorenz curve, and beside a rival."""

from collections.abc import Iterator, Sequence

from reportgen.metrics.rates import OE_OF_RATES, POISSON_DEVIANCE
from reportgen.render.charts.chart import Axis, Chart, Line, guide, line, plot
from reportgen.render.charts.palette import INK
from reportgen.render.display import Departure, Display, MainChart, PageOneOffer, Question, Reply, Section
from reportgen.render.shared import lookup
from reportgen.render.shared.bars import Scale, scale_for
from reportgen.render.shared.model_colours import colour_of
from reportgen.render.table import Row, columns_of, row_of, table
from reportgen.result.audit import Result
from reportgen.result.digits import two_figures, with_span
from reportgen.result.phrases import against_expected
from reportgen.result.rates import DoubleLift, Rates
from reportgen.result.residuals import SYSTEMATIC_ERROR
from reportgen.result.scores import Tallied
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, clip_middle, quoted, sentence, sentences

_NOTABLE_DISPERSION = 1.2
_LONGEST_NAME = 24


def conclusion(result: Result) -> str | None:
    """Returns the actual against the expected total, and how the deviance compares with a flat rate's."""
    if result.rates is None:
        return None
    return sentences(_in_total(result, result.rates), _against_a_flat_rate(result))


def _in_total(result: Result, rates: Rates) -> str:
    """Returns the sentence on the actual and the expected total."""
    return _(
        "Actual over expected (O/E) is {ratio}: {totals}.",
        totals=against_expected(rates.overall, result.data),
        ratio=with_span(rates.overall),
    )


def _against_a_flat_rate(result: Result) -> str | None:
    """Returns the difference in deviance, which unlike the deviance is the same for any size of row."""
    baseline = result.baseline(POISSON_DEVIANCE.name)
    if baseline is None or baseline.lead is None or baseline.lead.ends is None or result.judges_recipes:
        return None
    return _(
        "Its Poisson deviance less that of a flat rate is {difference}, and below zero is better.",
        difference=with_span(baseline.lead, signed=True),
    )


def note_on_spread(rates: Rates) -> str | None:
    """Returns how much more than Poisson counts the truth varies, if that is worth a sentence."""
    if rates.overall.events is None or rates.dispersion < _NOTABLE_DISPERSION:
        return None
    return _(
        "The counts have {times} times the variance of Poisson counts, and the intervals allow for that.",
        times=two_figures(rates.dispersion),
    )


def scale_of_tenths(rates: Rates) -> Scale:
    """Returns the scale of the bars in the table of tenths."""
    return scale_for([*rates.tenths, OE_OF_RATES.perfect])


def _proven_lean(result: Result) -> str | None:
    """Returns to which side the rates clearly lean."""
    total = result.rates.overall if result.rates else None
    if total is None or not total.clearly_differs_from(1) or not result.stands_for_its_rows:
        return None
    totals = against_expected(total, result.data)
    if total.predicted > total.observed:
        return _("On average the rates are clearly too high: {totals}.", totals=totals)
    return _("On average the rates are clearly too low: {totals}.", totals=totals)


def _on_page_one(result: Result, shown: Sequence[Finding]) -> Iterator[str | None]:
    """Yields page one's answer, unless a warning that is shown there gives it."""
    if result.rates is None or lookup.has_own_warning(result, shown):
        return
    lean, totals = _proven_lean(result), against_expected(result.rates.overall, result.data)
    if not shown and lookup.fired(result, SYSTEMATIC_ERROR):  # the page had no room for the finding
        yield lookup.own_message(result, SYSTEMATIC_ERROR)
    elif lean:
        yield sentences(lookup.of_one_fit(result, lean), lookup.whether_it_matters(result, SYSTEMATIC_ERROR))
    elif lookup.passed(result, SYSTEMATIC_ERROR):
        yield sentences(_("Yes. Any bias is too small to matter."), sentence(totals))
    elif lookup.undecided(result, SYSTEMATIC_ERROR):
        yield _("It is not settled whether the predictions are biased by enough to matter.")
        yield sentence(totals)


def charts(result: Result) -> Iterator[Chart | None]:
    """Yields the lift chart, the Lorenz curves, and a double lift chart for each of the first few rivals."""
    if result.rates is None:
        return
    yield _lift_chart(result)
    if result.rates.lorenz:
        yield _lorenz_chart(result, result.rates)
    for place, lift in enumerate(result.rates.double_lifts, start=1):
        yield _double_lift_chart(result, lift, "double_lift" if place == 1 else f"double_lift_{place}")


def _actual_rates(bands: Sequence[Tallied]) -> Line:
    """Returns each band's actual rate, with the interval that follows from that of its O/E."""
    ends = [
        [end * band.predicted for end in band.ends] if band.ends else [band.observed] * 2 for band in bands
    ]
    low, high = zip(*ends, strict=True)
    actual = tuple(band.observed for band in bands)
    return Line(_places(bands), actual, low, high, INK, "none", "dot", _("actual"), _("its interval"))


def _predicted_rates(result: Result, model: str, rates: Sequence[float]) -> Line:
    """Returns a model's mean rate in each band."""
    return Line(
        _places(rates),
        tuple(rates),
        colour=colour_of(result, model),
        dashes="solid" if model == result.reviewed else "dashed",
        label=clip_middle(model, _LONGEST_NAME),
    )


def _places(bands: Sequence[object]) -> tuple[int, ...]:
    return tuple(range(1, len(bands) + 1))


def _rate_axis(result: Result) -> Axis:
    words = {"truth": result.data.truth, "exposure": result.data.exposure or ""}
    return Axis(_("{truth} / {exposure}", **{key: clip_middle(name, 14) for key, name in words.items()}))


def _lift_chart(result: Result) -> Chart | None:
    """Returns the actual and the predicted rate in each tenth, or None if there is only one band."""
    if result.rates is None or len(tenths := result.rates.tenths) < 2:
        return None
    return Chart(
        "lift",
        _("Actual and predicted rates"),
        _(
            "The bands run from the lowest predicted rates to the highest. Where the rates are right, the "
            "line follows the dots."
        ),
        _("The actual rate with its interval, and the predicted rate, in each band of the predicted rate."),
        plot(
            Axis(_("Band of the predicted rate"), whole=True),
            _rate_axis(result),
            _actual_rates(tenths),
            _predicted_rates(result, result.reviewed, [band.predicted for band in tenths]),
        ),
    )


def _lorenz_chart(result: Result, rates: Rates) -> Chart:
    """Returns each model's Lorenz curve."""
    curves = (
        line(
            curve,
            colour_of(result, model),
            "solid" if model == result.reviewed else "dashed",
            label=clip_middle(model, _LONGEST_NAME),
        )
        for model, curve in rates.lorenz.items()
    )
    return Chart(
        "lorenz",
        _("Lorenz curve"),
        _("The Gini is twice the area between a curve and the diagonal. A lower curve is better."),
        _("The running share of the actual total against that of the exposure, from the lowest rates up."),
        plot(
            Axis(_("Exposure, lowest rates first"), (0, 1), in_percent=True),
            Axis(_("Share of the actual total"), (0, 1), in_percent=True),
            guide((0, 1), (0, 1), _("a flat rate")),
            *curves,
        ),
    )


def _double_lift_chart(result: Result, lift: DoubleLift, name: str) -> Chart:
    """Returns the chart that shows which of two models is right where they disagree."""
    rival = quoted(clip_middle(lift.rival, _LONGEST_NAME))
    return Chart(
        name,
        _("Double lift against {rival}", rival=rival),
        _("The two models disagree most at the ends. The one that follows the dots there is the better."),
        _("The actual rate and both models' rates, in bands of the ratio of their predictions."),
        plot(
            Axis(_("Band of the ratio of their rates"), whole=True),
            _rate_axis(result),
            _actual_rates(lift.bands),
            _predicted_rates(result, result.reviewed, [band.predicted for band in lift.bands]),
            _predicted_rates(result, lift.rival, lift.rival_rates),
        ),
    )


@table("rate_bands", band=int, **columns_of(Tallied))
def bands_table(result: Result) -> Iterator[Row]:
    """Yields actual over expected in each tenth of the exposure, from the lowest predicted rates up."""
    for place, band in enumerate(result.rates.tenths if result.rates else [], start=1):
        yield {"band": place, **row_of(band)}


@table("double_lift", against=str, band=int, rival_predicted=float, **columns_of(Tallied))
def double_lift_table(result: Result) -> Iterator[Row]:
    """Yields the figures of the double lift charts."""
    for lift in result.rates.double_lifts if result.rates else []:
        for place, (band, rate) in enumerate(zip(lift.bands, lift.rival_rates, strict=True), start=1):
            yield {"against": lift.rival, "band": place, "rival_predicted": rate, **row_of(band)}


DISPLAY = Display(
    body=Section("rates", N_("Rates"), conclusion),
    charts=charts,
    tables=[bands_table, double_lift_table],
    page_one=PageOneOffer(
        replies=[Reply(Question.CALIBRATION, _on_page_one)],
        main_chart=MainChart(_lift_chart, order=30),
        departure=Departure(SYSTEMATIC_ERROR, _proven_lean),
    ),
)
