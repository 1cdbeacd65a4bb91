"""The rule on probabilities that do not match how often things happen."""

import math
from collections.abc import Iterator
from functools import partial

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import reliable_interval, times_the_rows, to_settle
from reportgen.findings.common.sizes import firmly_excludes, is_scored
from reportgen.findings.common.tallies import RATIO_THAT_MATTERS, is_clearly_off, risk_ratio
from reportgen.findings.slices.miscalibrated import slices_that_are_off
from reportgen.result.audit import Result
from reportgen.result.base import Code, Interval
from reportgen.result.calibration import MISCALIBRATED, Calibration
from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.result.digits import number, percent, two_figures, with_span
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE, SUSPICIOUSLY_PERFECT
from reportgen.result.phrases import against_expected
from reportgen.result.scores import Tallied
from reportgen.result.slices import SLICE_MISCALIBRATED
from reportgen.stats.intervals.power import Doubt
from reportgen.stats.intervals.quantiles import critical
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import N_, _, rows, sentences

FIRM = 0.997
"""The confidence that a warning needs, whatever the audit's own is."""
GAP_THAT_MATTERS = 0.03
"""An average error in the probabilities matters from this size."""
GAP_FOR_RARE_OUTCOMES = 1 - 1 / RATIO_THAT_MATTERS
"""It also matters from this share of the rarer outcome's rate, if that is less."""
RATIO_IN_A_BAND, FEWEST_EVENTS_OFF = 1.5, 10
"""A band of risk must be off by this factor, and by this many events."""
OPEN_RATIO, OPEN_SHARE = 2.0, 0.05
"""A band that could be off by this factor, and by this share of all the events, leaves the check open."""
FAR_BEYOND = 3
"""A fit that allows this many times the gap that matters is so loose that the rows rule such gaps out. No gap
is then quoted."""
_ERRORS_IN_THE_LARGEST_GAP = 5
"""In four simulated audits of five, a calibrated model's `largest_gap` is under ECE's noise floor and this
many of its standard deviations, added in squares."""


def _miscalibrated(result: Result) -> Iterator[Concern]:
    """Yields a warning if the probabilities are clearly off: on average, in a band of risk or for a class."""
    calibration = result.calibration
    if calibration is None:
        raise CannotCheck(_("The model gives labels or a ranking, not probabilities."))
    sampling = result.data.sampling
    if sampling and sampling.units < FEWEST_UNITS:
        raise CannotCheck(_("It needs at least {units}.", units=units_in_words(FEWEST_UNITS, sampling.unit)))

    matters = _gap_that_matters(calibration, result)
    band = _worst_band(calibration, result)
    message = sentences(
        _off_on_average(calibration, result, matters),
        band and _in_a_band(band, result),
        _off_for_a_class(calibration, result),
    )
    if message:
        yield Concern(
            severity="warning",
            model=result.reviewed,
            message=message,
            advice=_(
                "Do not read its outputs as probabilities until it has been recalibrated on separate data. "
                "How it ranks the cases is not affected."
            ),
            evidence=_evidence(calibration),
            explained_by=_deeper_causes(calibration.slope),
        )
    elif slices_that_are_off(result):
        # The check must not pass while a slice is off. That slice's finding always stands in for this
        # concern, which therefore needs no words.
        yield Concern("warning", result.reviewed, "", "", "", explained_by=(SLICE_MISCALIBRATED,))
    else:
        _rule_out_average_gap(calibration, result, matters)
        _rule_out_bands(calibration, result)


def _gap_that_matters(calibration: Calibration, result: Result) -> float:
    """Returns the average error in the probabilities that matters, which is smaller for a rare outcome."""
    if not task_of(result).has_positive_class:
        # The "outcome" is then a wrong answer, and being seldom wrong must not tighten the test.
        return GAP_THAT_MATTERS
    observed, expected = calibration.observed_share or 0, calibration.mean_probability or 0
    rarer_share = max(min(share, 1 - share) for share in (observed, expected))
    return min(GAP_THAT_MATTERS, GAP_FOR_RARE_OUTCOMES * rarer_share)


