"""The summary that the command prints."""

import textwrap
from collections.abc import Iterator, Sequence

from reportgen.render.page_one.answers import Answer
from reportgen.render.page_one.page import PageOne, page_one
from reportgen.render.page_one.scores import Comparator
from reportgen.render.sections.performance.scores import ScoreRow
from reportgen.render.shared.lookup import checks, codes_of, explanation, message
from reportgen.render.shared.text import level, one_line, printable, word
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.result.voice import in_voice_of
from reportgen.wording import _, n_, sentences

_WIDTH = 96


def terminal_safe(text: str) -> str:
    """`text` with colour codes and other control characters spelled out. Line ends and tabs stay."""
    return printable(text)


def terminal_summary(result: Result) -> str:
    """Page one as plain text, with the findings' codes."""
    with in_voice_of(result):
        return "\n\n".join("\n".join(block) for block in _blocks(result, page_one(result)) if block)


def _blocks(result: Result, page: PageOne) -> Iterator[list[str]]:
    yield [_wrapped(page.title), _wrapped(page.scope)]
    decision = (
        _("Verdict: {verdict}.", verdict=word(result.verdict).upper()) if result.verdict else page.decision
    )
    rules = [_wrapped(f"{word(r.verdict)}: {r.rule}. {explanation(r)}", 2, 4) for r in result.requirements]
    yield [_wrapped(sentences(decision, page.verdict)), *rules]
    width = max((len(one_line(row.info.label)) for row in page.headlines), default=0)
    scores = [_score_line(row, width, page.against) for row in page.headlines]
    heading = _("(with {level} intervals)", level=level(result.provenance.confidence))
    yield [
        sentences(page.quality.question, heading if scores else None),
        *scores,
        *_answer(result, page, page.quality),
    ]
    yield from ([one.question, *_answer(result, page, one)] for one in page.later_answers)
    yield [_("What should be done?"), *(_wrapped(f"- {text}", 2, 4) for text in page.actions)]
    more = page.more_findings and n_(
        "{n} more finding is in the full report: {codes}.",
        "{n} more findings are in the full report: {codes}.",
        len(page.more_findings),
        codes=codes_of(result, page.more_findings),
    )
    undecided = [
        _wrapped(f"{word('undecided')} [{check.code}] {sentences(check.question, check.reason)}", 2, 4)
        for check in checks(result, "undecided")
    ]
    yield [_wrapped(sentences(more, page.tally)), *undecided]


def _answer(result: Result, page: PageOne, answer: Answer) -> Iterator[str]:
    for finding in answer.findings:
        reason = finding.waived and _("Reason: {waived}", waived=finding.waived)
        yield _wrapped(
            sentences(f"{page.tag(finding)} [{finding.code}] {message(result, finding)}", reason), 2, 4
        )
    yield from (_wrapped(text, 2, 4) for text in answer.sentences)


def _score_line(row: ScoreRow, width: int, against: Sequence[Comparator]) -> str:
    places, name = decimals_for(row.interval), row.info.name
    others = (
        f"{one_line(one.heading)} {number(one.values[name], places)}" for one in against if name in one.values
    )
    remarks = (
        f"({text})" for text in (row.given, row.interval.unreliable and _("may be too narrow")) if text
    )
    return "  ".join(
        ["", f"{one_line(row.info.label):<{width}}", f"{with_span(row.interval):<24}", *others, *remarks]
    ).rstrip()


def _wrapped(text: str, first: int = 0, later: int = 0) -> str:
    return textwrap.fill(
        one_line(text),
        _WIDTH,
        initial_indent=" " * first,
        subsequent_indent=" " * later,
        break_on_hyphens=False,
        break_long_words=False,
    )
