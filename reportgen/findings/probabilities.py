"""Findings on whether the probabilities mean what they say."""

from collections.abc import Iterator

from reportgen.findings.bias import RATIO_THAT_MATTERS, is_clearly_off, risk_ratio, slices_that_are_off
from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.sizes import firmly_excludes, is_scored, named
from reportgen.metrics.catalogue import traits_of
from reportgen.result.audit import Result
from reportgen.result.base import Code, Interval
from reportgen.result.calibration import (
    CERTAIN_MISS,
    MISCALIBRATED,
    OFTEN_WRONG_WHEN_SURE,
    Calibration,
    CertainMiss,
)
from reportgen.result.data import FEWEST_UNITS, units_in_words
from reportgen.result.digits import number, percent, two_figures, with_span
from reportgen.result.performance import INVERTED_SCORE, NO_BETTER_THAN_BASELINE, SUSPICIOUSLY_PERFECT
from reportgen.result.phrases import against_expected
from reportgen.result.scores import Tallied
from reportgen.result.slices import SLICE_MISCALIBRATED
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import N_, _, listed, n_, row_numbers, rows, sentences

FIRM = 0.997
GAP_THAT_MATTERS = 0.03
GAP_FOR_RARE_OUTCOMES = 1 - 1 / RATIO_THAT_MATTERS
"""Of the rarer outcome's share."""
RATIO_IN_A_BAND, FEWEST_EVENTS_OFF = 1.5, 10
OPEN_RATIO, OPEN_SHARE = 2.0, 0.05
"""A band that could be off by this factor, and by this share of all the events, leaves the check open."""
FAR_BEYOND = 3
"""Times the gap that matters. So loose a fit can allow gaps that the rows rule out, so none is quoted."""
LOG_LOSS_THAT_MATTERS = 0.1
BY_CHANCE = 0.25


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
            yield Concern("warning", result.reviewed, "", "", "", explained_by=(SLICE_MISCALIBRATED,))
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
        "warning",
        result.reviewed,
        sentences(
            is_off and _how_it_errs(calibration, result, gap, tilted=tilted, shifted=shifted),
            band and _in_a_band(band, result),
            one and _("One class's probabilities are off: {figures}.", figures=against_expected(one, result)),
        ),
        _(
            "Do not read its outputs as chances until it has been recalibrated on separate data. How it "
            "ranks the cases is not affected."
        ),
        sentences(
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


def _gives_probabilities(result: Result) -> bool:
    return result.calibration is not None or bool(result.certain_misses)


def _does_harm(miss: CertainMiss, result: Result) -> bool:
    """Forests and neighbours say 0 for 'rare'. That matters only if it is not rare, or sets the headline."""
    if miss.model != result.reviewed or miss.share_of_log_loss < LOG_LOSS_THAT_MATTERS:
        return False
    return traits_of(result.headline).is_clipped or (miss.p_value or 0) < BY_CHANCE


def _certain_miss(result: Result) -> Iterator[Concern]:
    misses = sorted(result.certain_misses, key=lambda miss: miss.model != result.reviewed)
    own = [miss for miss in misses if miss.model == result.reviewed]
    for miss, alike in ((group[0], group[1:]) for group in (own, misses[len(own) :]) if group):
        which = row_numbers(miss.rows, miss.count, 5)
        yield Concern(
            "warning" if _does_harm(miss, result) else "note",
            miss.model,
            sentences(
                _(
                    "In {rows}, {model} gave no chance at all to what then happened.",
                    rows=rows(miss.count),
                    model=named(miss.model, result),
                ),
                alike and n_("{n} other model did so too.", "{n} other models did so too.", len(alike)),
            ),
            _(
                "Check {which} for a wrong label. If the labels are right, keep the model's probabilities "
                "away from exactly 0 and 1, and do not round them.",
                which=which,
            ),
            sentences(
                _("The true class has probability 0, or under 2e-16."),
                n_(
                    "With that clipped as in scikit-learn, {which} makes up {share} of the log loss.",
                    "With that clipped as in scikit-learn, {which} make up {share} of the log loss.",
                    miss.count,
                    which=which,
                    share=percent(miss.share_of_log_loss),
                ),
                miss.sure_rows and _("It rules a class out in {rows} in all.", rows=rows(miss.sure_rows)),
                alike and _("Also: {items}.", items=listed([other.model for other in alike], 5)),
            ),
            names_model=True,
            # A model that guesses is often wrong when sure, and no label needs checking for that.
            explained_by=(NO_BETTER_THAN_BASELINE,) if miss.count > len(miss.rows) else (),
        )


RULES: tuple[Rule, ...] = (
    Rule(
        MISCALIBRATED,
        N_("Do the probabilities match how often things happen?"),
        "The calibration slope differs from 1, the intercept from 0, or ECE from its noise floor, at "
        f"{FIRM:.1%}; and the average probability is off by {GAP_THAT_MATTERS} or more, or by "
        f"{GAP_FOR_RARE_OUTCOMES:.0%} of the rarer outcome's share in a binary task, if that is less. Or, in "
        f"one of ten bands of risk, either outcome is clearly {RATIO_IN_A_BAND} times as common or as rare "
        f"as expected, by {FEWEST_EVENTS_OFF} rows or more. So too for one of several classes, at "
        f"{RATIO_THAT_MATTERS} times. It never passes beside slice-miscalibrated.",
        _miscalibrated,
        lambda result: is_scored(result) and task_of(result).has_classes,
        explained_by=(INVERTED_SCORE,),
        labels="all",
        undecided_when="At an end of the slope's or the intercept's interval, or by the upper limit of ECE, "
        "the average probability is off by that much; or a band could be off "
        f"{OPEN_RATIO:g} times, by {OPEN_SHARE:.0%} of all the events.",
    ),
    Rule(
        CERTAIN_MISS,
        N_("Does the model leave some chance for everything that happened?"),
        "A model gives probability 0 to a row's true class. A note, as is usual for forests and neighbours. "
        f"A warning when such rows make up {LOG_LOSS_THAT_MATTERS:.0%} or more of the reviewed model's "
        "clipped log loss, and either log loss is the headline or the model is wrong in more than "
        f"{OFTEN_WRONG_WHEN_SURE:.0%} of the rows where it rules a class out (binomial p < {BY_CHANCE}).",
        _certain_miss,
        _gives_probabilities,
        explained_by=(INVERTED_SCORE,),
    ),
)
