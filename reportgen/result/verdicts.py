"""Records of what the audit concludes: findings and requirements."""

from typing import Literal

from reportgen.result.base import Code, Record, Severity, Verdict
from reportgen.result.scores import Slice


class Finding(Record):
    code: Code
    severity: Severity
    model: str | None
    message: str
    """For page one: no jargon."""
    advice: str
    evidence: str
    """The figures behind it, for a statistician."""
    waived: str | None = None
    """The written reason."""
    names_model: bool = False
    """The message itself says which model it is about."""
    doubts_audit: bool = False
    """It puts the figures themselves in doubt, so no requirement passes unless it is waived."""
    slices: list[Slice] = []
    """Those that it is about, the worst first."""
    is_expected: bool = False
    """A note that explains a figure and names no fault, so it does not count against `no CODE`."""


class Check(Record):
    code: Code
    question: str
    status: Literal["fired", "explained", "passed", "undecided", "skipped"]
    """Explained: it would have fired, but another finding names the same cause. Passed: the fault is ruled
    out at the size that matters. Undecided: it ran, and neither found the fault nor ruled it out."""
    reason: str | None = None


class Requirement(Record):
    rule: str
    """As the user wrote it."""
    description: str
    """The same in plain words."""
    metric: str | None = None
    verdict: Verdict
    explanation: str
    is_plain: bool = False
    """The verdict follows from the overall score's interval alone."""
    rows_to_settle: int | None = None
    depends_on_groups: str | None = None
    """It would pass for the groups of this column that were audited, but not for new ones. `--cluster`
    says which are meant."""
