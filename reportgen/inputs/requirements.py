"""Acceptance criteria, from text. docs/scheduling.md gives the grammar."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from reportgen.errors import InputError
from reportgen.inputs.names import name_key, suggestion
from reportgen.result.base import Severity
from reportgen.result.data import ModelInfo
from reportgen.result.performance import MetricInfo

MAX_RULE_LENGTH = 500

Operator = Literal[">=", ">", "<=", "<"]


@dataclass(frozen=True)
class Bound:
    """`recall >= 0.8`, on all rows or in every slice."""

    rule: str
    metric: str
    operator: Operator
    bound: float
    every_slice: bool = False
    column: str | None = None
    """The one `--by` column whose slices are meant; None for all of them."""


@dataclass(frozen=True)
class Difference:
    """`recall >= old - 0.01`: the metric, less that of `against`, is held to `bound`."""

    rule: str
    metric: str
    operator: Operator
    bound: float
    against: str | None
    """A model's name; None for the previous run."""
    whole_name: str
    """All that follows the operator, since `v-2` may be a model's name and not `v` less 2."""

    def resolved(self, models: Sequence[str], reviewed: str) -> tuple[str | None, float]:
        """The model that is meant, or None for the previous run, and the bound on the difference."""
        if self.against is None:
            return None, self.bound
        others = [name for name in models if name != reviewed]
        for name, bound in ((self.whole_name, 0.0), (self.against, self.bound)):
            if name in others:
                return name, bound
        choices = ", ".join([*others, "previous (the last run)"])
        raise InputError(
            f"The requirement {self.rule!r} must compare {reviewed}, the model under review, with another. "
            f"In place of {self.against!r}, use a number or one of: {choices}."
        )


@dataclass(frozen=True)
class NoFindings:
    """`no critical findings`, or `no performance-drop`."""

    rule: str
    severity: Severity | None = None
    code: str | None = None
    metric: None = None


Criterion = Bound | Difference | NoFindings

_OPERATORS: dict[str, Operator] = {
    **{">=": ">=", "=>": ">=", "≥": ">=", ">": ">"},
    **{"<=": "<=", "=<": "<=", "≤": "<=", "<": "<"},
}
_SEVERITIES: dict[str, Severity] = {
    **{"critical": "critical", "warning": "warning", "warnings": "warning"},
    **{"note": "note", "notes": "note", "findings": "note"},
}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?"
_COMPARISON = re.compile(rf"(?P<metric>[^\W\d][\w -]*?) ?(?P<operator>{'|'.join(_OPERATORS)}) ?(?P<rest>.+)")
_BOUND = re.compile(
    rf"(?P<number>[+-]? ?{_NUMBER}) ?(?P<percent>%)?"
    r"(?P<slices> (?:(?:in|on|for) (?:every|each|all)|per) (?:slices?(?: of (?P<of>.+))?|(?P<each>.+))"
    r"| by (?P<by>.+))?",
    re.IGNORECASE,
)
_DIFFERENCE = re.compile(
    rf"(?P<name>\"[^\"]+\"|'[^']+'|[^\W\d][^<>=≤≥%,]*?)(?: ?(?P<margin>[+-] ?{_NUMBER}))?", re.IGNORECASE
)
_NO_FINDINGS = re.compile(r"no (?P<what>[a-z][a-z_-]*)(?: findings?)?", re.IGNORECASE)
_PREVIOUS_RUN = re.compile(r"(?:the )?(?:previous(?: run)?|last run)", re.IGNORECASE)
_FORMS = (
    'Write one criterion like "roc_auc >= 0.8", "recall >= 70% in every slice", "rmse <= old + 0.1", '
    '"accuracy >= previous - 0.02" or "no critical findings".'
)


def parse_requirements(rules: Iterable[str]) -> list[Criterion]:
    return [parse_requirement(rule) for rule in rules]


