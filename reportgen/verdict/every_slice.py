"""A bound that must hold in every slice, or for every protected group."""

from collections.abc import Iterable
from dataclasses import replace

from reportgen import wording
from reportgen.findings.data.dropped import MOST_UNPREDICTED
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP, Interval
from reportgen.result.data import ROWS_DROPPED, Unpredicted
from reportgen.result.phrases import where
from reportgen.result.scores import Estimate, Slice
from reportgen.result.slices import SliceColumn
from reportgen.verdict.bounds import Judgement, is_waived, judge_limits, worst_of
from reportgen.verdict.requirements import Bound
from reportgen.wording import _, n_, sentences

_SLICES_NAMED = 3


def judge_slices(result: Result, criterion: Bound, metric: str) -> Judgement:
    """Every value of the columns, whether or not it has a slice of its own in the report."""
    columns = [column for column in result.slice_columns if criterion.is_about(column.column)]
    estimates = [e for e in result.estimates if e.slice and e.model == result.reviewed]
    lacking = _lacking(result)
    judged: list[tuple[int, Judgement]] = []  # with the number of slices that each is about
    for column in columns:
        own = [e for e in column.estimates if e.metric == metric]
        shown = [e for e in estimates if e.slice and (e.slice.column, e.metric) == (column.column, metric)]
        for estimate in [*(e for e in shown if e.slice and e.slice.value != column.pooled), *own]:
            gaps = lacking.pop(estimate.slice, None) if estimate.slice else None
            if max(estimate.n, gaps.rows if gaps else 0) >= criterion.fewest_rows:
                judged.append((1, _judge_slice(result, criterion, estimate, gaps)))
        if len(own) < column.not_shown:
            judged.append(
                (
                    column.not_shown,
                    Judgement(
                        "inconclusive", _("Some values of {column} lack this metric.", column=column.column)
                    ),
                )
            )
        if column.too_small and column.largest_too_small >= criterion.fewest_rows:
            judged.append((column.too_small, _too_small(column, lacking.values())))
    return _of_all(judged, criterion)


def _lacking(result: Result) -> dict[Slice, Unpredicted]:
    return {gap.slice: gap for gap in result.data.unpredicted if gap.slice and gap.truth is None}


def judge_groups(result: Result, criterion: Bound, measure: str) -> Judgement:
    """Each protected group against its reference."""
    judged, lacking = [], _lacking(result)
    is_named = {column.column: column.is_named for column in result.protected}
    about = replace(criterion, every_slice=True)
    for one in result.fairness:
        if one.measure == measure and about.is_about(one.column) and one.n >= criterion.fewest_rows:
            own, theirs = (Slice(column=one.column, value=group) for group in (one.group, one.against))
            gaps, sides = (
                lacking.get(own) or lacking.get(theirs),
                list[tuple[Slice, str, Interval]]([(own, one.against, one)]),
            )
            if (
                one.is_ratio
                and not is_named[one.column]
                and criterion.operator[0] == ">"
                and criterion.bound < 1
            ):
                sides.append(
                    (theirs, one.group, _inverse(one))
                )  # the largest group may be the one that loses
            both = []
            for part, against, ratio in sides:
                figures = {name: getattr(ratio, name) for name in Interval.model_fields}
                estimate = Estimate(**figures, model=result.reviewed, metric=measure, slice=part, n=one.n)
                subject = _("Where {where}, against “{other}”, it", where=where(part), other=against)
                both.append(_judge_slice(result, criterion, estimate, gaps, subject))
            judged.append(
                (1, next(side for side in both if side.verdict == worst_of(s.verdict for s in both)))
            )
    protected = [column.column for column in result.protected if about.is_about(column.column)]
    for column in result.slice_columns:
        has_small = column.too_small and column.largest_too_small >= criterion.fewest_rows
        if has_small and column.column in protected and not column.is_cut_into_ranges:
            judged.append((column.too_small, _too_small(column, lacking.values())))
    return judged[0][1] if len(judged) == 1 else _of_all(judged, criterion)


def _inverse(ratio: Interval) -> Interval:
    if not (ratio.value and ratio.low and ratio.high):
        return Interval(value=None, reason=_("one of the rates is zero"))
    return Interval(
        value=1 / ratio.value, low=1 / ratio.high, high=1 / ratio.low, unreliable=ratio.unreliable
    )


def _of_all(judged: list[tuple[int, Judgement]], criterion: Bound) -> Judgement:
    """Each comes with the number of slices that it is about."""
    total = sum(count for count, _other in judged)
    if not total:
        return Judgement(
            "inconclusive",
            _(
                "No slice of at least {rows} has this metric for the model under review.",
                rows=wording.rows(criterion.fewest_rows),
            )
            if criterion.fewest_rows
            else _("No slice has this metric for the model under review."),
        )
    verdict = worst_of(one.verdict for _n, one in judged)
    if verdict == "pass":
        every = {1: _("the only slice"), 2: _("both slices")}.get(
            total, _("all {total:,} slices", total=total)
        )
        return Judgement(
            verdict,
            _("It is met in {every} of that size.", every=every)
            if criterion.fewest_rows
            else _("It is met in {every}.", every=every),
        )
    worst = [one for _other, one in judged if one.verdict == verdict]
    count = sum(count for count, one in judged if one.verdict == verdict)
    needed = [one.rows_to_settle or 0 for one in worst]
    state = (
        _("It fails in {count:,} of {total:,} slices.", count=count, total=total)
        if verdict == "fail"
        else _("It is unsettled in {count:,} of {total:,} slices.", count=count, total=total)
    )
    details = " ".join(
        one.explanation for one in sorted(worst, key=lambda one: bool(one.rows_to_settle))[:_SLICES_NAMED]
    )
    explanation = sentences(state, details)
    return Judgement(verdict, explanation, max(needed) if all(needed) else None)


def _judge_slice(
    result: Result, criterion: Bound, estimate: Estimate, gaps: Unpredicted | None, subject: str | None = None
) -> Judgement:
    assert estimate.slice is not None
    subject = subject or _(
        "Where {column} is “{value}”, it", column=estimate.slice.column, value=estimate.slice.value
    )
    one = judge_limits(result, estimate.metric, estimate, criterion, estimate.n, subject)
    if (
        one.verdict == "pass"
        and gaps
        and gaps.share > MOST_UNPREDICTED
        and not is_waived(result, ROWS_DROPPED)
    ):
        caveat = _(
            "But {missing:,} of its {rows:,} {cases} have no prediction.",
            missing=gaps.missing,
            rows=gaps.rows,
        )
        return Judgement("inconclusive", f"{one.explanation} {caveat}")
    # A slice grows only as the whole sample does.
    in_all = one.rows_to_settle and int(float(f"{one.rows_to_settle * result.rows / estimate.n:.2g}"))
    return replace(one, rows_to_settle=in_all)


def _too_small(column: SliceColumn, lacking: Iterable[Unpredicted]) -> Judgement:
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
