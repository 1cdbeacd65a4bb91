"""Records of what the audit concludes: findings and requirements."""

from typing import Literal

from reportgen.result.base import Code, Record, Severity, Verdict
from reportgen.result.scores import Slice


class Finding(Record):
    """Something that needs attention, with its evidence and a next step."""

    code: Code
    severity: Severity
    model: str | None
    """This is the model that it is about. It is None if it is about the data or all the models."""
    message: str
    """This says what is wrong without jargon, since page one may show it."""
    advice: str
    """This says what to do about it."""
    evidence: str
    """This gives the figures behind it, for a statistician."""
    waived: str | None = None
    """If the user waived the finding, this is their written reason."""
    names_model: bool = False
    """The message itself says which model it is about."""
    doubts_audit: bool = False
    """It puts the figures themselves in doubt, so no requirement passes unless it is waived."""
    slices: list[Slice] = []
    """These are the slices that it is about, the worst first."""
    is_expected: bool = False
    """It is a note that explains a figure and names no fault, so it does not count against `no CODE`."""


class Check(Record):
    """A question that the audit asked of the model under review, and what came of it."""

    code: Code
    question: str
    status: Literal["fired", "explained", "passed", "undecided", "skipped"]
    """"fired" means that it raised a finding, and "explained" that another finding names the same cause.
    "passed" rules out a fault of a size that matters. "undecided" neither finds the fault nor rules it out.
    "skipped" means that it could not run."""
    reason: str | None = None
    """This says why it is explained, undecided or skipped."""
    rows_to_settle: int | None = None
    """About this many rows in all would settle an undecided check four times in five, for a sound model."""
    lacking: str | None = None
    """This says what an undecided check needs besides rows, or in their place."""
    doubts_audit: bool = False
    """It is undecided, and the fault that it leaves open would put the figures themselves in doubt."""


class Requirement(Record):
    """One of the user's acceptance criteria, with its verdict."""

    rule: str
    """This is the criterion as the user wrote it."""
    description: str
    """This says the same in plain words."""
    metric: str | None = None
    verdict: Verdict
    explanation: str
    """This gives the figures that led to the verdict."""
    is_plain: bool = False
    """The verdict follows from the overall score's interval alone."""
    rows_to_settle: int | None = None
    """If it is inconclusive, about this many rows in all would settle it."""
    depends_on_groups: str | None = None
    """It would pass for the groups of this column that were audited, but not for new ones. `--cluster`
    says which are meant."""
