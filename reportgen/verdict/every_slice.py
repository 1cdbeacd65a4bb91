"""Judges a bound that must hold in every slice, or for every protected group."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from reportgen import wording
from reportgen.findings.data.dropped import MOST_UNPREDICTED
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP, Interval
from reportgen.result.data import ROWS_DROPPED, Unpredicted
from reportgen.result.fairness import NEEDS_A_THRESHOLD, UNTESTED_DECISIONS, Disparity
from reportgen.result.phrases import where
from reportgen.result.scores import Estimate, Slice
from reportgen.result.slices import SliceColumn
from reportgen.verdict.bounds import Judgement, is_waived, judge_limits, worst_of
from reportgen.verdict.requirements import Bound
from reportgen.wording import _, n_, sentences

_SLICES_NAMED = 3


class _Counted(NamedTuple):
    """A judgement, and the number of slices that it is about."""

    slices: int
    judgement: Judgement


def judge_slices(result: Result, criterion: Bound, metric: str) -> Judgement:
    """Returns the judgement on every value of the columns, whether or not the report gives it a slice."""
    return _allowing_for_a_sample(_judge_slices, result, criterion, metric)


def judge_groups(result: Result, criterion: Bound, measure: str) -> Judgement:
    """Returns the judgement on every protected group, each against its column's reference group."""
    judged = _allowing_for_a_sample(_judge_groups, result, criterion, measure)
    if judged.verdict != "fail" and result.has_idle_threshold:
        return Judgement("inconclusive", sentences(_(UNTESTED_DECISIONS), _(NEEDS_A_THRESHOLD)))
    return judged


def _allowing_for_a_sample(
    judge: Callable[[Result, Bound, str], Judgement], result: Result, criterion: Bound, metric: str
) -> Judgement:
    """Returns the judgement, which is no pass if a sample may have thinned out a slice that counts."""
    judged, sample = judge(result, criterion, metric), result.data.reduction
    if judged.verdict != "pass" or sample is None or sample.drawn is None:
        return judged
    fewest = sample.fewest_drawn_of(criterion.fewest_rows)
    sees_every_slice = max(fewest, sample.whole_below) >= SMALLEST_GROUP
    if sees_every_slice and judge(result, replace(criterion, fewest_rows=fewest), metric).verdict == "pass":
        return judged
    reason = _(
        "It is met in the sample, but some slices have too few rows there to vouch for the whole table."
    )
    return Judgement("inconclusive", reason)


def _judge_slices(result: Result, criterion: Bound, metric: str) -> Judgement:
    """Returns the judgement on the values that have enough scored rows."""
    lacking = _lacking(result)
    judged: list[_Counted] = []
    for column in result.slice_columns:
        if not criterion.is_about(column.column):
            continue
        not_shown = [estimate for estimate in column.estimates if estimate.metric == metric]
        for estimate in [*_shown_slices(result, column, metric), *not_shown]:
            gaps = lacking.pop(estimate.slice, None) if estimate.slice else None
            if max(estimate.n, gaps.rows if gaps else 0) >= criterion.fewest_rows:
                judged.append(_Counted(1, _judge_slice(result, criterion, estimate, gaps)))
        if len(not_shown) < column.not_shown:
            reason = _("Some values of {column} lack this metric.", column=column.column)
            judged.append(_Counted(column.not_shown, Judgement("inconclusive", reason)))
        if column.too_small and column.largest_too_small >= criterion.fewest_rows:
            judged.append(_Counted(column.too_small, _too_small(column, lacking.values())))
    return _of_all(judged, criterion)


def _shown_slices(result: Result, column: SliceColumn, metric: str) -> list[Estimate]:
    """Returns the reviewed model's scores in the column's slices, without the slice that pools values."""
    return [
        estimate
        for estimate in result.estimates
        if (estimate.model, estimate.metric) == (result.reviewed, metric)
        and estimate.slice
        and estimate.slice.column == column.column
        and estimate.slice.value != column.pooled
    ]


def _lacking(result: Result) -> dict[Slice, Unpredicted]:
    """Returns, for each slice with more than its share of missing predictions, the record of them."""
    return {gap.slice: gap for gap in result.data.unpredicted if gap.slice and gap.truth is None}


def _judge_groups(result: Result, criterion: Bound, measure: str) -> Judgement:
    """Returns the judgement on the protected groups that have enough scored rows."""
    # A bound on a disparity is about every group, whether or not it says "in every slice".
    is_about = replace(criterion, every_slice=True).is_about
    judged = [
        _Counted(1, _judge_group(result, criterion, disparity))
        for disparity in result.fairness
        if disparity.measure == measure
        and is_about(disparity.column)
        and disparity.n >= criterion.fewest_rows
    ]
    protected = [column.column for column in result.protected if is_about(column.column)]
    for column in result.slice_columns:
        has_small = column.too_small and column.largest_too_small >= criterion.fewest_rows
        if has_small and column.column in protected and not column.is_cut_into_ranges:
            judged.append(_Counted(column.too_small, _too_small(column, _lacking(result).values())))
    return judged[0].judgement if len(judged) == 1 else _of_all(judged, criterion)


