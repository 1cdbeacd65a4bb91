"""The summary that the command prints."""

import textwrap
from collections.abc import Iterator, Sequence

from reportgen.render.page_one.page import PageOne, page_one
from reportgen.render.page_one.scores import Comparator
from reportgen.render.sections.performance.scores import ScoreRow
from reportgen.render.shared.lookup import checks, codes_of, explanation, message
from reportgen.render.shared.text import level, one_line, printable, word
from reportgen.result.audit import Result
from reportgen.result.digits import beside, with_span
from reportgen.result.voice import in_voice_of
from reportgen.wording import _, n_, sentences

_WIDTH = 96


def terminal_safe(text: str) -> str:
    """Returns the text with colour codes and other control characters spelled out. Line ends stay."""
    return printable(text)


def terminal_summary(result: Result) -> str:
    """Returns page one as plain text, with the findings' codes."""
    with in_voice_of(result):
        return "\n\n".join("\n".join(block) for block in _blocks(result, page_one(result)) if block)


def unmet_requirements(result: Result) -> str:
    """Returns the verdict and its reason as plain text, with each requirement that did not pass."""
    with in_voice_of(result):
        return "\n".join(_decision(result, page_one(result), unmet_only=True))


def _blocks(result: Result, page: PageOne) -> Iterator[list[str]]:
    """Yields the lines of each paragraph, in the order of page one."""
    yield [_wrapped(page.title), _wrapped(page.scope)]
    yield list(_decision(result, page))
    yield [*_scores(result, page), *map(_item, page.quality.sentences)]
    if page.findings:
        yield [_("What matters most?"), *_findings(result, page)]
    for answer in page.later_answers:
        if answer.sentences:
            yield [answer.question, *map(_item, filter(None, [answer.pointer, *answer.sentences]))]
    yield [_("What should be done?"), *(_item(f"- {action}") for action in page.actions)]
    yield list(_what_is_left(result, page))


def _decision(result: Result, page: PageOne, *, unmet_only: bool = False) -> Iterator[str]:
    """Yields the verdict, or without one the headline, and then every requirement."""
    headline = (
        _("Verdict: {verdict}.", verdict=word(result.verdict).upper()) if result.verdict else page.decision
    )
    yield _wrapped(sentences(headline, page.verdict))
    for requirement in result.requirements:
        if not unmet_only or requirement.verdict != "pass":
            yield _item(f"{word(requirement.verdict)}: {requirement.rule}. {explanation(requirement)}")


def _scores(result: Result, page: PageOne) -> Iterator[str]:
    """Yields the question of how good the model is, and a line for each score."""
    intervals = _("(with {level} intervals)", level=level(result.provenance.confidence))
    yield sentences(page.quality.question, intervals if page.headlines else None)
    width = max((len(one_line(row.info.label)) for row in page.headlines), default=0)
    for row in page.headlines:
        yield _score_line(row, width, page.against)


def _score_line(row: ScoreRow, width: int, against: Sequence[Comparator]) -> str:
    """Returns a metric's name, padded to `width`, with its interval and what it is compared with."""
    cells = [f"{one_line(row.info.label):<{width}}", f"{with_span(row.interval):<24}"]
    for other in against:
        if row.info.name in other.values:
            value = beside(other.values[row.info.name], row.interval)
            cells.append(f"{one_line(other.heading)} {value}")
    remarks = [row.given, _("may be too narrow") if row.interval.unreliable else None]
    cells += [f"({remark})" for remark in remarks if remark]
    return "  " + "  ".join(cells).rstrip()


def _findings(result: Result, page: PageOne) -> Iterator[str]:
    """Yields the findings of the page, each with its code."""
    for finding in page.findings:
        reason = _("Reason: {waived}", waived=finding.waived) if finding.waived else None
        yield _item(sentences(f"{page.tag(finding)} [{finding.code}] {message(result, finding)}", reason))


def _what_is_left(result: Result, page: PageOne) -> Iterator[str]:
    """Yields the findings that have no place on page one, the tally of checks, and each undecided check."""
    more = n_(
        "{n} more finding is in the full report: {codes}.",
        "{n} more findings are in the full report: {codes}.",
        len(page.more_findings),
        codes=codes_of(result, page.more_findings),
    )
    yield _wrapped(sentences(more if page.more_findings else None, page.tally))
    for check in checks(result, "undecided"):
        yield _item(f"{word('undecided')} [{check.code}] {sentences(check.question, check.reason)}")


def _item(text: str) -> str:
    """Returns the text wrapped as an item of a list, with a hanging indent."""
    return _wrapped(text, first=2, later=4)


def _wrapped(text: str, first: int = 0, later: int = 0) -> str:
    """Returns the text in lines of the terminal's width, with the first and the later ones indented."""
    return textwrap.fill(
        one_line(text),
        _WIDTH,
        initial_indent=" " * first,
        subsequent_indent=" " * later,
        break_on_hyphens=False,
        break_long_words=False,
    )
