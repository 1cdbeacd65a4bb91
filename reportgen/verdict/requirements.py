"""Acceptance criteria, from text. docs/scheduling.md gives the grammar."""

import math
import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from reportgen.errors import InputError, flag
from reportgen.inputs.names import name_key, suggestion
from reportgen.metrics.catalogue import traits_of
from reportgen.result.base import Severity
from reportgen.result.data import ModelInfo
from reportgen.result.fairness import MEASURE_NAMES
from reportgen.result.scores import MetricInfo
from reportgen.wording import _

MAX_RULE_LENGTH = 500
PSI, REFERENCE = "psi", "reference"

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
    fewest_rows: int = 0
    """Smaller slices are not judged."""
    is_percent: bool = False
    at_most: float | None = None
    """For `between`, whose lower bound is `bound`."""

    @property
    def limits(self) -> list[tuple[Operator, float]]:
        first = self.operator, self.bound
        return [first] if self.at_most is None else [first, ("<=", self.at_most)]

    @property
    def is_on_groups(self) -> bool:
        return self.metric.lower() in MEASURE_NAMES

    @property
    def is_on_drift(self) -> bool:
        return self.metric.lower() == PSI

    def is_about(self, column: str) -> bool:
        return self.every_slice and name_key(self.column or column) == name_key(column)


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

    def resolved(
        self, models: Sequence[str], reviewed: str, has_reference: bool = False
    ) -> tuple[str | None, float]:
        """The model that is meant, or None for the previous run, and the bound on the difference."""
        if self.against is None:
            return None, self.bound
        others = [name for name in models if name != reviewed]
        for name, bound in ((self.whole_name, 0.0), (self.against, self.bound)):
            if name in others:
                return name, bound
        if has_reference and re.fullmatch(f"(the )?{REFERENCE}", self.against, re.IGNORECASE):
            return REFERENCE, self.bound
        choices = ", ".join([*others, "previous (the last run)", f"reference (with {flag('reference')})"])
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
_BETWEEN = re.compile(
    r"(?P<metric>[^\W\d][\w -]*?)(?: is)? between "
    rf"(?P<low>[+-]? ?{_NUMBER}) ?(?P<percent>%)? and (?P<rest>.+)",
    re.IGNORECASE,
)
_BOUND = re.compile(
    rf"(?P<number>[+-]? ?{_NUMBER}) ?(?P<percent>%)?"
    r"(?P<slices> (?:(?:in|on|for) (?:every|each|all)|per) (?:slices?(?: of (?P<of>.+))?|(?P<each>.+))"
    r"| by (?P<by>.+))?",
    re.IGNORECASE,
)
_SIZE = re.compile(r" (?:of|with) at least ([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,9}) rows?\b", re.IGNORECASE)
_DIFFERENCE = re.compile(
    rf"(?P<name>\"[^\"]+\"|'[^']+'|[^\W\d][^<>=≤≥%,]*?)(?: ?(?P<margin>[+-] ?{_NUMBER}))?", re.IGNORECASE
)
_NO_FINDINGS = re.compile(r"no (?P<what>[a-z][a-z_-]*)(?: findings?)?", re.IGNORECASE)
_PREVIOUS_RUN = re.compile(r"(?:the )?(?:previous(?: run)?|last run)", re.IGNORECASE)
_FORMS = (
    'Write one criterion like "roc_auc >= 0.8", "recall >= 70% in every slice", "rmse <= old + 0.1", '
    '"oe_ratio between 0.8 and 1.25", "accuracy >= previous - 0.02" or "no critical findings".'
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
    if match := _BETWEEN.fullmatch(text):
        upper = _comparison(rule, f"{match['metric']} <= {match['rest']}")
        if isinstance(upper, Bound):
            if bool(match["percent"]) != upper.is_percent:
                raise InputError(f"The requirement {rule!r} has % on one bound only. Write both alike.")
            lower = _finite(match["low"], rule) / (100 if upper.is_percent else 1)
            if lower >= upper.bound:
                raise InputError(f"The requirement {rule!r} can never be met. Put the lower bound first.")
            return replace(upper, operator=">=", bound=lower, at_most=upper.bound)
    elif criterion := _comparison(rule, text):
        return criterion
    raise InputError(f"Cannot read the requirement {rule!r}. {_hint(text)}")


def _comparison(rule: str, text: str) -> Bound | Difference | None:
    if match := _COMPARISON.fullmatch(text):
        metric = _underscored(match["metric"])
        operator = _OPERATORS[match["operator"]]
        size = _SIZE.search(match["rest"])
        rest = match["rest"].replace(size[0], "", 1) if size else match["rest"]
        if (bound := _BOUND.fullmatch(rest)) and (bound["slices"] or not size):
            value = _finite(bound["number"], rule) / (100 if bound["percent"] else 1)
            column = bound["of"] or bound["each"] or bound["by"]
            fewest = int(size[1].replace(",", "")) if size else 0
            slices = bool(bound["slices"]), column and _unquoted(column), fewest
            return Bound(rule, metric, operator, value, *slices, bool(bound["percent"]))
        if other := _DIFFERENCE.fullmatch(match["rest"]):
            against = None if _PREVIOUS_RUN.fullmatch(other["name"]) else _unquoted(other["name"])
            margin = _finite(other["margin"] or "0", rule)
            return Difference(rule, metric, operator, margin, against, match["rest"])
    return None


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


def is_required_in(criteria: Iterable[Criterion], metric: str, column: str) -> bool:
    """Whether the metric must hold in every slice of the column."""
    return any(isinstance(c, Bound) and c.is_about(column) and _names(c, metric) for c in criteria)


def _names(criterion: Bound | Difference, metric: str) -> bool:
    return _underscored(metric).lower() == criterion.metric.lower()


def _underscored(name: str) -> str:
    return re.sub("[ -]", "_", name)


def metrics_named(criteria: Iterable[Criterion]) -> list[str]:
    """Those that the audit must compute."""
    return [
        c.metric
        for c in criteria
        if c.metric and not (isinstance(c, Bound) and (c.is_on_groups or c.is_on_drift))
    ]


def metric_of(criterion: Bound | Difference, metrics: Sequence[MetricInfo]) -> MetricInfo:
    if isinstance(criterion, Bound) and criterion.is_on_drift:
        return MetricInfo(name=PSI, label="PSI", plain="PSI", direction="lower", lowest=0)
    if isinstance(criterion, Bound) and criterion.is_on_groups:
        name = criterion.metric.lower()
        label, is_ratio = _(MEASURE_NAMES[name]), name.endswith("ratio")
        limits: dict[str, Any] = {"lowest": 0.0} if is_ratio else {"lowest": -1.0, "highest": 1.0}
        return MetricInfo(
            name=name, label=label[:1].upper() + label[1:], plain=label, direction=None, **limits
        )
    for info in metrics:
        if _names(criterion, info.name):
            return info
    hint = suggestion(criterion.metric, [info.name for info in metrics], "metrics")
    raise InputError(f"The requirement {criterion.rule!r} names no metric of this audit. {hint}")


def check_requirements(
    criteria: Iterable[Criterion],
    metrics: Sequence[MetricInfo],
    models: Sequence[ModelInfo],
    reviewed: str,
    slice_columns: Collection[str],
    protected: Collection[str] = (),
    *,
    has_reference: bool = False,
) -> None:
    """Refuses a criterion that names what the audit lacks, or whose bound could not fail or be met."""
    for criterion in criteria:
        if isinstance(criterion, NoFindings):
            continue
        info = metric_of(criterion, metrics)
        problem = f"The requirement {criterion.rule!r}"
        if isinstance(criterion, Difference):
            margin = criterion.resolved([model.name for model in models], reviewed, has_reference)[1]
            _check_margin(problem, margin, info)
            continue
        for sign, bound in criterion.limits:
            _check_bound(problem, replace(criterion, operator=sign, bound=bound), info)
        if criterion.is_on_drift and criterion.bound >= 5:
            raise InputError(f"{problem} looks like a percentage. Did you mean {criterion.bound / 100:g}?")
        if criterion.is_on_groups:
            _check_groups(problem, criterion, protected)
        if (
            criterion.column
            and slice_columns
            and name_key(criterion.column) not in map(name_key, slice_columns)
        ):
            hint = suggestion(criterion.column, sorted(slice_columns), f"{flag('by')} columns")
            raise InputError(f"{problem} names a column that is not in {flag('by')}. {hint}")


def _check_bound(problem: str, criterion: Bound, info: MetricInfo) -> None:
    bound, name = criterion.bound, info.name
    hint = f"Did you mean {bound:g}%?" if 1 <= bound <= 100 and not criterion.is_percent else ""
    if info.highest is not None and bound > info.highest:
        raise InputError(
            f"{problem} is out of range: {name} is at most {info.highest:g}. {hint or 'Lower it.'}"
        )
    if info.lowest is not None and bound < info.lowest:
        raise InputError(f"{problem} is out of range: {name} is at least {info.lowest:g}. Raise it.")
    if info.perfect is not None and info.direction and info.sign * (bound - info.perfect) > 0:
        raise InputError(
            f"{problem} is out of range: a perfect model scores {info.perfect:g} on {name}, and "
            f"{info.direction} is better."
        )
    if bound == (info.lowest if criterion.operator[0] == ">" else info.highest):
        raise InputError(
            f"{problem} cannot fail, since {bound:g} is the limit of {name}. Set a bound inside its range."
        )
    if criterion.is_percent and criterion.operator[0] == ">" and info.highest == 1 and 0 < bound < 0.01:
        raise InputError(
            f"{problem} asks for only {bound:g}, which would hardly ever fail. Did you mean {100 * bound:g}, "
            f"without the % sign? If you do mean {bound:g}, write that."
        )
    if bound >= traits_of(info).percent_from and not criterion.is_percent:
        raise InputError(
            f"{problem} looks like a percentage, but {name} is a plain number, and a bound of {bound:g} "
            f"would hardly ever fail. Did you mean {bound:g}%? If you do mean {bound:g}, write "
            f"{100 * bound:g}%."
        )


def _check_groups(problem: str, criterion: Bound, protected: Collection[str]) -> None:
    if not protected or name_key(criterion.column or next(iter(protected))) not in map(name_key, protected):
        raise InputError(
            f"{problem} compares groups. Name their column with {flag('protected')}, and give "
            f"{flag('favourable')}."
        )
    if criterion.bound >= 10 and not criterion.is_percent:
        raise InputError(f"{problem} looks like a percentage. Did you mean {criterion.bound:g}%?")
    if criterion.metric.lower().endswith("gap") and criterion.at_most is None:
        size = abs(criterion.bound)
        raise InputError(
            f"{problem} would pass any gap in the other direction, since a gap has a sign. Write "
            f'"{criterion.metric} between {-size:g} and {size:g}".'
        )


def _check_margin(problem: str, margin: float, info: MetricInfo) -> None:
    if abs(margin) >= (1 if info.highest == 1 else traits_of(info).percent_from):
        raise InputError(
            f"{problem} has a margin of {abs(margin):g}, which looks like percentage points. A margin is in "
            f"the metric's own units: write {abs(margin) / 100:g}."
        )
