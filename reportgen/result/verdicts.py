"""Records of what the audit concludes: findings, requirements and changes since the last run."""

from typing import Literal

from reportgen.result.base import Interval, Outcome, Range, Record, Severity, Verdict
from reportgen.result.performance import Slice


class Finding(Record):
    code: str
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
    code: str
    question: str
    status: Literal["fired", "explained", "passed", "undecided", "skipped"]
    """Explained: it would have fired, but another finding names the same cause. Passed: the fault is ruled
    out at the size that matters. Undecided: it ran, and the rows are too few to rule the fault out."""
    reason: str | None = None


class Requirement(Record):
    rule: str
    """As the user wrote it."""
    description: str
    """The same in plain words."""
    metric: str | None = None
    verdict: Verdict
    explanation: str
    rows_to_settle: int | None = None


class Change(Interval):
    """This run's metric less the last run's. The interval is adjusted for `family` metrics."""

    metric: str
    before: float
    now: float
    outcome: Outcome | None
    family: int = 1
    unadjusted: Range | None = None
    """The interval for this metric alone, on which a requirement is judged."""


class SinceLastRun(Record):
    previous_created: str
    """When the run that is compared with was made."""
    incomparable: str | None = None
    """Why the two runs' metrics were not compared."""
    same_data: bool = False
    """The input is the same as in the latest stored run."""
    repeated: bool = False
    """So are the figures. The comparison is then with the run before the repeats, if there is one."""
    notes: list[str] = []
    """Sentences that the reader needs beside the changes: another model, a damaged run passed over."""
    changes: list[Change] = []
    new_findings: list[str] = []
    gone_findings: list[str] = []
    prevalence_shift: Interval | None = None
    score_shift: float | None = None
    """The largest gap between the two runs' distribution functions of the score."""
    score_shift_floor: float | None = None
    """The gap that chance alone stays under."""
