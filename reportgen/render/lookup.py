"""Questions that several parts of the report ask of a result."""

from collections.abc import Iterable, Sequence

from reportgen.metrics.catalogue import info_in
from reportgen.result.audit import Result
from reportgen.result.base import Interval, Outcome
from reportgen.result.comparison import Comparison
from reportgen.result.scores import Slice
from reportgen.result.stability import Decomposition, RefitComparison
from reportgen.result.verdicts import Check, Finding, Requirement
from reportgen.wording import _, listed, lower_first, quoted, sentences


def title(result: Result) -> str:
    return result.review.title or _("Audit of {model}", model=subject(result))


def subject(result: Result) -> str:
    """The model under review, for a title. Its name is often only that of a column."""
    if result.review.model_name:
        return result.review.model_name
    if result.reviewed == "model":
        return _("a model of {truth}", truth=quoted(result.data.truth))
    return _("the model {reviewed}", reviewed=quoted(result.reviewed))


def label(result: Result, metric: str) -> str:
    """For use inside a sentence."""
    return lower_first(info_in(result, metric).label)


def threshold(result: Result, cut: float) -> str:
    """As the user would give it, where lower scores mean likelier too."""
    is_reversed = result.provenance.settings.get("score_type") == "reversed"
    return _("{cut:g} or less", cut=-cut) if is_reversed else f"{cut:g}"


def has_long_numbers(result: Result) -> bool:
    """Errors of prices, or of tiny amounts, need more room than a score between 0 and 1."""
    edges = result.data.truth_histogram.edges if result.data.truth_histogram else []
    return bool(edges) and not 0.5 <= edges[-1] - edges[0] <= 500


def leading_metric(result: Result, available: Iterable[str]) -> str | None:
    """The headline metric if it is among those available, else the next in the report's order."""
    names = set(available)
    return next((info.name for info in result.metrics if info.name in names), None)


def leading_comparisons(result: Result) -> list[Comparison | RefitComparison]:
    """The reviewed model against each other one, on the first metric that the two share."""
    order = {info.name: place for place, info in enumerate(result.metrics)}
    first: dict[str, Comparison | RefitComparison] = {}
    for comparison in sorted(result.contests(), key=lambda c: order[c.metric]):
        if comparison.outcome:
            first.setdefault(comparison.against, comparison)
    return list(first.values())


def message(result: Result, finding: Finding) -> str:
    """A finding about another model than the one under review must say so."""
    if not result.is_about_rival(finding) or finding.names_model:
        return finding.message
    return _(
        "About {model}: {message}", model=quoted(str(finding.model)), message=lower_first(finding.message)
    )


def advice(result: Result, finding: Finding) -> str:
    """Advice on a rival must not be taken as advice on the model under review."""
    if not result.is_about_rival(finding):
        return finding.advice
    rival = quoted(str(finding.model))
    return _(
        "For {rival} only, not for the model under review: {advice}",
        rival=rival,
        advice=lower_first(finding.advice),
    )


def explanation(requirement: Requirement) -> str:
    if requirement.rows_to_settle is None:
        return requirement.explanation
    return sentences(
        requirement.explanation,
        _("About {rows_to_settle:,} {cases} would settle it.", rows_to_settle=requirement.rows_to_settle),
    )


def checks(result: Result, status: str) -> list[Check]:
    return [check for check in result.checks if check.status == status]


def passed(result: Result, code: str) -> bool:
    """Returns whether the check ruled its fault out. In the first format, a pass only meant no finding."""
    return status(result, code) == "passed" and result.schema_version > 1


def is_cleared(result: Result, code: str) -> bool:
    """Returns whether the check ruled its fault out for the model under review, even if a rival has it.

    A check that only a rival fired would be undecided or skipped if it had left the reviewed model open.
    """
    is_of_rivals = status(result, code) == "fired" and not fired(result, code)
    return passed(result, code) or (is_of_rivals and result.schema_version > 1)


def undecided(result: Result, code: str) -> bool:
    return status(result, code) == "undecided"


def fired(result: Result, code: str) -> bool:
    return any(f.code == code and not result.is_about_rival(f) for f in result.findings)


def slices_in(result: Result, code: str) -> list[Slice]:
    return [part for finding in result.findings if finding.code == code for part in finding.slices]


def status(result: Result, code: str) -> str:
    return next((check.status for check in result.checks if check.code == code), "")


def codes_of(result: Result, findings: Iterable[Finding]) -> str:
    named = (f"{one.code} ({one.model})" if result.is_about_rival(one) else one.code for one in findings)
    return ", ".join(dict.fromkeys(named))


def is_beaten(result: Result) -> bool:
    return any(one.model == result.reviewed and not one.could_be_best for one in result.ranking)


def has_remedies(result: Result) -> bool:
    return any(one.model == result.reviewed for one in result.remedies)


def finest_decomposition(result: Result, model: str) -> Decomposition | None:
    """Returns the split of the model's error in the loss that shows small changes best."""
    own = [one for one in result.decompositions if one.model == model and one.total and one.loss != "log"]
    return own[-1] if own else None


def share_of_variance(parts: Decomposition) -> float:
    """Returns the net variance as a share of the error, to a whole percent between 0 and 1."""
    return min(max(round((parts.net_variance or 0) / (parts.total or 1), 2), 0.0), 1.0)


def qualified(result: Result, code: str, gaps: Sequence[Interval]) -> str:
    """Keeps a section that reports a clear gap from seeming to contradict a check that passed."""
    if all(gap.unreliable for gap in gaps):
        return " " + _("The evidence for that is unreliable.")
    is_quiet = passed(result, code) or undecided(result, code)
    return " " + _("The gap is not clearly large enough to be a finding.") if is_quiet else ""


def against_rivals(result: Result) -> str:
    """'does better than “a” and cannot be told apart from “b”'."""
    comparisons = leading_comparisons(result)

    def rivals(outcome: Outcome) -> str:
        names = [quoted(c.against) for c in comparisons if c.outcome == outcome]
        if len(names) <= 2:
            return listed(names)
        return (
            _("all {count} other models", count=len(names))
            if len(names) == len(comparisons)
            else _("{count} other models", count=len(names))
        )

    ahead, behind, level = rivals("worse"), rivals("better"), rivals("indistinguishable")
    parts = (
        ahead and _("does worse than {ahead}", ahead=ahead),
        behind and _("does better than {behind}", behind=behind),
        level and _("cannot be told apart from {level}", level=level),
    )
    return listed(filter(None, parts))
