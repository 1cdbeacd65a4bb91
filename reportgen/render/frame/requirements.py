"""The section on the user's requirements."""

from collections import Counter

from reportgen.render.display import Display, Section
from reportgen.render.table import records_table
from reportgen.result.audit import Result
from reportgen.result.verdicts import Requirement
from reportgen.wording import N_, _, listed, n_, sentences

MOST_ON_PAGE_ONE = 3
"""Page one explains this many requirements, the unmet ones first. It only names the others."""


def conclusion(result: Result) -> str | None:
    """Returns how the requirements came out, or None if there are none."""
    total = len(result.requirements)
    if not total:
        return None
    verdicts = Counter(requirement.verdict for requirement in result.requirements)
    failed, unsettled = verdicts["fail"], verdicts["inconclusive"]
    if not failed and not unsettled:
        # A job that loses its history folder passes like this every time, so the verdict itself says it.
        unchecked = _("No change was checked for, since the history holds no earlier run.")
        is_alone = result.is_monitored and not (result.since_last_run or result.since_reference)
        return sentences(_all_are_met(total), is_alone and unchecked)
    if not failed and result.doubts():
        return _("No requirement can pass while the audit itself is in doubt; see the findings.")
    if total == 1:
        return _("The requirement is not met.") if failed else _("These data cannot settle the requirement.")
    parts = []
    if failed:
        parts.append(n_("{n} is not met", "{n} are not met", failed))
    if unsettled:
        parts.append(_("{open} cannot be settled by these data", open=unsettled))
    return _("Of {total} requirements, {items}.", total=total, items=listed(parts))


def _all_are_met(total: int) -> str:
    """Returns the sentence that this many requirements are all met."""
    if total == 1:
        return _("The requirement is met.")
    if total == 2:
        return _("Both requirements are met.")
    return _("All {total} requirements are met.", total=total)


def _outgrow_page_one(result: Result) -> bool:
    """Returns whether more requirements are unmet than page one explains."""
    return sum(requirement.verdict != "pass" for requirement in result.requirements) > MOST_ON_PAGE_ONE


DISPLAY = Display(
    body=Section("requirements", N_("Requirements"), conclusion, earns_body=_outgrow_page_one),
    tables=[records_table("requirements", Requirement, lambda result: result.requirements)],
)