def parse_requirement(rule: str) -> Criterion:
    if len(rule) > MAX_RULE_LENGTH:
        raise InputError(f"A requirement is over {MAX_RULE_LENGTH} characters long. {_FORMS}")
    text = " ".join(rule.replace("−", "-").split())
    if match := _NO_FINDINGS.fullmatch(text):
        what = match["what"].lower().replace("_", "-")
        return NoFindings(rule, _SEVERITIES[what]) if what in _SEVERITIES else NoFindings(rule, code=what)
    if match := _COMPARISON.fullmatch(text):
        metric = re.sub("[ -]", "_", match["metric"])
        operator = _OPERATORS[match["operator"]]
        if bound := _BOUND.fullmatch(match["rest"]):
            value = _finite(bound["number"], rule) / (100 if bound["percent"] else 1)
            column = bound["of"] or bound["each"] or bound["by"]
            return Bound(rule, metric, operator, value, bool(bound["slices"]), column and _unquoted(column))
        if other := _DIFFERENCE.fullmatch(match["rest"]):
            against = None if _PREVIOUS_RUN.fullmatch(other["name"]) else _unquoted(other["name"])
            margin = _finite(other["margin"] or "0", rule)
            return Difference(rule, metric, operator, margin, against, match["rest"])
    raise InputError(f"Cannot read the requirement {rule!r}. {_hint(text)}")


def _finite(text: str, rule: str) -> float:
    value = float(text.replace(" ", ""))
    if not math.isfinite(value):
        raise InputError(f"The number in the requirement {rule!r} is too large. Use a smaller one.")
    return value


def _unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 2 and name[0] == name[-1] and name[0] in "'\"" else name


def _hint(text: str) -> str:
    if re.fullmatch(r"\w+", text):
        return f'It has no bound; in a shell, put it in quotes, or ">" redirects the output. {_FORMS}'
    if re.search(r"\d,\d", text):
        return "Write numbers with a decimal point and no commas, such as 0.8."
    if re.search(r"\w ?[+-] ?[\d.]+ ?%$", text):
        return "A margin is in the metric's own units: write 0.02 for two percentage points."
    if "=" in text and not re.search("[<>]", text):
        return "An interval never equals one number: use >=, >, <= or <."
    return _FORMS


def metric_of(criterion: Bound | Difference, metrics: Sequence[MetricInfo]) -> MetricInfo:
    for info in metrics:
        if info.name.lower() == criterion.metric.lower():
            return info
    hint = suggestion(criterion.metric, [info.name for info in metrics], "metrics")
    raise InputError(f"The requirement {criterion.rule!r} names no metric of this audit. {hint}")


def check_requirements(
    criteria: Iterable[Criterion],
    metrics: Sequence[MetricInfo],
    models: Sequence[ModelInfo],
    reviewed: str,
    slice_columns: Collection[str],
) -> None:
    """Refuses a criterion that names what the audit lacks, or whose bound no model could be on."""
    for criterion in criteria:
        if isinstance(criterion, NoFindings):
            continue
        info = metric_of(criterion, metrics)
        if isinstance(criterion, Difference):
            criterion.resolved([model.name for model in models], reviewed)
            continue
        problem = f"The requirement {criterion.rule!r}"
        if info.highest is not None and criterion.bound > info.highest:
            hint = f"Did you mean {criterion.bound:g}%?" if criterion.bound <= 100 else "Lower the bound."
            raise InputError(f"{problem} is out of range: {info.name} is at most {info.highest:g}. {hint}")
        if info.lowest is not None and criterion.bound < info.lowest:
            raise InputError(f"{problem} is out of range: {info.name} is at least {info.lowest:g}. Raise it.")
        if (
            criterion.column
            and slice_columns
            and name_key(criterion.column) not in map(name_key, slice_columns)
        ):
            hint = suggestion(criterion.column, sorted(slice_columns), "--by columns")
            raise InputError(f"{problem} names a column that is not in --by. {hint}")
