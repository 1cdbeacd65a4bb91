"""The rule on probabilities that do not match how often things happen."""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule, Undecided
from reportgen.findings.common.sizes import firmly_excludes, is_scored
from reportgen.findings.common.tallies import RATIO_THAT_MATTERS, is_clearly_off, risk_ratio
from reportgen.findings.slices.miscalibrated import slices_that_are_off
from reportgen.result.audit import Result
from reportgen.result.base import Code, Interval
from reportgen.result.calibration import (
    MISCALIBRATED,
    Calibration,
)
from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.result.digits import number, percent, two_figures, with_span
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE, SUSPICIOUSLY_PERFECT
from reportgen.result.phrases import against_expected
from reportgen.result.scores import Tallied
from reportgen.result.slices import SLICE_MISCALIBRATED
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import N_, _, rows, sentences

FIRM = 0.997
GAP_THAT_MATTERS = 0.03
GAP_FOR_RARE_OUTCOMES = 1 - 1 / RATIO_THAT_MATTERS
"""Of the rarer outcome's share."""
RATIO_IN_A_BAND, FEWEST_EVENTS_OFF = 1.5, 10
OPEN_RATIO, OPEN_SHARE = 2.0, 0.05
"""A band that could be off by this factor, and by this share of all the events, leaves the check open."""
FAR_BEYOND = 3
"""Times the gap that matters. So loose a fit can allow gaps that the rows rule out, so none is quoted."""


def _miscalibrated(result: Result) -> Iterator[Concern]:
    calibration = result.calibration
    if calibration is None:
        raise CannotCheck(_("The model gives labels or a ranking, not probabilities."))
    slope, intercept = calibration.slope, calibration.intercept
    sampling = result.data.sampling
    if sampling and sampling.units < FEWEST_UNITS:
        raise CannotCheck(_("It needs at least {units}.", units=units_in_words(FEWEST_UNITS, sampling.unit)))

    def departs(interval: Interval, ideal: float) -> bool:
        return interval.unreliable is None and firmly_excludes(interval, ideal, result, FIRM)

    tilted, shifted = departs(slope, 1), departs(intercept, 0)
    uneven = calibration.ece_p_value <= 1 - FIRM
    gap = max(
        calibration.ece - calibration.ece_floor, (tilted or shifted) * (calibration.recalibration_gap or 0)
    )
    observed, expected = calibration.observed_share or 0, calibration.mean_probability or 0
    # With several classes the "outcome" is a wrong answer, and being seldom wrong must not tighten the test.
    rarer = (
        max(min(share, 1 - share) for share in (observed, expected))
        if task_of(result).has_positive_class
        else 1
    )
    matters = min(GAP_THAT_MATTERS, GAP_FOR_RARE_OUTCOMES * rarer)
    is_off = (tilted or shifted or uneven) and gap >= matters
    band = _worst_band(calibration, result)
    one = calibration.worst_class
    if one and not (is_clearly_off(one, result, FIRM) and _is_large(one, RATIO_THAT_MATTERS)):
        one = None
    if not (is_off or band or one):
        if slices_that_are_off(result):
            yield Concern(
                severity="warning",
                model=result.reviewed,
                message="",
                advice="",
                evidence="",
                explained_by=(SLICE_MISCALIBRATED,),
            )
            return
        if intercept.unreliable or calibration.largest_gap is None:
            raise Undecided(
                _(
                    "The probabilities cannot be tested reliably: {unreliable}.",
                    unreliable=intercept.unreliable or intercept.reason,
                )
            )
        if calibration.largest_gap >= FAR_BEYOND * matters:
            raise Undecided(
                _(
                    "An average error of {matters} percentage points would matter, and is not ruled out.",
                    matters=two_figures(100 * matters),
                )
            )
        if calibration.largest_gap >= matters:
            raise Undecided(
                _(
                    "The probabilities could be off by {largest_gap} percentage points on average, and "
                    "{matters} would matter.",
                    largest_gap=two_figures(100 * calibration.largest_gap),
                    matters=two_figures(100 * matters),
                )
            )
        _rule_out_bands(calibration)
        return
    yield Concern(
        severity="warning",
        model=result.reviewed,
        message=sentences(
            is_off and _how_it_errs(calibration, result, gap, tilted=tilted, shifted=shifted),
            band and _in_a_band(band, result),
            one and _("One class's probabilities are off: {figures}.", figures=against_expected(one, result)),
        ),
        advice=_(
            "Do not read its outputs as chances until it has been recalibrated on separate data. How it "
            "ranks the cases is not affected."
        ),
        evidence=sentences(
            _("No calibration slope: {reason}.", reason=slope.reason)
            if slope.value is None
            else _("The calibration slope is {estimate}, ideally 1.", estimate=with_span(slope)),
            _("No calibration intercept: {reason}.", reason=intercept.reason)
            if intercept.value is None
            else _("The calibration intercept is {estimate}, ideally 0.", estimate=with_span(intercept)),
            _(
                "ECE is {ece}, where a calibrated model would show about {ece_floor}.",
                ece=number(calibration.ece),
                ece_floor=number(calibration.ece_floor),
            ),
        ),
        explained_by=_deeper_causes(slope),
    )


