"""The appendix that lists every check, and how it ended."""

from collections import Counter

from reportgen.render.display import Display, Section
from reportgen.render.shared.text import flags_in
from reportgen.render.table import records_table
from reportgen.result.audit import Result
from reportgen.result.verdicts import Check
from reportgen.wording import N_, _, listed, n_


def conclusion(result: Result) -> str:
    """Returns how many checks ended in each way, or an empty text if there were none."""
    total = len(result.checks)
    if not total:
        return ""
    counts = Counter[str](check.status for check in result.checks)
    if total > 1 and counts["passed"] == total:
        return _("All {total} checks passed.", total=total)
    phrases = {
        "passed": _("{n} passed", n=counts["passed"]),
        "fired": _("{n} led to a finding", n=counts["fired"]),
        "explained": _("{n} pointed to the same cause", n=counts["explained"]),
        "undecided": _("{n} could not be settled by these data", n=counts["undecided"]),
        "skipped": _("{n} could not run", n=counts["skipped"]),
    }
    parts = listed(phrase for status, phrase in phrases.items() if counts[status])
    return _("Of {checks}, {parts}.", checks=n_("{n} check", "{n} checks", total), parts=parts)


def options_advised(result: Result) -> dict[str, list[str]]:
    """Returns the options that the body leaves out of its findings, by the findings' codes."""
    options: dict[str, list[str]] = {}
    for finding in result.ranked_findings():
        for flags in flags_in(" ".join((finding.message, finding.evidence, finding.advice))):
            if flags not in options.setdefault(finding.code, []):
                options[finding.code].append(flags)
    return options


DISPLAY = Display(
    appendix=Section("checks", N_("All checks"), conclusion),
    tables=[records_table("checks", Check, lambda result: result.checks)],
)
