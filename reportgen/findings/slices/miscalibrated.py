"""The rule on slices whose predictions run too high or too low."""

from collections.abc import Iterator, Sequence

from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule, Undecided
from reportgen.findings.common.sizes import plain_name
from reportgen.findings.common.tallies import (
    FIRM,
    MEAN_ERROR_THAT_MATTERS,
    RATIO_THAT_MATTERS,
    could_be_off,
    how_far_off,
    ideal_value,
    is_amount,
    is_clearly_off,
    size_of_miss,
)
from reportgen.findings.slices.unseen_values import rule_out_unseen_values
from reportgen.metrics.catalogue import METRICS
from reportgen.result.audit import Result
from reportgen.result.calibration import MISCALIBRATED
from reportgen.result.digits import with_span
from reportgen.result.performance import INVERTED_SCORE
from reportgen.result.phrases import against_expected, where
from reportgen.result.residuals import SYSTEMATIC_ERROR
from reportgen.result.slices import SLICE_MISCALIBRATED, SliceCalibration
from reportgen.result.unsettled import others_unsettled, why_unsettled
from reportgen.wording import N_, _, listed, n_, sentences

FIRM_IN_A_SLICE = 0.99


def _judged(result: Result) -> list[SliceCalibration]:
    """Without columns that are the truth itself, in whose slices no model could be right."""
    mixed = {one.slice.column for one in result.slice_calibration if one.events not in (0, one.n)}
    return [one for one in result.slice_calibration if one.slice.column in mixed - {result.data.truth}]


def slices_that_are_off(result: Result) -> list[SliceCalibration]:
    """The one that is furthest beyond chance first."""
    off = [
        one
        for one in _judged(result)
        if is_clearly_off(one, result, FIRM_IN_A_SLICE) and size_of_miss(one, one.value, result) >= 1
    ]
    return sorted(off, key=lambda one: -min(size_of_miss(one, end, result) for end in one.adjusted or [None]))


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
            as_a_share = [one.predicted * (1 - observed / predicted)] if is_amount(result) else []
            ideals = [(predicted - observed) / (whole.n - one.n), *as_a_share]
        return not all(is_clearly_off(one, result, FIRM_IN_A_SLICE, ideal) for ideal in ideals)

    return (
        all(map(is_alike, off))
        and is_clearly_off(whole, result, FIRM)
        and size_of_miss(whole, whole.value, result) >= 1
    )


def _slice_miscalibrated(result: Result) -> Iterator[Concern]:
    if not (judged := _judged(result)):
        raise CannotCheck(_("The slices follow the outcome itself."))
    if not (off := slices_that_are_off(result)):
        if open_ := [one for one in judged if could_be_off(one, result)]:
            one = min(open_, key=lambda one: not one.clearly_differs_from(ideal_value(one)))
            measure = plain_name(METRICS[one.metric].info)
            raise Undecided(
                sentences(
                    why_unsettled(one.slice, measure, one, ideal_value(one)), others_unsettled(len(open_) - 1)
                )
            )
        rule_out_unseen_values(result)
        return
    first, is_number = off[0], off[0].typical_error is not None
    told = {
        "where": where(first.slice),
        "how_far": how_far_off(first, result),
        "figures": against_expected(first, result),
    }
    others = listed(
        (
            _("{how_far} where {where}", how_far=how_far_off(one, result), where=where(one.slice))
            for one in off[1:]
        ),
        2,
    )
    yield Concern(
        severity="warning",
        model=result.reviewed,
        message=sentences(
            _("Where {where}, the predictions run {how_far}: {figures}.", **told)
            if is_number
            else _("Where {where}, the model's probabilities are {how_far}: {figures}.", **told),
            others and _("They are also {others}.", others=others),
        ),
        advice=_(
            "Do not take its figures at face value for these cases. Retrain or recalibrate it with them in "
            "view."
        ),
        evidence=_(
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


RULES: tuple[Rule, ...] = (
    Rule(
        code=SLICE_MISCALIBRATED,
        question=N_("Does what happened match what was predicted, in each part of the data?"),
        fires_when=(
            f"A slice's O/E differs from 1 at {FIRM_IN_A_SLICE:.0%}, adjusted for the number of slices, and "
            f"either outcome is {RATIO_THAT_MATTERS:g} times as common or as rare as expected. For numbers, "
            f"its mean error is at least {MEAN_ERROR_THAT_MATTERS}. Silent when the slices only share an "
            "error of the whole."
        ),
        check=_slice_miscalibrated,
        applies=lambda result: bool(result.slice_calibration),
        explained_by=(INVERTED_SCORE,),
        labels="all",
        undecided_when="An end of some slice's interval is of that size, or values were pooled or left out.",
        priority=Priority.BIAS,
    ),
)
