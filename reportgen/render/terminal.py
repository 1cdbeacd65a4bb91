"""The summary that the command prints."""

import textwrap

from reportgen.render.lookup import advice, explanation, message
from reportgen.render.page_one import Headline, page_one
from reportgen.render.text import level, one_line, printable, word
from reportgen.result.audit import Result
from reportgen.result.digits import decimals_for, number, with_span
from reportgen.wording import _, n_, sentences

_WIDTH = 96


def terminal_safe(text: str) -> str:
    """`text` with colour codes and other control characters spelled out. Line ends and tabs stay."""
    return printable(text)


def terminal_summary(result: Result) -> str:
    """Page one as plain text, with the metrics' technical names and the findings' codes."""
    page = page_one(result)
    blocks = [[_wrapped(page.title), _wrapped(page.scope)], [_wrapped(text) for text in page.sentences]]

    if page.headlines:
        heading = _("Scores, with {level} intervals", level=level(result.provenance.confidence))
        width = max(len(one_line(row.info.label)) for row in page.headlines)
        blocks.append([heading, *(_score_line(row, width) for row in page.headlines)])

    findings = [_("Findings") if result.findings else _("No findings.")]
    for finding in page.findings:
        tag = word(finding.severity if finding.waived is None else "waived")
        next_step = (
            advice(result, finding)
            if finding.waived is None
            else _("Reason: {waived}", waived=finding.waived)
        )
        findings.append(_wrapped(f"{tag} [{finding.code}] {message(result, finding)}", 2, 4))
        findings.append(_wrapped(next_step, 4, 4))
    if page.more_findings:
        named = (
            f"{one.code} ({one.model})" if result.is_about_rival(one) else one.code
            for one in page.more_findings
        )
        codes = ", ".join(dict.fromkeys(named))
        findings.append(
            _wrapped(
                n_(
                    "{n} more finding in the report: {codes}",
                    "{n} more findings in the report: {codes}",
                    len(page.more_findings),
                    codes=codes,
                ),
                2,
                4,
            )
        )
    for check in page.undecided:
        findings.append(
            _wrapped(f"{word('undecided')} [{check.code}] {check.reason or check.question}", 2, 4)
        )
    blocks.append([*findings, page.tally] if page.tally else findings)

    if result.verdict:
        rules = [
            _wrapped(f"{word(r.verdict)}: {r.rule}. {explanation(r)}", 2, 4) for r in result.requirements
        ]
        blocks.append(
            [sentences(_("Verdict: {verdict}.", verdict=word(result.verdict).upper()), page.verdict), *rules]
        )
    return "\n\n".join("\n".join(block) for block in blocks)


def _score_line(row: Headline, width: int) -> str:
    line = f"  {one_line(row.info.label):<{width}}  {with_span(row.interval):<26}"
    if row.baseline:
        line += "  " + _("baseline {value}", value=number(row.baseline.value, decimals_for(row.interval)))
    line += f"  ({row.given})" if row.given else ""
    return (line + ("  " + _("(unreliable interval)") if row.interval.unreliable else "")).rstrip()


def _wrapped(text: str, first: int = 0, later: int = 0) -> str:
    return textwrap.fill(
        one_line(text),
        _WIDTH,
        initial_indent=" " * first,
        subsequent_indent=" " * later,
        break_on_hyphens=False,
        break_long_words=False,
    )
