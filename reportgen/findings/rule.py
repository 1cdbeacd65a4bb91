"""What a check is."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.result.audit import Result
from reportgen.result.base import Code, Severity
from reportgen.result.scores import Slice


class CannotCheck(Exception):
    """The check bears on this audit but could not run; the report lists it with this reason."""


class Undecided(Exception):
    """The check ran and found nothing about the model under review, but cannot rule the fault out."""


@dataclass(frozen=True)
class Concern:
    """A finding before it has its rule's code."""

    severity: Severity
    model: str | None
    message: str
    advice: str
    evidence: str
    explained_by: tuple[Code, ...] = ()
    """As on the rule, for this concern alone."""
    names_model: bool = False
    """The message says which model it is about."""
    is_benign: bool = False
    """Though its rule doubts the audit, this one does not."""
    slices: Sequence[Slice] = ()
    is_expected: bool = False
    """It explains a figure and names no fault, so the check goes on as if it had not been raised."""


@dataclass(frozen=True)
class Rule:
    code: Code
    question: str
    """In plain words, such that passing means yes."""
    fires_when: str
    """The exact condition, for docs/findings.md."""
    check: Callable[[Result], Iterable[Concern]]
    applies: Callable[[Result], bool] = lambda result: True
    """A check that does not apply is not listed at all."""
    explained_by: tuple[Code, ...] = ()
    """Codes that name the same cause: this one stays silent for a model that has one of them."""
    doubts_audit: bool = False
    """Its warnings put the figures themselves in doubt, so that no requirement passes until it is waived."""
    undecided_when: str | None = None
    """For docs/findings.md. None where the check is of a plain fact about the rows."""
    labels: Literal["none", "some", "all"] = "some"
    """Which it needs. With all, it is undecided while the labelled rows differ from the others."""
    passes_undecided: bool = False
    """`no CODE` asks only that the fault is not proven."""
