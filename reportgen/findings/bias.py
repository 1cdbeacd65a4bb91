"""Findings on predictions that run too high or too low: on the whole, or in a slice."""

import math
from collections.abc import Iterator, Sequence

from reportgen.findings.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.sizes import firmly_excludes, plain_name
from reportgen.findings.slices import rule_out_unseen_values
from reportgen.metrics.catalogue import METRICS
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.calibration import MISCALIBRATED
from reportgen.result.digits import percent, with_span
from reportgen.result.performance import INVERTED_SCORE
from reportgen.result.phrases import against_expected, where
from reportgen.result.residuals import SYSTEMATIC_ERROR
from reportgen.result.scores import Tallied
from reportgen.result.slices import SLICE_MISCALIBRATED, SliceCalibration
from reportgen.result.unsettled import others_unsettled, why_unsettled
from reportgen.wording import N_, _, listed, n_, sentences

FIRM, FIRM_IN_A_SLICE = 0.997, 0.99
RATIO_THAT_MATTERS = 1.2
SHARE_OF_THE_MEAN, SHARE_OF_THE_ERROR = 0.1, 0.5
FEWEST_UNFORESEEN = 3
"""Events where every probability is exactly 0, which may be a rounded one."""
IN_A_BAND = 2.0
"""Times those, for a third of the predictions."""


def risk_ratio(tally: Tallied, ratio: float) -> float:
    """By what factor the rarer outcome is off, either way, if O/E is `ratio`."""
    happened, stated = min(ratio * tally.predicted, 1), tally.predicted
    pairs = (happened, stated), (1 - happened, 1 - stated)
    return max(max(pair) / min(pair) if min(pair) else math.inf if max(pair) else 1 for pair in pairs)


def _size(tally: Tallied, value: float | None, result: Result) -> float:
    """From 1 up, it matters."""
    if value is None:
        return math.inf
    if tally.typical_error is None:
        return (risk_ratio(tally, value) - 1) / (RATIO_THAT_MATTERS - 1)
    least = SHARE_OF_THE_ERROR * tally.typical_error
    if _is_amount(result) and tally.observed:
        least = min(least, SHARE_OF_THE_MEAN * tally.observed)
    return abs(value) / least if least else 0.0


def _is_amount(result: Result) -> bool:
    return bool(result.residuals and result.residuals.is_amount)


def _ideal(tally: Tallied) -> float:
    """Returns 1 for an O/E, and 0 for a mean error."""
    return float(tally.typical_error is None)


def is_clearly_off(tally: Tallied, result: Result, confidence: float, ideal: float | None = None) -> bool:
    """From `ideal`, by default a perfect score, allowing for its family."""
    if tally.expected_events == 0:
        return (tally.events or 0) >= FEWEST_UNFORESEEN
    low, high = tally.adjusted or (None, None)
    ideal = _ideal(tally) if ideal is None else ideal
    adjusted = Interval(value=tally.value, low=low, high=high)
    return not tally.unreliable and firmly_excludes(adjusted, ideal, result, confidence, tally.family)


def _could_be_off(tally: Tallied, result: Result) -> bool:
    return (
        not tally.ends or bool(tally.unreliable) or any(_size(tally, end, result) >= 1 for end in tally.ends)
    )


def _how_far(tally: Tallied, result: Result) -> str:
    is_low = tally.predicted < tally.observed
    if not (_is_amount(result) and tally.observed):
        return _("too low") if is_low else _("too high")
    share = percent(abs(tally.predicted / tally.observed - 1))
    return _("{share} too low", share=share) if is_low else _("{share} too high", share=share)


def _systematic_error(result: Result) -> Iterator[Concern]:
    assert result.residuals and result.residuals.overall
    overall = result.residuals.overall
    bands = [
        (place, band)
        for place, band in enumerate(result.residuals.bands)
        if is_clearly_off(band, result, FIRM) and _size(band, band.value, result) >= IN_A_BAND
    ]
    advice = _(
        "Find the cause, such as a changed level or a transformed target, or correct it on separate data."
    )
    if is_clearly_off(overall, result, FIRM) and _size(overall, overall.value, result) >= 1:
        yield Concern(
            "warning",
            result.reviewed,
            _(
                "The predictions run {how_far}: {means}.",
                how_far=_how_far(overall, result),
                means=against_expected(overall, result),
            ),
            sentences(advice, _("Totals made from them will be off too.")),
            _("The mean error is {estimate}.", estimate=with_span(overall, signed=True)),
        )
    elif bands:
        place, band = max(bands, key=lambda pair: _size(pair[1], pair[1].value, result))
        message = (
            N_("The lowest {share} of the predictions run {how_far}: {means}."),
            N_("The middle {share} of the predictions run {how_far}: {means}."),
            N_("The highest {share} of the predictions run {how_far}: {means}."),
        )[place]
        yield Concern(
            "note",
            result.reviewed,
            _(
                message,
                share=percent(band.n / result.rows),
                how_far=_how_far(band, result),
                means=against_expected(band, result),
            ),
            advice,
            _("The mean error there is {estimate}.", estimate=with_span(band, signed=True)),
        )
    elif _could_be_off(overall, result):
        raise Undecided(
            sentences(
                _("The mean error is {estimate}.", estimate=with_span(overall, signed=True)),
                _("That interval may be too narrow.")
                if overall.unreliable
                else _("The far end of that would matter."),
            )
        )


