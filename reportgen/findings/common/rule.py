"""What a rule is.

A topic offers its rules as `RULES` in `findings/<topic>.py`, and nothing else has to list them:

    def _few_rows(result: Result) -> Iterator[Concern]:
        if result.rows < 50:
            yield Concern(severity="warning", model=None, message=..., advice=..., evidence=...)

    RULES = (
        Rule(
            code=FEW_ROWS,
            question=N_("Are there enough {cases}?"),
            fires_when="There are under 50 rows.",
            check=_few_rows,
        ),
    )

A check compares the result's figures with limits, and computes no statistics. It ends in one of four ways:

- It yields a `Concern` for each fault that it finds, and the report shows these as findings.
- It yields nothing, and passes. That claims that a fault of a size that matters is ruled out.
- It raises `Undecided`, if it finds no fault but cannot rule one out. That says what it `Needs`.
- It raises `CannotCheck`, if the result lacks what it needs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import Literal

from reportgen.result.audit import Result
from reportgen.result.base import Code, Severity
from reportgen.result.scores import Slice


class CannotCheck(Exception):
    """The check bears on this audit but could not run; the report lists it with this reason."""


@dataclass(frozen=True)
class Needs:
    """What would settle an undecided check. `settling.to_settle` works it out from the check's intervals."""

    rows: int | None = None
    """About this many rows in all would settle it four times in five."""
    other: str | None = None
    """A sentence on what is lacking besides rows, or in their place."""


class Undecided(Exception):
    """The check ran and found nothing about the model under review, but cannot rule the fault out."""

    def __init__(self, reason: str, needs: Needs) -> None:
        super().__init__(reason)
        self.needs = needs


class Priority(IntEnum):
    """Orders the checks, and findings of equal severity. Rules of one priority follow the order of topics."""

    VALIDITY = auto()
    """The scores may not be what they seem, or the model may have no skill at all."""
    OPTIMISM = auto()
    """A choice made on the scored rows flatters the scores."""
    OVERSIGHT = auto()
    """Those who answer for the model must hear of it, as of a change since the last run or unfairness."""
    BIAS = auto()
    """The predictions run too high or too low."""
    WEAKNESS = auto()
    """The model falls short in some other way. This is the default."""
    CALIBRATION = auto()
    """The probabilities cannot be read as chances, though the model may still rank well."""
    BACKGROUND = auto()
    """It concerns the sample, the precision of the audit, or how the model was trained."""


@dataclass(frozen=True)
class Concern:
    """One fault that a check found. It becomes a `Finding`, unless another finding names its cause."""

    severity: Severity
    model: str | None
    """The model that it is about, or None if it is about the data or all the models."""
    message: str
    """What is wrong, without jargon, since page one may show it."""
    advice: str
    """What to do about it."""
    evidence: str
    """The figures behind it, for a statistician."""
    explained_by: tuple[Code, ...] = ()
    """Further codes that name the same cause, as `Rule.explained_by` does, for this concern alone."""
    names_model: bool = False
    """The message says which model it is about."""
    is_benign: bool = False
    """This concern leaves the verdict alone, though its rule has `doubts_audit`."""
    slices: Sequence[Slice] = ()
    """The slices that it is about, the worst first."""
    is_expected: bool = False
    """It explains a figure and names no fault, so the check goes on as if it had not been raised."""


@dataclass(frozen=True)
class Rule:
    """One question that an audit asks of its result. Only the first four fields are required."""

    code: Code
    """The name by which users waive it or require `no CODE`: a constant in `result/<topic>.py`."""
    question: str
    """The question in plain words, marked with `N_`, and put so that passing means yes."""
    fires_when: str
    """The exact condition for a finding, which docs/findings.md quotes."""
    check: Callable[[Result], Iterable[Concern]]
    """Yields the faults that it finds, or raises `Undecided` or `CannotCheck`."""
    applies: Callable[[Result], bool] = lambda result: True
    """Returns whether the rule bears on this audit. If not, it leaves no trace in the result."""
    priority: Priority = Priority.WEAKNESS
    explained_by: tuple[Code, ...] = ()
    """Codes that name the same cause: this one stays silent for a model that has one of them."""
    doubts_audit: bool = False
    """Its warnings put the figures themselves in doubt, so that no requirement passes until it is waived."""
    undecided_when: str | None = None
    """The condition for `Undecided`, which docs/findings.md quotes. A check of a plain fact has none."""
    labels: Literal["none", "some", "all"] = "some"
    """How many rows must have a true outcome. With "none" it also runs on unlabelled data. With "all" it is
    undecided while the labelled rows differ from those that still wait for an outcome."""
    sees_every_run: bool = False
    sees_first_run_only: bool = False
    """Its figures are measured for the first of a group's training runs alone, so it clears no group."""
    passes_undecided: bool = False
    """`no CODE` passes even if the check is undecided, since it asks only that the fault is not proven."""
