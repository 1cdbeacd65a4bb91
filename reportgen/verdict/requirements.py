"""Reads acceptance criteria from text. docs/scheduling.md gives the grammar."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.errors import InputError, flag
from reportgen.inputs.names import name_key, suggestion
from reportgen.result.base import Code, Severity
from reportgen.result.changes import PERFORMANCE_DROP, DropCriteria
from reportgen.result.fairness import MEASURE_NAMES
from reportgen.result.scores import MetricInfo
from reportgen.wording import _, capital

MAX_RULE_LENGTH = 500
PSI, REFERENCE = "psi", "reference"

Operator = Literal[">=", ">", "<=", "<"]


@dataclass(frozen=True)
class Bound:
    """A bound on a score, such as `recall >= 0.8`, on all rows or in every slice."""

    rule: str
    """The criterion as the user wrote it."""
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
    """The upper bound of `between`, whose lower bound is `bound`."""

    @property
    def limits(self) -> list[tuple[Operator, float]]:
        """Returns the operator and the number of each side: two for `between`, and otherwise one."""
        first = self.operator, self.bound
        return [first] if self.at_most is None else [first, ("<=", self.at_most)]

    @property
    def is_on_groups(self) -> bool:
        """Returns whether it bounds a disparity between protected groups."""
        return self.metric.lower() in MEASURE_NAMES

    @property
    def is_on_drift(self) -> bool:
        """Returns whether it bounds the population stability index."""
        return self.metric.lower() == PSI

    def is_about(self, column: str) -> bool:
        """Returns whether the bound must hold in every slice of this column."""
        return self.every_slice and name_key(self.column or column) == name_key(column)


@dataclass(frozen=True)
class Difference:
    """A comparison, such as `recall >= old - 0.01`. The metric, less that of `against`, is held to
    `bound`."""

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
        """Returns the model that is meant, or None for the previous run, and the bound on the difference."""
        if self.against is None:
            return None, self.bound
        rivals = [name for name in models if name != reviewed]
        # The whole text is tried as a name first, so that a model called `v-2` is not `v` less 2.
        for name, bound in ((self.whole_name, 0.0), (self.against, self.bound)):
            if name in rivals:
                return name, bound
        if has_reference and re.fullmatch(f"(the )?{REFERENCE}", self.against, re.IGNORECASE):
            return REFERENCE, self.bound
        choices = ", ".join([*rivals, "previous (the last run)", f"reference (with {flag('reference')})"])
        raise InputError(
            f"The requirement {self.rule!r} must compare {reviewed}, the model under review, with another. "
            f"In place of {self.against!r}, use a number or one of: {choices}."
        )


@dataclass(frozen=True)
class NoFindings:
    """A ban on findings of one severity or worse, as in `no warnings`, or of one code, as in `no
    stale-data`."""

    rule: str
    severity: Severity | None = None
    code: Code | None = None
    metric: None = None
    beyond: float | None = None
    """The X of `no performance-drop beyond X`, in the headline's units."""


Criterion = Bound | Difference | NoFindings