def _judged(result: Result) -> list[SliceCalibration]:
    """Without columns that are the truth itself, in whose slices no model could be right."""
    mixed = {one.slice.column for one in result.slice_calibration if one.events not in (0, one.n)}
    return [one for one in result.slice_calibration if one.slice.column in mixed - {result.data.truth}]


def slices_that_are_off(result: Result) -> list[SliceCalibration]:
    """The one that is furthest beyond chance first."""
    off = [
        one
        for one in _judged(result)
        if is_clearly_off(one, result, FIRM_IN_A_SLICE) and _size(one, one.value, result) >= 1
    ]
    return sorted(off, key=lambda one: -min(_size(one, end, result) for end in one.adjusted or [None]))


def _share_one_error(off: Sequence[SliceCalibration], result: Result) -> bool:
    record = result.calibration or result.residuals
    if record is None or (whole := record.overall) is None or whole.value is None:
        return False

    def is_alike(one: SliceCalibration) -> bool:
        # Against the other rows, since a large slice drags the whole toward itself.
        observed = whole.n * whole.observed - one.n * one.observed
        predicted = whole.n * whole.predicted - one.n * one.predicted
        if one.n >= whole.n or not predicted:
            return True
        ideals = [observed / predicted]
        if one.typical_error is not None:
            as_a_share = [one.predicted * (1 - observed / predicted)] if _is_amount(result) else []
            ideals = [(predicted - observed) / (whole.n - one.n), *as_a_share]
        return not all(is_clearly_off(one, result, FIRM_IN_A_SLICE, ideal) for ideal in ideals)

    return (
        all(map(is_alike, off))
        and is_clearly_off(whole, result, FIRM)
        and _size(whole, whole.value, result) >= 1
    )


def _slice_miscalibrated(result: Result) -> Iterator[Concern]:
    if not (judged := _judged(result)):
        raise CannotCheck(_("The slices follow the outcome itself."))
    if not (off := slices_that_are_off(result)):
        if open_ := [one for one in judged if _could_be_off(one, result)]:
            one = min(open_, key=lambda one: not one.clearly_differs_from(_ideal(one)))
            measure = plain_name(METRICS[one.metric].info)
            raise Undecided(
                sentences(
                    why_unsettled(one.slice, measure, one, _ideal(one)), others_unsettled(len(open_) - 1)
                )
            )
        rule_out_unseen_values(result)
        return
    first, is_number = off[0], off[0].typical_error is not None
    told = {
        "where": where(first.slice),
        "how_far": _how_far(first, result),
        "figures": against_expected(first, result),
    }
    others = listed(
        (
            _("{how_far} where {where}", how_far=_how_far(one, result), where=where(one.slice))
            for one in off[1:]
        ),
        2,
    )
    yield Concern(
        "warning",
        result.reviewed,
        sentences(
            _("Where {where}, the predictions run {how_far}: {figures}.", **told)
            if is_number
            else _("Where {where}, the model's probabilities are {how_far}: {figures}.", **told),
            others and _("They are also {others}.", others=others),
        ),
        _(
            "Do not take its figures at face value for these cases. Retrain or recalibrate it with them in "
            "view."
        ),
        _(
            "{label}, clear after allowing for {slices}: {each}.",
            label=METRICS[first.metric].info.label,
            slices=n_("{n} slice", "{n} slices", first.family),
            each="; ".join(
                f"{one.slice.column} = {one.slice.value}, {with_span(one, signed=is_number)}"
                for one in off[:5]
            ),
        ),
        slices=[one.slice for one in off],
        explained_by=(MISCALIBRATED, SYSTEMATIC_ERROR) if _share_one_error(off, result) else (),
    )


_FOR_NUMBERS = (
    f"{SHARE_OF_THE_ERROR:.0%} of the mean absolute error, or, where no truth is negative, "
    f"{SHARE_OF_THE_MEAN:.0%} of the mean truth"
)
RULES: tuple[Rule, ...] = (
    Rule(
        SYSTEMATIC_ERROR,
        N_("Are the predictions right on average?"),
        f"The mean error differs from zero at {FIRM:.1%}, and is at least {_FOR_NUMBERS}. A note when only a "
        f"part of the predictions, about a third by size, is off, by {IN_A_BAND:g} times as much.",
        _systematic_error,
        lambda result: bool(result.residuals and result.residuals.overall),
        labels="all",
        undecided_when="An end of the mean error's interval is of that size.",
    ),
    Rule(
        SLICE_MISCALIBRATED,
        N_("Does what happened match what was predicted, in each part of the data?"),
        f"A slice's O/E differs from 1 at {FIRM_IN_A_SLICE:.0%}, adjusted for the number of slices, and "
        f"either outcome is {RATIO_THAT_MATTERS:g} times as common or as rare as expected. For numbers, its "
        f"mean error is at least {_FOR_NUMBERS}. Silent when the slices only share an error of the whole.",
        _slice_miscalibrated,
        lambda result: bool(result.slice_calibration),
        explained_by=(INVERTED_SCORE,),
        labels="all",
        undecided_when="An end of some slice's interval is of that size, or values were pooled or left out.",
    ),
)
