"""The rule on predicted numbers that run too high or too low."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule, Undecided
from reportgen.findings.common.settling import (
    to_settle,
)
from reportgen.findings.common.tallies import (
    FIRM,
    MEAN_ERROR_THAT_MATTERS,
    could_be_off,
    doubt_about,
    how_far_off,
    if_rates,
    is_clearly_off,
    size_of_miss,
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
            message=_(
                "The predictions run {how_far}: {means}.",
                how_far=how_far_off(overall, result),
                means=against_expected(overall, result.data),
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
        raise Undecided(
            sentences(
                _("The mean error is {estimate}.", estimate=with_span(overall, signed=True)),
                _("That interval may be too narrow.")
                if overall.unreliable
                else _("The far end of that would matter."),
            ),
            to_settle([doubt_about(overall, result)], result),
        )


def _rates_that_are_off(result: Result, rates: Rates) -> Iterator[Concern]:
    """Yields a warning if the rates are off in total, or in a third or a tenth of the exposure."""

    def is_off(tally: Tallied, least: float) -> bool:
        return is_clearly_off(tally, result, FIRM) and size_of_miss(tally, tally.value, result) >= least

    overall = rates.overall
    evidence = _("O/E is {estimate}.", estimate=with_span(overall))
    thirds, tenths = (
        [band for band in bands if is_off(band, IN_A_BAND)] for bands in (rates.bands, rates.tenths)
    )
    if is_off(overall, 1):
        words = {"how_far": how_far_off(overall, result), "means": against_expected(overall, result.data)}
        message = _("The predictions run {how_far}: {means}.", **words)
        advice = _("Check that the rates are for one unit of this exposure. If so, correct their level.")
        if rates.fits_as_counts:
            message = _(
                "The predictions fit as expected counts. As rates they run {how_far}: {means}.", **words
            )
            advice = _("If they are expected counts, divide them by the exposure and audit them again.")
    elif thirds or tenths:
        band = max(thirds or tenths, key=lambda band: size_of_miss(band, band.value, result))
        message = _(
            "Where it predicts a rate of about {rate}, the predictions run {how_far}: {means}.",
            rate=two_figures(band.predicted),
            how_far=how_far_off(band, result),
            means=against_expected(band, result.data),
        )
        advice = _(
            "Some risks are rated too high and others too low. Recalibrate the rates on separate data."
        )
        evidence = _("O/E there is {estimate}.", estimate=with_span(band))
    elif could_be_off(overall, result):
        why = (
            _("That interval may be too narrow.")
            if overall.unreliable
            else _("The far end of that would matter.")
        )
        raise Undecided(sentences(evidence, why), to_settle([doubt_about(overall, result)], result))
    else:
        return
    yield Concern(
        severity="warning", model=result.reviewed, message=message, advice=advice, evidence=evidence
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=SYSTEMATIC_ERROR,
        question=N_("Are the predictions right on average?"),
        fires_when=(
            f"The mean error differs from zero at {FIRM:.1%}, and is at least {MEAN_ERROR_THAT_MATTERS}. A "
            f"note when only a part of the predictions, about a third by size, is off, by {IN_A_BAND:g} "
            "times as much. For rates that is a warning, and a tenth counts too."
        ),
        check=_systematic_error,
        applies=lambda result: bool(result.rates or (result.residuals and result.residuals.overall)),
        labels="all",
        undecided_when="An end of the mean error's interval is of that size.",
        priority=Priority.BIAS,
    ),
)
