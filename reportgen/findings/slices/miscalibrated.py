"""The rule on slices whose predictions run too high or too low."""

from collections.abc import Iterator, Sequence

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import (
    to_settle,
)
from reportgen.findings.common.sizes import plain_name
from reportgen.findings.common.tallies import (
    FIRM,
    MEAN_ERROR_THAT_MATTERS,
    RATIO_THAT_MATTERS,
    could_be_off,
    doubt_about,
    how_far_off,
    ideal_value,
    if_rates,
    is_amount,
    is_clearly_off,
    size_of_miss,
    unless_rates,
)
from reportgen.findings.slices.unseen_values import rule_out_unseen_values, with_unseen_values
from reportgen.metrics.catalogue import METRICS
from reportgen.result.audit import Result
from reportgen.result.calibration import MISCALIBRATED
from reportgen.result.digits import with_span
from reportgen.result.performance import INVERTED_SCORE
from reportgen.result.phrases import against_expected, where
from reportgen.result.residuals import SYSTEMATIC_ERROR
from reportgen.result.slices import SLICE_MISCALIBRATED, SliceCalibration
from reportgen.result.unsettled import others_unsettled, why_unsettled
from reportgen.wording import N_, _, listed, n_, sentences, with_figure

FIRM_IN_A_SLICE = 0.99
"""The confidence that a warning needs, after allowing for the number of slices."""


def _tallies(result: Result) -> list[SliceCalibration]:
    """Returns the tallies of the slices, and of the rating grades unless their column is sliced too."""
    sliced = {tally.slice.column for tally in result.slice_calibration}
    of_grades = result.grading.calibration if result.grading and result.grading.column not in sliced else []
    return [*result.slice_calibration, *of_grades]


def _judged(result: Result) -> list[SliceCalibration]:
    """Returns the tallies of the slices that can be judged.

    That leaves out the truth's own column, and any column whose slices each hold one outcome only. No model
    could be right in those.
    """
    tallies = _tallies(result)
    mixed = {tally.slice.column for tally in tallies if tally.exposure or tally.events not in (0, tally.n)}
    return [tally for tally in tallies if tally.slice.column in mixed - {result.data.truth}]


def slices_that_are_off(result: Result) -> list[SliceCalibration]:
    """Returns the slices that are clearly off by an amount that matters, the furthest beyond chance first."""
    off = [
        tally
        for tally in _judged(result)
        if is_clearly_off(tally, result, FIRM_IN_A_SLICE) and size_of_miss(tally, tally.value, result) >= 1
    ]

    def proven_miss(tally: SliceCalibration) -> float:
        return min(size_of_miss(tally, end, result) for end in tally.adjusted or [None])

    return sorted(off, key=lambda tally: -proven_miss(tally))


def _share_one_error(off: Sequence[SliceCalibration], result: Result) -> bool:
    """Returns whether these slices are off only as the whole is, so that the overall finding says it all."""
    record = result.calibration or result.residuals or result.rates
    whole = record.overall if record else None
    if whole is None or whole.value is None:
        return False

    def is_alike(tally: SliceCalibration) -> bool:
        """Returns whether the slice could be off by just as much as the other rows are."""
        # Against the other rows, since a large slice drags the whole toward itself.
        of_whole, of_slice = whole.exposure or whole.n, tally.exposure or tally.n
        observed = of_whole * whole.observed - of_slice * tally.observed
        predicted = of_whole * whole.predicted - of_slice * tally.predicted
        if tally.n >= whole.n or not predicted:
            return True
        # `ideals` holds what the slice's figure would be if it erred as the other rows do.
        ideals = [observed / predicted]
        if tally.typical_error is not None:  # numbers: off by the same amount or, for amounts, the same share
            as_a_share = [tally.predicted * (1 - observed / predicted)] if is_amount(result) else []
            ideals = [(predicted - observed) / (whole.n - tally.n), *as_a_share]
        return not all(is_clearly_off(tally, result, FIRM_IN_A_SLICE, ideal) for ideal in ideals)

    return (
        all(map(is_alike, off))
        and is_clearly_off(whole, result, FIRM)
        and size_of_miss(whole, whole.value, result) >= 1
    )