def _judge_group(result: Result, criterion: Bound, disparity: Disparity) -> Judgement:
    """Returns the judgement on one group against the reference group.

    If the reference is merely the largest group, it may be the one that loses. A floor on their ratio must
    then hold both ways round.
    """
    group = Slice(column=disparity.column, value=disparity.group)
    reference = Slice(column=disparity.column, value=disparity.against)
    lacking = _lacking(result)
    gaps = lacking.get(group) or lacking.get(reference)

    def judge(part: Slice, against: Slice, interval: Interval) -> Judgement:
        figures = {name: getattr(interval, name) for name in Interval.model_fields}
        estimate = Estimate(
            **figures, model=result.reviewed, metric=disparity.measure, slice=part, n=disparity.n
        )
        subject = _("Where {where}, against “{other}”, it", where=where(part), other=against.value)
        return _judge_slice(result, criterion, estimate, gaps, subject)

    sides = [judge(group, reference, disparity)]
    is_named = next(column.is_named for column in result.protected if column.column == disparity.column)
    is_floor = criterion.operator in (">", ">=") and criterion.bound < 1
    if disparity.is_ratio and is_floor and not is_named:
        sides.append(judge(reference, group, _inverse(disparity)))
    worst = worst_of(side.verdict for side in sides)
    return next(side for side in sides if side.verdict == worst)


def _inverse(ratio: Interval) -> Interval:
    """Returns the interval of one over the ratio."""
    if not (ratio.value and ratio.low and ratio.high):
        return Interval(value=None, reason=_("one of the rates is zero"))
    return Interval(
        value=1 / ratio.value, low=1 / ratio.high, high=1 / ratio.low, unreliable=ratio.unreliable
    )


def _of_all(judged: list[_Counted], criterion: Bound) -> Judgement:
    """Returns the worst of the judgements, with a count of the slices and the figures of the first few."""
    total = sum(counted.slices for counted in judged)
    if not total and criterion.fewest_rows:
        reason = _(
            "No slice of at least {rows} has this metric for the model under review.",
            rows=wording.rows(criterion.fewest_rows),
        )
        return Judgement("inconclusive", reason)
    if not total:
        return Judgement("inconclusive", _("No slice has this metric for the model under review."))
    verdict = worst_of(counted.judgement.verdict for counted in judged)
    if verdict == "pass":
        return Judgement(verdict, _met_in_all(total, criterion))

    worst = [counted.judgement for counted in judged if counted.judgement.verdict == verdict]
    count = sum(counted.slices for counted in judged if counted.judgement.verdict == verdict)
    if verdict == "fail":
        tally = _("It fails in {count:,} of {total:,} slices.", count=count, total=total)
    else:
        tally = _("It is unsettled in {count:,} of {total:,} slices.", count=count, total=total)
    # The slices that more rows would not settle are named first.
    worst.sort(key=lambda judgement: bool(judgement.rows_to_settle))
    details = " ".join(judgement.explanation for judgement in worst[:_SLICES_NAMED])
    needed = [judgement.rows_to_settle or 0 for judgement in worst]
    return Judgement(verdict, sentences(tally, details), max(needed) if all(needed) else None)


def _met_in_all(total: int, criterion: Bound) -> str:
    """Returns the sentence that the bound is met in all `total` slices."""
    few = {1: _("the only slice"), 2: _("both slices")}
    every = few.get(total, _("all {total:,} slices", total=total))
    if criterion.fewest_rows:
        return _("It is met in {every} of that size.", every=every)
    return _("It is met in {every}.", every=every)


def _judge_slice(
    result: Result, criterion: Bound, estimate: Estimate, gaps: Unpredicted | None, subject: str | None = None
) -> Judgement:
    """Returns the judgement on one slice, which cannot pass while many of its rows have no prediction."""
    assert estimate.slice is not None
    subject = subject or _(
        "Where {column} is “{value}”, it", column=estimate.slice.column, value=estimate.slice.value
    )
    judged = judge_limits(result, estimate.metric, estimate, criterion, estimate.n, subject)
    if (
        judged.verdict == "pass"
        and gaps
        and gaps.share > MOST_UNPREDICTED
        and not is_waived(result, ROWS_DROPPED)
    ):
        caveat = _(
            "But {missing:,} of its {rows:,} {cases} have no prediction.",
            missing=gaps.missing,
            rows=gaps.rows,
        )
        return Judgement("inconclusive", f"{judged.explanation} {caveat}")
    if not judged.rows_to_settle:
        return judged
    # A slice grows only as the whole sample does. Two figures are all that the estimate deserves.
    in_all = judged.rows_to_settle * result.rows_in_all / estimate.n
    return replace(judged, rows_to_settle=int(float(f"{in_all:.2g}")))


def _too_small(column: SliceColumn, lacking: Iterable[Unpredicted]) -> Judgement:
    """Returns the inconclusive judgement on the column's values that have too few scored rows."""
    for gap in lacking:
        if gap.slice and gap.slice.column == column.column and gap.rows - gap.missing < SMALLEST_GROUP:
            return Judgement(
                "inconclusive",
                _(
                    "Where {column} is “{value}”, {missing:,} of {rows:,} {cases} have no prediction.",
                    column=column.column,
                    value=gap.slice.value,
                    missing=gap.missing,
                    rows=gap.rows,
                ),
            )
    return Judgement(
        "inconclusive",
        n_(
            "{n} value of {column} has under {fewest} scored rows, too few to judge.",
            "{n} values of {column} have under {fewest} scored rows, too few to judge.",
            column.too_small,
            column=column.column,
            fewest=SMALLEST_GROUP,
        )
        + " "
        + _("To leave small ones out, require it “in every slice of at least 100 rows”."),
    )
