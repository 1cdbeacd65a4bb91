"""The rule on rows that were left out of the audit."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Priority, Rule
from reportgen.result.audit import Result
from reportgen.result.data import ROWS_DROPPED, DropReason, Unpredicted
from reportgen.result.digits import percent
from reportgen.tasks import task_of
from reportgen.wording import N_, _, listed, rows, sentences, with_figure

MOST_UNPREDICTED = 0.05
"""If a larger share of the rows lacks a prediction, the scores may be skewed."""
MOST_DROPPED = 0.2
"""Leaving out a larger share of the rows, for any reason, deserves a warning."""
UNEVEN_GAPS = 0.01
"""Under this p-value, missing predictions gather in a group by more than chance."""


def _gathered_gaps(result: Result) -> Unpredicted | None:
    """Returns the first group in which missing predictions gather, or None.

    Among many groups some stand out by chance, but the two classes of a binary task are not many.
    """
    for group in result.data.unpredicted:
        is_binary_class = (
            task_of(result).has_positive_class and group.slice is None and group.share > 2 * MOST_UNPREDICTED
        )
        gathers_by_weight = group.share > 2 * group.missing / group.rows  # the rows that lack one are heavy
        is_clear = group.p_value < UNEVEN_GAPS or gathers_by_weight
        if group.share > MOST_UNPREDICTED and (is_binary_class or is_clear):
            return group
    return None


def _lacking(result: Result, group: Unpredicted) -> str:
    """Returns a sentence on how many of the group's rows have no prediction."""
    conditions = []
    if group.truth is not None:
        conditions.append((result.data.truth, group.truth))
    if group.slice:
        conditions.append((group.slice.column, group.slice.value))
    return _(
        "Where {where}, {missing:,} of {rows} have no prediction.",
        where=listed(_("{column} is “{value}”", column=column, value=value) for column, value in conditions),
        missing=group.missing,
        rows=rows(group.rows),
    )


def _rows_dropped(result: Result) -> Iterator[Concern]:
    """Yields a concern if rows were left out. It doubts the audit only if missing predictions may skew it."""
    data = result.data
    no_concern: set[DropReason] = {"not data"}
    if result.pending and result.is_monitored:  # those are the concern of pending-labels
        no_concern.add("no truth")
    concerning = [reason for reason in data.drop_reasons if reason not in no_concern]
    dropped = sum(data.drop_reasons[reason] for reason in concerning)
    if not dropped:
        return
    share = data.share_dropped(*concerning)
    # Rows left out to keep a cluster on one side of the cut in time are no fault of the data.
    faulty = data.share_dropped(*(reason for reason in concerning if reason != "across the cut"))
    gathered = _gathered_gaps(result)
    skews = data.unpredicted_share > MOST_UNPREDICTED or gathered is not None
    is_grave = skews or faulty > MOST_DROPPED
    if data.unpredicted_share:
        advice = _(
            "Find out why the model gave no answer for some {cases}: if they are the hard ones, it looks "
            "better here than it is."
        )
    elif faulty:
        advice = _("Check that the rows left out are not different in kind from the rest.")
    else:
        advice = _(
            "Nothing, if the model is meant for new groups: this keeps the test fair. If it will "
            "only meet groups that it knows, use every row by naming no groups (--cluster none)."
        )
    reasons = _("; ").join(
        with_figure(reason, f"{count:,}") for reason, count in data.dropped.items() if count
    )
    yield Concern(
        severity="warning" if is_grave else "note",
        model=None,
        message=sentences(
            _(
                "The audit leaves out {rows} ({share}), and says nothing about such cases.",
                rows=rows(dropped),
                share=percent(share),
            )
            if faulty
            else _(
                "The audit leaves out {rows} ({share}), so that no group is in both training and test.",
                rows=rows(dropped),
                share=percent(share),
            ),
            gathered and _lacking(result, gathered),
        ),
        advice=advice,
        evidence=_(
            "Of {rows_read:,} {cases} read: {reasons}. {share} of labelled {cases} have no prediction.",
            rows_read=data.rows_read,
            reasons=reasons,
            share=percent(data.unpredicted_share),
        ),
        is_benign=not skews,
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=ROWS_DROPPED,
        question=N_("Were all the chosen {cases} audited?"),
        fires_when=(
            f"Rows were left out. A warning when more than {MOST_UNPREDICTED:.0%} of the labelled rows lack "
            "a prediction, by count or by weight; or that share of a class, a tenth of the true values, a "
            f"slice or a class within a slice, beyond chance (p < {UNEVEN_GAPS} over all of them); or twice "
            "that share of either class of a binary task. Also a warning, but one that leaves the verdict "
            f"alone, when more than {MOST_DROPPED:.0%} of all rows are left out. Else a note. Rows left out "
            "to keep a cluster on one side of the cut in --time are listed, but never cause a warning."
        ),
        check=_rows_dropped,
        doubts_audit=True,
        labels="none",
        priority=Priority.BACKGROUND,
    ),
)
