"""The section that gives every finding in full."""

from collections import Counter
from collections.abc import Sequence

from reportgen.render.display import Display, Section
from reportgen.render.table import records_table
from reportgen.result.audit import Result
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, listed, n_


def conclusion(result: Result) -> str | None:
    """Returns how many findings there are of each severity, or None if there are none."""
    return _("The audit raised {raised}.", raised=counted(result.findings)) if result.findings else None


def counted(findings: Sequence[Finding]) -> str:
    """Returns a phrase such as "1 warning and 2 notes"."""
    kinds = Counter(finding.severity if finding.waived is None else "waived" for finding in findings)
    phrases = {
        "critical": n_("{n} critical finding", "{n} critical findings", kinds["critical"]),
        "warning": n_("{n} warning", "{n} warnings", kinds["warning"]),
        "note": n_("{n} note", "{n} notes", kinds["note"]),
        "waived": n_("{n} waived finding", "{n} waived findings", kinds["waived"]),
    }
    return listed(phrase for kind, phrase in phrases.items() if kinds[kind])


DISPLAY = Display(
    body=Section("findings", N_("Findings"), conclusion),
    tables=[records_table("findings", Finding, lambda result: result.findings, lists=["slices"])],
)