def _events_off(band: Tallied, ratio: float) -> float:
    return abs(ratio - 1) * (band.expected_events or 0)


def _is_large(tally: Tallied, ratio: float) -> bool:
    apart = abs((tally.events or 0) - (tally.expected_events or 0))
    return (tally.value is None or risk_ratio(tally, tally.value) >= ratio) and apart >= FEWEST_EVENTS_OFF


def _worst_band(calibration: Calibration, result: Result) -> Tallied | None:
    """An average hides the low risks, where a small gap is a large factor."""
    off = [
        band
        for band in calibration.bands
        if is_clearly_off(band, result, FIRM) and _is_large(band, RATIO_IN_A_BAND)
    ]
    return max(
        off, key=lambda band: min(risk_ratio(band, end) for end in band.adjusted or (0,)), default=None
    )


def _in_a_band(band: Tallied, result: Result) -> str:
    return _(
        "In {rows} that it gives a chance of about {risk}, {figures}.",
        rows=rows(band.n),
        risk=percent(band.predicted),
        figures=against_expected(band, result),
    )


def _rule_out_bands(calibration: Calibration) -> None:
    events = calibration.overall and min(
        calibration.overall.events or 0, calibration.overall.n - (calibration.overall.events or 0)
    )
    for band in calibration.bands:
        for end in band.ends or ():
            if risk_ratio(band, end) >= OPEN_RATIO and _events_off(band, end) >= OPEN_SHARE * (events or 0):
                raise Undecided(
                    _(
                        "Where it gives a chance of about {risk}, the true one could be {true}.",
                        risk=percent(band.predicted),
                        true=percent(min(end * band.predicted, 1)),
                    )
                )


def _deeper_causes(slope: Interval) -> tuple[Code, ...]:
    """Recalibrating is no cure for probabilities that say nothing, or that give the outcome away."""
    says_nothing = slope.ends is not None and slope.ends[0] <= 0
    return (SUSPICIOUSLY_PERFECT, *([NO_BETTER_THAN_BASELINE] if says_nothing else []))


def _how_it_errs(calibration: Calibration, result: Result, gap: float, *, tilted: bool, shifted: bool) -> str:
    said, seen = calibration.mean_probability or 0, calibration.observed_share or 0
    if shifted and abs(said - seen) >= gap / 2 and isinstance(task := task_of(result), ClassTask):
        return task.off_on_average(said, seen, result.data.positive)
    points = number(100 * gap, 0 if gap >= 0.02 else 1)
    if not tilted:
        return _(
            "What the model expects does not match what happens: beyond what chance explains, its "
            "probabilities are off by about {points} percentage points.",
            points=points,
        )
    if (calibration.slope.value or 0) < 1:
        return _(
            "The model is more sure than it should be: beyond what chance explains, its probabilities are "
            "off by about {points} percentage points.",
            points=points,
        )
    return _(
        "The model is less sure than it should be: beyond what chance explains, its probabilities are off by "
        "about {points} percentage points.",
        points=points,
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=MISCALIBRATED,
        question=N_("Do the probabilities match how often things happen?"),
        fires_when=(
            "The calibration slope differs from 1, the intercept from 0, or ECE from its noise floor, at "
            f"{FIRM:.1%}; and the average probability is off by {GAP_THAT_MATTERS} or more, or by "
            f"{GAP_FOR_RARE_OUTCOMES:.0%} of the rarer outcome's share in a binary task, if that is less. "
            f"Or, in one of ten bands of risk, either outcome is clearly {RATIO_IN_A_BAND} times as common "
            f"or as rare as expected, by {FEWEST_EVENTS_OFF} rows or more. So too for one of several "
            f"classes, at {RATIO_THAT_MATTERS} times. It never passes beside slice-miscalibrated."
        ),
        check=_miscalibrated,
        applies=lambda result: is_scored(result) and task_of(result).has_classes,
        explained_by=(INVERTED_SCORE,),
        labels="all",
        undecided_when=(
            "At an end of the slope's or the intercept's interval, or by the upper limit of ECE, the "
            f"average probability is off by that much; or a band could be off {OPEN_RATIO:g} times, by "
            f"{OPEN_SHARE:.0%} of all the events."
        ),
        priority=Priority.CALIBRATION,
    ),
)
