"""The rule on watched columns that look like a broken data feed."""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule
from reportgen.result.audit import Result
from reportgen.result.breaks import BROKEN_INPUT, Break, amounts, named
from reportgen.result.digits import percent
from reportgen.wording import N_, _, listed, quoted, sentences


def _described(found: Break) -> str:
    """Returns a sentence on what has happened to the column."""
    if found.kind == "rescaled":
        message = N_("Its typical size is {now}, against {before} before, as if its unit had changed.")
    elif found.kind == "renamed":
        message = N_("Its value {old} has gone, and {value} has taken its place in {now} of the {cases}.")
    elif found.kind == "empty":
        message = N_("It is empty in {now} of the {cases}, against at most {before} before.")
    else:
        message = N_("It is {value} in {now} of the {cases}, against at most {before} before.")
    before, now = amounts(found)
    return _(
        message, value=quoted(found.value or ""), old=quoted(found.old_value or ""), now=now, before=before
    )


def _broken_input(result: Result) -> Iterator[Concern]:
    """Yields one concern about all the broken columns, which leads with the first."""
    breaks = result.standing_breaks
    if not breaks:
        lacking = [column.reason for column in result.uncompared if not column.is_output]
        if lacking:
            raise CannotCheck(sentences(*lacking[:3]))
        return
    first, *others = breaks
    is_doubtful = all(found.may_be_population for found in breaks)
    yield Concern(
        severity="warning"
        if all(one.may_be_population or one.may_be_intended for one in breaks)
        else "critical",
        model=None,
        message=sentences(
            named(first),
            _described(first),
            not first.is_new and _("It was broken in the last run too."),
            others
            and _("Also broken: {columns}.", columns=listed([quoted(one.column) for one in others], 3)),
        ),
        advice=sentences(
            _(
                "Check the feed of {column}, mend it, and score these {cases} again.",
                column=quoted(first.column),
            ),
            is_doubtful and _("If the {cases} really are all of this kind, waive this."),
            first.may_be_intended and _("If the new version expects this, nothing is wrong."),
        ),
        evidence=_(
            "It affects about {share} of the {cases}. The earlier rows are those of {run}.",
            share=percent(max(round(first.share, 2), 0.01)),
            run=first.against,
        ),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=BROKEN_INPUT,
        question=N_("Do the watched inputs look intact?"),
        fires_when=(
            "A column of --watch has become empty, constant, piled on one value or rescaled, overall or "
            "within a slice, or one of its categories has a new name. It must show against the fixed point "
            "and against the latest run in which the column was sound. Critical, or a warning if the "
            "column's one value was a common category before, or if new units or names come with a "
            "new version."
        ),
        check=_broken_input,
        applies=lambda result: bool(result.columns_checked),
        labels="none",
        priority=Priority.VALIDITY,
    ),
)
