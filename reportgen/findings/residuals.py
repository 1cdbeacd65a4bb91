"""The rule on predicted numbers that run too high or too low."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule, Undecided
from reportgen.findings.common.settling import (
    to_settle,
)
from reportgen.findings.common.sizes import firmly_excludes
from reportgen.findings.common.tallies import (
    FIRM,
    MEAN_ERROR_THAT_MATTERS,
    could_be_off,
    doubt_about,
    how_far_off,
    if_rates,
    is_clearly_off,
    size_of_miss,
    unless_rates,
)
from reportgen.result.audit import Result
from reportgen.result.digits import percent, two_figures, with_span
from reportgen.result.phrases import against_expected
from reportgen.result.rates import Rates
from reportgen.result.residuals import SYSTEMATIC_ERROR
from reportgen.result.scores import Tallied
from reportgen.wording import N_, _, sentences

IN_A_BAND = 2.0
"""A third of the predictions must be off by this many times what matters for all of them."""
TILT_THAT_MATTERS = 0.15
"""With this tilt, the lowest and the highest third of the rates are each off by about a sixth."""
EVENTS_FOR_A_TILT = 30
"""Fewer independent events cannot show how far their own rates scatter."""
_RECALIBRATE = N_("Recalibrate the rates on separate data.")


def _systematic_error(result: Result) -> Iterator[Concern]:
    """Yields a warning if the predictions are off on average, or a note if only a third of them is."""
    if result.rates:
        yield from _rates_that_are_off(result, result.rates)
        return
    assert result.residuals and result.residuals.overall
    overall = result.residuals.overall
    bands = [
        (place, band)
        for place, band in enumerate(result.residuals.bands)
        if is_clearly_off(band, result, FIRM) and size_of_miss(band, band.value, result) >= IN_A_BAND
    ]
    advice = _(
        "Find the cause, such as a changed level or a transformed target, or correct it on separate data."
    )
    if is_clearly_off(overall, result, FIRM) and size_of_miss(overall, overall.value, result) >= 1:
        yield Concern(
            severity="warning",
            model=result.reviewed,
            message=sentences(
                _(
                    "The predictions run {how_far}: {means}.",
                    how_far=how_far_off(overall, result),
                    means=against_expected(overall, result.data),
                ),
                unless_rates(result),
            ),
            advice=sentences(if_rates(result), advice, _("Totals made from them will be off too.")),
            evidence=_("The mean error is {estimate}.", estimate=with_span(overall, signed=True)),
        )
    elif bands:
        place, band = max(bands, key=lambda pair: size_of_miss(pair[1], pair[1].value, result))
        message = (
            N_("The lowest {share} of the predictions run {how_far}: {means}."),
            N_("The middle {share} of the predictions run {how_far}: {means}."),
            N_("The highest {share} of the predictions run {how_far}: {means}."),
        )[place]
        yield Concern(
            severity="note",
            model=result.reviewed,
            message=_(
                message,
                share=percent(band.n / result.rows),
                how_far=how_far_off(band, result),
                means=against_expected(band, result.data),
            ),
            advice=advice,
            evidence=_("The mean error there is {estimate}.", estimate=with_span(band, signed=True)),
        )
    elif could_be_off(overall, result):
        raise _unsettled(
            _("The mean error is {estimate}.", estimate=with_span(overall, signed=True)), overall, result
        )


def _unsettled(figure: str, overall: Tallied, result: Result) -> Undecided:
    """Returns why the `overall` tally, which `figure` states, leaves the check undecided."""
    why = (
        _("That interval may be too narrow.")
        if overall.unreliable
        else _("The far end of that would matter.")
    )
    return Undecided(sentences(figure, why), to_settle([doubt_about(overall, result)], result))


def _rates_that_are_off(result: Result, rates: Rates) -> Iterator[Concern]:
    """Yields a warning if the rates are off in total, in their spread, or in a tenth of the exposure."""
    overall = rates.overall
    concern = _wrong_level(result, rates) or _wrong_spread(result, rates) or _wrong_tenth(result, rates)
    if concern:
        yield concern
    elif could_be_off(overall, result):
        raise _unsettled(_("O/E is {estimate}.", estimate=with_span(overall)), overall, result)


def _wrong_level(result: Result, rates: Rates) -> Concern | None:
    """Returns a warning if the total is off."""
    overall = rates.overall
    if not is_clearly_off(overall, result, FIRM) or size_of_miss(overall, overall.value, result) < 1:
        return None
    words = {"how_far": how_far_off(overall, result), "means": against_expected(overall, result.data)}
    message = _("The predictions run {how_far}: {means}.", **words)
    advice = _("Check that the rates are for one unit of this exposure. If so, correct their level.")
    if rates.fits_as_counts:
        message = _("The predictions fit as expected counts. As rates they run {how_far}: {means}.", **words)
        advice = _(
            "If they are expected counts, divide them by the exposure, or train the model with it. If they "
            "are rates, check that they are for one unit of this exposure."
        )
    evidence = _("O/E is {estimate}.", estimate=with_span(overall))
    return Concern(
        severity="warning", model=result.reviewed, message=message, advice=advice, evidence=evidence
    )


def _wrong_spread(result: Result, rates: Rates) -> Concern | None:
    """Returns a warning if O/E rises or falls with the predicted rate."""
    tilt = rates.tilt
    if tilt is None or tilt.value is None or tilt.unreliable or rates.independent_events < EVENTS_FOR_A_TILT:
        return None
    if abs(tilt.value) < TILT_THAT_MATTERS or not firmly_excludes(tilt, 0, result, FIRM):
        return None
    return Concern(
        severity="warning",
        model=result.reviewed,
        message=_("Its rates are too far apart: the high ones are too high, and the low ones too low.")
        if tilt.value < 0
        else _("Its rates are too close together: the high ones are too low, and the low ones too high."),
        advice=_(_RECALIBRATE),
        evidence=_(
            "O/E is {lowest} in the lowest band, and {highest} in the highest.",
            lowest=with_span(rates.tenths[0]),
            highest=with_span(rates.tenths[-1]),
        ),
    )


def _wrong_tenth(result: Result, rates: Rates) -> Concern | None:
    """Returns a warning on the tenth of the exposure that is furthest off, if any is."""

    def miss(band: Tallied) -> float:
        return size_of_miss(band, band.value, result) if is_clearly_off(band, result, FIRM) else 0

    band = max(rates.tenths, key=miss)
    if miss(band) < IN_A_BAND:
        return None
    return Concern(
        severity="warning",
        model=result.reviewed,
        message=_(
            "Where it predicts a rate of about {rate}, the predictions run {how_far}: {means}.",
            rate=two_figures(band.predicted),
            how_far=how_far_off(band, result),
            means=against_expected(band, result.data),
        ),
        advice=_(_RECALIBRATE),
        evidence=_("O/E there is {estimate}.", estimate=with_span(band)),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=SYSTEMATIC_ERROR,
        question=N_("Are the predictions right on average?"),
        fires_when=(
            f"The mean error differs from zero at {FIRM:.1%}, and is at least {MEAN_ERROR_THAT_MATTERS}. A "
            f"note when only a part of the predictions, about a third by size, is off, by {IN_A_BAND:g} "
            "times as much. For rates, a tenth that is so far off is a warning, and so is an O/E that "
            f"changes by {TILT_THAT_MATTERS:.0%} for each standard deviation of the log rate."
        ),
        check=_systematic_error,
        applies=lambda result: bool(result.rates or (result.residuals and result.residuals.overall)),
        labels="all",
        undecided_when="An end of the mean error's interval is of that size.",
        priority=Priority.BIAS,
    ),
)
