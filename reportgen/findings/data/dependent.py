"""The rule on rows that go wrong together, which makes intervals too narrow."""

import math
from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.findings.common.sizes import is_scored, plain_name
from reportgen.result.audit import Result
from reportgen.result.base import Interval
from reportgen.result.data import DEPENDENT_ROWS, DESIGN_EFFECT_THAT_MATTERS, RepeatedId, WithoutId
from reportgen.result.digits import number, p_value, percent, span, with_span
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _, rows


def _widening(result: Result, column: RepeatedId) -> float:
    """Returns how many times as wide the headline's interval is when the column's groups are resampled."""
    shown = result.fit_estimate(column.metric) if column.metric else None
    by_groups = column.for_new_groups
    if shown is None or by_groups is None or shown.ends is None or by_groups.ends is None:
        return 1.0
    return (by_groups.ends[1] - by_groups.ends[0]) / (shown.ends[1] - shown.ends[0] or math.inf)


def _dependent_rows(result: Result) -> Iterator[Concern]:
    """Yields at most one concern about rows that go wrong together but were resampled one by one."""
    data = result.data
    if data.without_id and data.without_id.design_effect >= DESIGN_EFFECT_THAT_MATTERS:
        yield _rows_without_id(result, data.without_id)
        return
    for column in data.repeated_ids:
        # A design effect is a ratio of variances, and so the square of a ratio of widths.
        if _widening(result, column) ** 2 < DESIGN_EFFECT_THAT_MATTERS:
            continue
        if column.marks == "repeats":
            yield _repeats(result, column)
            return
        # With --cluster none, the user has said that these sites are the ones that matter.
        if column.marks == "sites" and data.cluster_choice != "refused":
            yield _sites(result, column)
            return
    for column in data.repeated_ids:
        if column.marks is None and (column.highest_effect or 1) >= DESIGN_EFFECT_THAT_MATTERS:
            raise Undecided(
                _(
                    "Rows with the same “{column}” could still go together enough to make the intervals "
                    "{highest_effect:.1f} times as wide.",
                    column=column.column,
                    highest_effect=(column.highest_effect or 1) ** 0.5,
                ),
                _needs_of(column, result),
            )
    if _may_hide_groups(result):
        raise CannotCheck(
            _(
                "Repeats and undeclared groups can hide in the counts or the sample of a large table. Name "
                "their column (--cluster), or say that there are none (--cluster none)."
            )
        )


def _may_hide_groups(result: Result) -> bool:
    """Returns whether an engine counted or sampled the rows without being told which belong together."""
    return result.data.reduction is not None and result.data.cluster_choice not in ("given", "refused")


def _applies(result: Result) -> bool:
    """Returns whether some column's rows may go together, or the audit could not look."""
    data = result.data
    has_suspect = bool(data.without_id) or any(column.marks != "groups" for column in data.repeated_ids)
    return is_scored(result) and (has_suspect or _may_hide_groups(result))


def _rows_without_id(result: Result, gaps: WithoutId) -> Concern:
    """Returns the warning that empty cells in the column of clusters may hide repeats."""
    return Concern(
        severity="warning",
        model=None,
        message=_(
            "Rows with the same “{column}” tend to go wrong together, and {share} of the rows have none. If "
            "those are repeats too, the intervals should be about {wider:.1f} times as wide.",
            column=result.data.cluster,
            share=percent(gaps.rows / result.rows),
            wider=gaps.design_effect**0.5,
        ),
        advice=_(
            'Fill in the column, or leave those rows out (--where "{column}!="). If each really is '
            "a separate case, waive this warning.",
            column=result.data.cluster,
        ),
        evidence=_("The gaps are in {rows}.", rows=rows(gaps.rows)),
    )


def _repeats(result: Result, column: RepeatedId) -> Concern:
    """Returns the warning that the column marks repeats of one case, so the intervals are too narrow."""
    return Concern(
        severity="warning",
        model=None,
        message=_(
            "Rows with the same “{column}” tend to go wrong together, so the intervals in this report are "
            "too narrow: the main one should be about {wider:.1f} times as wide.",
            column=column.column,
            wider=_widening(result, column),
        ),
        advice=_(
            'Run the audit again, resampling by “{column}” (--cluster "{column}").', column=column.column
        ),
        evidence=_evidence(result, column),
        is_benign=result.data.cluster_choice == "refused",
    )


def _sites(result: Result, column: RepeatedId) -> Concern:
    """Returns the note that the intervals hold for the audited groups of the column, and not for new ones."""
    assert column.for_new_groups is not None and column.metric is not None
    return Concern(
        severity="note",
        model=None,
        message=_(
            "The model's errors differ by “{column}”. The intervals hold for the {groups:,} groups that "
            "were audited; for new ones, its {what} could be anything from {range}.",
            column=column.column,
            groups=column.groups,
            what=plain_name(result.metric(column.metric)),
            range=span(column.for_new_groups),
        ),
        advice=_(
            'Say whether the model will meet new ones (--cluster "{column}"), or only these '
            "(--cluster none).",
            column=column.column,
        ),
        evidence=_evidence(result, column),
    )


def _evidence(result: Result, column: RepeatedId) -> str:
    """Returns the headline's interval with the column's groups resampled, and the design effect."""
    assert column.for_new_groups is not None and column.metric is not None
    return _(
        "With the {groups:,} groups of {column} resampled, {label} is {estimate}. The design effect on the "
        "loss is {design_effect} ({p}).",
        groups=column.groups,
        column=column.column,
        label=result.metric(column.metric).label,
        estimate=with_span(column.for_new_groups),
        design_effect=number(column.design_effect, 1),
        p=p_value(column.p_value),
    )


def _needs_of(column: RepeatedId, result: Result) -> Needs:
    """Returns the rows, in groups of today's size, that would settle the column's design effect."""
    effect, highest = column.design_effect, column.highest_effect or 1
    # Only the upper end is stored, so the lower one mirrors it.
    interval = Interval(value=effect, low=2 * effect - highest, high=highest)
    return to_settle([Doubt(interval, lambda value: value >= DESIGN_EFFECT_THAT_MATTERS, sound=1)], result)


RULES: tuple[Rule, ...] = (
    Rule(
        code=DEPENDENT_ROWS,
        question=N_("Do the intervals allow for correlation between {cases}?"),
        fires_when=(
            "Resampling the groups of a column would raise the headline's variance by a factor of "
            f"{DESIGN_EFFECT_THAT_MATTERS} or more. A note, with the interval for new groups, for [groups "
            "that may be a sample](intervals.md#groups-that-may-be-a-sample) and at least double the "
            "variance of the loss. A warning for a column that [marks "
            "repeats](intervals.md#repeated-cases) and was not resampled by; after --cluster none it "
            "leaves the verdict alone. Also a warning when gaps in the column that was resampled by could "
            "hide such a factor."
        ),
        check=_dependent_rows,
        applies=_applies,
        doubts_audit=True,
        undecided_when=(
            "A column has many small groups, as ids do, and its design effect could be that large."
        ),
        priority=Priority.BACKGROUND,
    ),
)