def _off_on_average(calibration: Calibration, result: Result, matters: float) -> str | None:
    """Returns a sentence if the probabilities are clearly off, by `matters` or more on average."""

    def departs(interval: Interval, ideal: float) -> bool:
        return interval.unreliable is None and firmly_excludes(interval, ideal, result, FIRM)

    tilted, shifted = departs(calibration.slope, 1), departs(calibration.intercept, 0)
    uneven = calibration.ece_p_value <= 1 - FIRM
    gap_by_fit = (calibration.recalibration_gap or 0) if tilted or shifted else 0
    gap = max(calibration.ece - calibration.ece_floor, gap_by_fit)
    if (tilted or shifted or uneven) and gap >= matters:
        return _how_it_errs(calibration, result, gap, tilted=tilted, shifted=shifted)
    return None


def _off_for_a_class(calibration: Calibration, result: Result) -> str | None:
    """Returns a sentence if one of several classes is clearly more or less common than expected."""
    worst = calibration.worst_class
    if worst and is_clearly_off(worst, result, FIRM) and _is_large(worst, RATIO_THAT_MATTERS):
        return _(
            "One class's probabilities are off: {figures}.", figures=against_expected(worst, result.data)
        )
    return None


def _evidence(calibration: Calibration) -> str:
    """Returns the slope, the intercept and ECE, each beside its ideal."""
    slope, intercept = calibration.slope, calibration.intercept
    return sentences(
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
    )


def _rule_out_average_gap(calibration: Calibration, result: Result, matters: float) -> None:
    """Raises Undecided if the probabilities could still be off by `matters` on average."""
    intercept = calibration.intercept
    if intercept.unreliable or calibration.largest_gap is None:
        raise Undecided(
            _(
                "The probabilities cannot be tested reliably: {unreliable}.",
                unreliable=intercept.unreliable or intercept.reason,
            ),
            reliable_interval(result),
        )
    if calibration.largest_gap >= FAR_BEYOND * matters:
        raise Undecided(
            _(
                "An average error of {matters} percentage points would matter, and is not ruled out.",
                matters=two_figures(100 * matters),
            ),
            _needs(calibration, result),
        )
    if calibration.largest_gap >= matters:
        raise Undecided(
            _(
                "The probabilities could be off by {largest_gap} percentage points on average, and "
                "{matters} would matter.",
                largest_gap=two_figures(100 * calibration.largest_gap),
                matters=two_figures(100 * matters),
            ),
            _needs(calibration, result),
        )


def _events_off(band: Tallied, ratio: float) -> float:
    """Returns by how many events the band would be off if its O/E were `ratio`."""
    return abs(ratio - 1) * (band.expected_events or 0)


def _is_large(tally: Tallied, ratio: float) -> bool:
    """Returns whether the tally is off by the factor `ratio`, and by enough events to matter."""
    apart = abs((tally.events or 0) - (tally.expected_events or 0))
    return (tally.value is None or risk_ratio(tally, tally.value) >= ratio) and apart >= FEWEST_EVENTS_OFF


def _worst_band(calibration: Calibration, result: Result) -> Tallied | None:
    """Returns the band of risk that is most clearly off, or None.

    An average hides the low risks, where a small gap is a large factor.
    """
    off = [
        band
        for band in calibration.bands
        if is_clearly_off(band, result, FIRM) and _is_large(band, RATIO_IN_A_BAND)
    ]

    def proven_ratio(band: Tallied) -> float:
        return min(risk_ratio(band, end) for end in band.adjusted or (0,))

    return max(off, key=proven_ratio, default=None)


def _in_a_band(band: Tallied, result: Result) -> str:
    """Returns a sentence that sets the band's events against those expected."""
    return _(
        "In {rows} with a predicted probability of about {risk}, {figures}.",
        rows=rows(band.n),
        risk=percent(band.predicted),
        figures=against_expected(band, result.data),
    )


