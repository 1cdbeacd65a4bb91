"""Questions that several parts of the report ask of a result. The templates see this module as `lookup`."""

from collections.abc import Iterable, Sequence

from reportgen.metrics.catalogue import info_in
from reportgen.result.audit import Result
from reportgen.result.base import Code, Interval
from reportgen.result.scores import Slice
from reportgen.result.subject import is_unnamed
from reportgen.result.verdicts import Check, Finding, Requirement
from reportgen.wording import _, lower_first, quoted, sentences


def title(result: Result) -> str:
    """Returns the report's title: the user's own, or else one that names the model."""
    return result.review.title or _("Audit of {model}", model=subject(result))


def subject(result: Result) -> str:
    """Returns how a title names the model under review, whose name is often only that of a column."""
    if result.review.model_name:
        return result.review.model_name
    if result.reviewed == "model":
        truth = result.data.truth
        return _("a model") if is_unnamed(truth) else _("a model of {truth}", truth=quoted(truth))
    return _("the model {reviewed}", reviewed=quoted(result.reviewed))


def label(result: Result, metric: str) -> str:
    """Returns a metric's name for use inside a sentence."""
    info = info_in(result, metric)
    return info.label if info.is_measure else lower_first(info.label)


def of_one_fit(result: Result, sentence: str | None) -> str | None:
    """Returns the sentence, after "For one fit:" if the report's other scores are averages over many fits."""
    if sentence is None or not result.judges_recipes:
        return sentence
    return _("For one fit: {sentence}", sentence=lower_first(sentence))


def threshold(result: Result, cut: float) -> str:
    """Returns a threshold as the user would give it, also where lower scores mean likelier."""
    is_reversed = result.provenance.settings.get("score_type") == "reversed"
    return _("{cut:g} or less", cut=-cut) if is_reversed else f"{cut:g}"


def has_long_numbers(result: Result) -> bool:
    """Returns whether the tables need wide columns, as errors of prices or of tiny amounts do.

    It goes by the span of the true values, since the errors are in their units.
    """
    edges = result.data.truth_histogram.edges if result.data.truth_histogram else []
    return bool(edges) and not 0.5 <= edges[-1] - edges[0] <= 500


def leading_metric(result: Result, available: Iterable[str]) -> str | None:
    """Returns the headline metric if it is available, or else the next in the report's order."""
    names = set(available)
    return next((info.name for info in result.metrics if info.name in names), None)


def sliced_columns(result: Result) -> list[str]:
    """Returns the columns that make slices. Results of the first format name them only in their estimates."""
    declared = [column.column for column in result.slice_columns]
    of_estimates = [estimate.slice.column for estimate in result.estimates if estimate.slice]
    return list(dict.fromkeys(declared + of_estimates))


def slice_name(part: Slice) -> str:
    """Returns a slice's value with its column, as in '“north” in “region”'."""
    return _("{value} in {column}", value=quoted(part.value), column=quoted(part.column))


def message(result: Result, finding: Finding) -> str:
    """Returns a finding's message, which names its model if that is not the one under review."""
    if not result.is_about_rival(finding) or finding.names_model:
        return finding.message
    return _(
        "About {model}: {message}", model=quoted(str(finding.model)), message=lower_first(finding.message)
    )


def advice(result: Result, finding: Finding) -> str:
    """Returns a finding's advice, worded so that advice on a rival is not taken for the reviewed model's."""
    if not result.is_about_rival(finding):
        return finding.advice
    rival = quoted(str(finding.model))
    return _(
        "For {rival} only, not for the model under review: {advice}",
        rival=rival,
        advice=lower_first(finding.advice),
    )


def explanation(requirement: Requirement) -> str:
    """Returns why a requirement came out as it did, and how many rows would settle an open one."""
    if requirement.rows_to_settle is None:
        return requirement.explanation
    return sentences(
        requirement.explanation,
        _("About {rows_to_settle:,} {cases} would settle it.", rows_to_settle=requirement.rows_to_settle),
    )


def checks(result: Result, status: str) -> list[Check]:
    """Returns the checks that ended with this status."""
    return [check for check in result.checks if check.status == status]


def status(result: Result, code: Code) -> str:
    """Returns how a check ended, or an empty text if the result has no such check."""
    return next((check.status for check in result.checks if check.code == code), "")


def passed(result: Result, code: Code) -> bool:
    """Returns whether the check ruled its fault out.

    In a result of schema version 1, a pass only meant that there was no finding, so it does not count.
    """
    return status(result, code) == "passed" and result.schema_version > 1


def is_cleared(result: Result, code: Code) -> bool:
    """Returns whether the check ruled its fault out for the model under review, even if a rival has it.

    A check that only a rival fired would be undecided or skipped if it had left the reviewed model open.
    """
    is_of_rivals = status(result, code) == "fired" and not fired(result, code)
    return passed(result, code) or (is_of_rivals and result.schema_version > 1)


def undecided(result: Result, code: Code) -> bool:
    """Returns whether the check could neither find its fault nor rule it out."""
    return status(result, code) == "undecided"


def fired(result: Result, code: Code) -> bool:
    """Returns whether the model under review has this finding."""
    return own_message(result, code) is not None


def own_message(result: Result, code: Code) -> str | None:
    """Returns the message of this finding, or None if the model under review does not have it."""
    for finding in result.findings:
        if finding.code == code and not result.is_about_rival(finding):
            return finding.message
    return None


def is_among(code: Code, findings: Iterable[Finding]) -> bool:
    """Returns whether any of the findings has this code."""
    return any(finding.code == code for finding in findings)


def has_own_warning(result: Result, findings: Iterable[Finding]) -> bool:
    """Returns whether any of the findings is graver than a note, and about the model under review."""
    return any(finding.severity != "note" and not result.is_about_rival(finding) for finding in findings)


def slices_in(result: Result, code: Code) -> list[Slice]:
    """Returns the slices that the findings of this code name."""
    return [part for finding in result.findings if finding.code == code for part in finding.slices]


def codes_of(result: Result, findings: Iterable[Finding]) -> str:
    """Returns the findings' codes as one text, with the model's name after a rival's."""
    named = (
        f"{finding.code} ({finding.model})" if result.is_about_rival(finding) else finding.code
        for finding in findings
    )
    return ", ".join(dict.fromkeys(named))


def whether_it_matters(result: Result, code: Code) -> str | None:
    """Returns what the check `code` made of the size of a proven departure, unless it raised a finding."""
    if passed(result, code):
        return _("That is too small to matter.")
    if undecided(result, code):
        return _("Whether that is enough to matter is not settled.")
    return None


def caveat_on_gaps(result: Result, code: Code, gaps: Sequence[Interval]) -> str:
    """Returns why clear gaps raised no finding, after a space, or else an empty text.

    Without it, a section that reports a clear gap would seem to contradict a check that passed.
    """
    if all(gap.unreliable for gap in gaps):
        return " " + _("The evidence for that is unreliable.")
    if passed(result, code) or undecided(result, code):
        return " " + _("The gap is not clearly large enough to be a finding.")
    return ""