_OPERATORS: dict[str, Operator] = {
    ">=": ">=",
    "=>": ">=",
    "≥": ">=",
    ">": ">",
    "<=": "<=",
    "=<": "<=",
    "≤": "<=",
    "<": "<",
}
_SEVERITIES: dict[str, Severity] = {
    "critical": "critical",
    "warning": "warning",
    "warnings": "warning",
    "note": "note",
    "notes": "note",
    "findings": "note",
}
_NUMBER = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[+-]?[0-9]+)?"
_METRIC = r"(?P<metric>[^\W\d][\w @./()-]*?)"
"""A measure has its column's name, such as ndcg@10."""
_COMPARISON = re.compile(rf"{_METRIC} ?(?P<operator>{'|'.join(_OPERATORS)}) ?(?P<rest>.+)")
_BETWEEN = re.compile(
    rf"{_METRIC}(?: is)? between "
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
_BEYOND = re.compile(r"no (?P<what>[a-z][a-z_-]*)(?: findings?)? beyond\b ?(?P<size>.*)", re.IGNORECASE)
_PREVIOUS_RUN = re.compile(r"(?:the )?(?:previous(?: run)?|last run)", re.IGNORECASE)
_FORMS = (
    'Write one criterion like "roc_auc >= 0.8", "recall >= 70% in every slice", "rmse <= old + 0.1", '
    '"oe_ratio between 0.8 and 1.25", "accuracy >= previous - 0.02" or "no critical findings".'
)


def parse_requirements(rules: Iterable[str]) -> list[Criterion]:
    """Returns the criterion that each text states."""
    return [parse_requirement(rule) for rule in rules]


def parse_requirement(rule: str) -> Criterion:
    """Returns the criterion that the text states, or raises an InputError that says how to write it."""
    if len(rule) > MAX_RULE_LENGTH:
        raise InputError(f"A requirement is over {MAX_RULE_LENGTH} characters long. {_FORMS}")
    text = " ".join(rule.replace("−", "-").split())
    if match := _NO_FINDINGS.fullmatch(text):
        what = match["what"].lower().replace("_", "-")
        return (
            NoFindings(rule, _SEVERITIES[what]) if what in _SEVERITIES else NoFindings(rule, code=Code(what))
        )
    if match := _BEYOND.fullmatch(text):
        return _drop_beyond(rule, match["what"], match["size"])
    if match := _BETWEEN.fullmatch(text):
        # The upper bound is read as a criterion by itself, which also reads any "in every slice".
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


def _drop_beyond(rule: str, code: str, size: str) -> NoFindings:
    """Returns the criterion that `no CODE beyond SIZE` states. Only a drop has a size."""
    if code.lower().replace("_", "-") != PERFORMANCE_DROP:
        raise InputError(
            f'Cannot read the requirement {rule!r}. Only "no {PERFORMANCE_DROP}" takes "beyond".'
        )
    if not re.fullmatch(_NUMBER, size, re.IGNORECASE):
        raise InputError(
            f"Cannot read the requirement {rule!r}. Give the size of the drop as a plain number in the "
            f'headline metric\'s own units: "no {PERFORMANCE_DROP} beyond 0.03" allows three points.'
        )
    return NoFindings(rule, code=PERFORMANCE_DROP, beyond=_finite(size, rule))


def _comparison(rule: str, text: str) -> Bound | Difference | None:
    """Returns the criterion that `METRIC OPERATOR ...` states, or None if the text is not of that form."""
    match = _COMPARISON.fullmatch(text)
    if match is None:
        return None
    metric, operator = _underscored(match["metric"]), _OPERATORS[match["operator"]]
    size = _SIZE.search(match["rest"])
    bound = _BOUND.fullmatch(match["rest"].replace(size[0], "", 1) if size else match["rest"])
    if bound and (bound["slices"] or not size):  # "of at least 100 rows" is only for slices
        column = bound["of"] or bound["each"] or bound["by"]
        return Bound(
            rule,
            metric,
            operator,
            _finite(bound["number"], rule) / (100 if bound["percent"] else 1),
            every_slice=bool(bound["slices"]),
            column=_unquoted(column) if column else None,
            fewest_rows=int(size[1].replace(",", "")) if size else 0,
            is_percent=bool(bound["percent"]),
        )
    other = _DIFFERENCE.fullmatch(match["rest"])
    if other is None:
        return None
    against = None if _PREVIOUS_RUN.fullmatch(other["name"]) else _unquoted(other["name"])
    margin = _finite(other["margin"] or "0", rule)
    return Difference(rule, metric, operator, margin, against, match["rest"])


def _finite(text: str, rule: str) -> float:
    """Returns the number that the text spells, unless it is too large to hold."""
    value = float(text.replace(" ", ""))
    if not math.isfinite(value):
        raise InputError(f"The number in the requirement {rule!r} is too large. Use a smaller one.")
    return value


def _unquoted(name: str) -> str:
    """Returns the name without the quotes around it, if it has any."""
    return name[1:-1] if len(name) > 2 and name[0] == name[-1] and name[0] in "'\"" else name


def _hint(text: str) -> str:
    """Returns advice on the likeliest mistake in a criterion that could not be read."""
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
    """Returns whether the metric must hold in every slice of the column."""
    return any(isinstance(c, Bound) and c.is_about(column) and _names(c, metric) for c in criteria)


def drop_criteria(criteria: Sequence[Criterion], metrics: Sequence[MetricInfo]) -> DropCriteria:
    """Returns which falls the criteria make a drop. Raises InputError if they give it two sizes."""
    bans = {c.beyond: c.rule for c in criteria if isinstance(c, NoFindings) and c.code == PERFORMANCE_DROP}
    if len(bans) > 1:
        first, second, *_others = bans.values()
        raise InputError(f"The requirements {first!r} and {second!r} give a drop two sizes. Keep one.")
    on_metrics = [criterion for criterion in criteria if not isinstance(criterion, NoFindings)]
    named = [info.name for info in metrics if any(_names(criterion, info.name) for criterion in on_metrics)]
    return DropCriteria(metrics=named, beyond=next(iter(bans), None))


def rivals_named(
    criteria: Iterable[Criterion],
    metrics: Sequence[MetricInfo],
    models: Sequence[str],
    reviewed: str,
    *,
    has_reference: bool,
) -> set[tuple[str, str]]:
    """Returns the rival and the metric of each criterion that compares with another of the models."""
    named = set()
    for criterion in criteria:
        if isinstance(criterion, Difference):
            against, _bound = criterion.resolved(models, reviewed, has_reference)
            if against is not None and against in models:
                named.add((against, metric_of(criterion, metrics).name))
    return named


def _names(criterion: Bound | Difference, metric: str) -> bool:
    """Returns whether the criterion is about this metric, however its name is spelt."""
    return _underscored(metric).lower() == criterion.metric.lower()


def _underscored(name: str) -> str:
    """Returns the name with underscores for spaces and hyphens, as in `roc_auc`."""
    return re.sub("[ -]", "_", name)


def metrics_named(criteria: Iterable[Criterion]) -> list[str]:
    """Returns the names of the metrics that the audit must compute for these criteria."""
    return [
        c.metric
        for c in criteria
        if c.metric and not (isinstance(c, Bound) and (c.is_on_groups or c.is_on_drift))
    ]


def metric_of(criterion: Bound | Difference, metrics: Sequence[MetricInfo]) -> MetricInfo:
    """Returns the description of what the criterion bounds, or raises InputError if the audit has no such
    metric."""
    if isinstance(criterion, Bound) and criterion.is_on_drift:
        return MetricInfo(name=PSI, label="PSI", plain="PSI", direction="lower", lowest=0)
    if isinstance(criterion, Bound) and criterion.is_on_groups:
        name = criterion.metric.lower()
        label, is_ratio = _(MEASURE_NAMES[name]), name.endswith("ratio")
        lowest, highest = (0.0, None) if is_ratio else (-1.0, 1.0)
        return MetricInfo(
            name=name, label=capital(label), plain=label, direction=None, lowest=lowest, highest=highest
        )
    for info in metrics:
        if _names(criterion, info.name):
            return info
    hint = suggestion(criterion.metric, [info.name for info in metrics], "metrics")
    raise InputError(f"The requirement {criterion.rule!r} names no metric of this audit. {hint}")