def _is_far_off(calibration: Calibration, band: Tallied, ratio: float) -> bool:
    """Returns whether an O/E of `ratio` in this band is too far from 1 for the check to pass."""
    overall = calibration.overall
    rarer_outcomes = min(overall.events or 0, overall.n - (overall.events or 0)) if overall else 0
    return risk_ratio(band, ratio) >= OPEN_RATIO and _events_off(band, ratio) >= OPEN_SHARE * rarer_outcomes


def _needs(calibration: Calibration, result: Result) -> Needs:
    """Returns the rows with which both the average gap and every band would be settled.

    Noise alone gives a calibrated model a `largest_gap`, which shrinks with the root of the rows. It must
    fit into what the proven part of the gap leaves of the gap that matters.
    """
    tail = min(1 - result.provenance.confidence, 0.2)
    # The standard deviation of a calibrated model's ECE, recovered from its mean and its upper limit.
    spread = (calibration.ece_floor_high - calibration.ece_floor) / critical(tail)
    noise = math.hypot(calibration.ece_floor, _ERRORS_IN_THE_LARGEST_GAP * spread)
    proven = max(calibration.ece - calibration.ece_floor_high, 0)
    room = abs(_gap_that_matters(calibration, result) - proven)
    on_average = times_the_rows((noise / room) ** 2 if room else math.inf, result)
    doubts = [
        Doubt(band, partial(_is_far_off, calibration, band), sound=1)
        for band in calibration.bands
        if band.ends
    ]
    in_bands = to_settle(doubts, result) if doubts else on_average
    return on_average if on_average.rows is None else max(on_average, in_bands, key=lambda n: n.rows or 0)


def _rule_out_bands(calibration: Calibration, result: Result) -> None:
    """Raises Undecided if some band of risk could still be far off."""
    for band in calibration.bands:
        for end in band.ends or ():
            if _is_far_off(calibration, band, end):
                raise Undecided(
                    _(
                        "Where it predicts a probability of about {risk}, the true one could be {true}.",
                        risk=percent(band.predicted),
                        true=percent(min(end * band.predicted, 1)),
                    ),
                    _needs(calibration, result),
                )


def _deeper_causes(slope: Interval) -> tuple[Code, ...]:
    """Returns the findings that would explain this one.

    Recalibrating is no cure for probabilities that say nothing, or that give the outcome away.
    """
    says_nothing = slope.ends is not None and slope.ends[0] <= 0
    return (SUSPICIOUSLY_PERFECT, NO_BETTER_THAN_BASELINE) if says_nothing else (SUSPICIOUSLY_PERFECT,)


def _how_it_errs(calibration: Calibration, result: Result, gap: float, *, tilted: bool, shifted: bool) -> str:
    """Returns a sentence on the way in which the probabilities are off.

    `tilted` says that the slope clearly differs from 1, and `shifted` that the intercept differs from 0.
    """
    predicted, observed = calibration.mean_probability or 0, calibration.observed_share or 0
    # If the gap between the two means is at least half of the whole, the sentence is about those means.
    if shifted and abs(predicted - observed) >= gap / 2 and isinstance(task := task_of(result), ClassTask):
        return task.off_on_average(predicted, observed)
    points = number(100 * gap, 0 if gap >= 0.02 else 1)
    if not tilted:
        return _(
            "What the model expects does not match what happens: beyond what chance explains, its "
            "probabilities are off by about {points} percentage points.",
            points=points,
        )
    if (calibration.slope.value or 0) < 1:
        return _(
            "The model is overconfident: beyond what chance explains, its probabilities are off by about "
            "{points} percentage points.",
            points=points,
        )
    return _(
        "The model is underconfident: beyond what chance explains, its probabilities are off by about "
        "{points} percentage points.",
        points=points,
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=MISCALIBRATED,
        question=N_("Are the probabilities calibrated?"),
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