def _rule_out(result: Result) -> None:
    """Raises Undecided unless a miss that matters is ruled out in every slice."""
    unsettled = [tally for tally in _judged(result) if could_be_off(tally, result)]
    if unsettled:
        # The reason names a clear difference if there is one.
        first = min(unsettled, key=lambda tally: not tally.clearly_differs_from(ideal_value(tally)))
        measure = plain_name(METRICS[first.metric].info)
        why = why_unsettled(first.slice, measure, first, ideal_value(first))
        needs = to_settle([doubt_about(tally, result) for tally in _judged(result)], result)
        raise Undecided(
            sentences(why, others_unsettled(len(unsettled) - 1)), with_unseen_values(needs, result)
        )
    rule_out_unseen_values(result)
    if result.grading and result.grading.too_small:
        raise Undecided(
            _("Some grades have too few {cases} to be judged."),
            Needs(other=_("Merge each of those grades with its neighbour.")),
        )


def _slice_miscalibrated(result: Result) -> Iterator[Concern]:
    """Yields one warning that leads with the slice that is furthest off, and names the others."""
    if not _judged(result):
        raise CannotCheck(_("The slices follow the outcome itself."))
    off = slices_that_are_off(result)
    if not off:
        _rule_out(result)
        return
    first, is_number = off[0], off[0].typical_error is not None
    words = {
        "where": where(first.slice),
        "how_far": how_far_off(first, result),
        "figures": against_expected(first, result.data),
    }
    others = listed(
        (
            _("{how_far} where {where}", how_far=how_far_off(tally, result), where=where(tally.slice))
            for tally in off[1:]
        ),
        2,
    )
    yield Concern(
        severity="warning",
        model=result.reviewed,
        message=sentences(
            _("Where {where}, the predictions run {how_far}: {figures}.", **words)
            if is_number or result.rates
            else _("Where {where}, the model's probabilities are {how_far}: {figures}.", **words),
            others and _("They are also {others}.", others=others),
            unless_rates(result, in_a_slice=True),
        ),
        advice=sentences(
            if_rates(result),
            _("Do not take its figures at face value for these cases. Retrain or recalibrate it for them."),
        ),
        evidence=_(
            "{label}, clear after allowing for {slices}: {each}.",
            label=METRICS[first.metric].info.label,
            slices=n_("{n} slice", "{n} slices", first.family),
            each=_("; ").join(
                with_figure(
                    f"{tally.slice.column} = {tally.slice.value}",
                    with_span(tally, signed=is_number),
                )
                for tally in off[:5]
            ),
        ),
        slices=[tally.slice for tally in off],
        explained_by=(MISCALIBRATED, SYSTEMATIC_ERROR) if _share_one_error(off, result) else (),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=SLICE_MISCALIBRATED,
        question=N_("Is the model calibrated in each part of the data?"),
        fires_when=(
            f"A slice's O/E differs from 1 at {FIRM_IN_A_SLICE:.0%}, adjusted for the number of slices, and "
            f"either outcome is {RATIO_THAT_MATTERS:g} times as common or as rare as expected. For numbers, "
            f"its mean error is at least {MEAN_ERROR_THAT_MATTERS}. Silent when the slices only share an "
            "error of the whole. Each grade of --grade counts as a slice."
        ),
        check=_slice_miscalibrated,
        applies=lambda result: bool(_tallies(result)),
        explained_by=(INVERTED_SCORE,),
        labels="all",
        undecided_when="An end of some slice's interval is of that size, or values were pooled or left out.",
        priority=Priority.BIAS,
    ),
)
