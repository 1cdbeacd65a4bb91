"""The list under "What should be done?": the findings' advice, and then the topics' next steps."""

from collections.abc import Sequence

from reportgen.render.page_one.findings import tag_of
from reportgen.render.page_one.one_run import of_one_run
from reportgen.render.shared import lookup
from reportgen.render.topics import OFFERS_OF_ONE_RUN, PAGE_ONE_OFFERS
from reportgen.result.audit import Result
from reportgen.result.verdicts import Finding
from reportgen.wording import _

_NEXT_STEPS = sorted(
    (offer.next_steps for offer in PAGE_ONE_OFFERS if offer.next_steps), key=lambda steps: steps.order
)
_OF_ONE_RUN = [offer.next_steps for offer in OFFERS_OF_ONE_RUN]


def actions_of(result: Result, shown: Sequence[Finding]) -> list[str]:
    """Returns what to do, given the findings on the page. There is always at least one step."""
    steps: list[str] = []
    replaced: set[str] = set()
    for offer in _NEXT_STEPS:
        offered = [text for text in offer.sentences(result) if text]
        steps += of_one_run(result, offered) if offer in _OF_ONE_RUN else offered
        if offered:
            replaced.update(offer.replace_advice_of)
    advice = [
        _advice(result, finding, shown)
        for finding in shown
        if finding.waived is None and finding.code not in replaced
    ]
    actions = [*advice, *steps]
    closing = _closing_step(result, has_other_steps=bool(actions))
    if any(requirement.verdict == "fail" for requirement in result.requirements):
        actions.insert(0, _("Do not approve it while a requirement fails."))
    if closing:
        actions.append(closing)
    return list(dict.fromkeys(actions))


def _advice(result: Result, finding: Finding, shown: Sequence[Finding]) -> str:
    """Returns the finding's advice, which says which finding it is for if several are shown."""
    advice = lookup.advice(result, finding)
    if len(shown) == 1:
        return advice
    return _("On {finding}: {advice}", finding=tag_of(finding, shown), advice=advice)


def _closing_step(result: Result, *, has_other_steps: bool) -> str | None:
    """Returns how many rows would settle the open requirements, or a step for a list that would be empty."""
    unsettled = [requirement for requirement in result.requirements if requirement.verdict == "inconclusive"]
    needed = [requirement.rows_to_settle for requirement in unsettled if requirement.rows_to_settle]
    sample = result.data.reduction
    if needed and sample and sample.drawn and max(needed) <= sample.rows:
        return _(
            "The table has enough {cases} to settle more than this sample does. Audit about {count:,} of "
            "them in memory, where none is left out.",
            count=max(needed),
        )
    if needed and len(needed) == len(unsettled):
        return _("Audit about {count:,} {cases} to settle what is open.", count=max(needed))
    if needed:
        return _("Audit about {count:,} {cases} to settle some of what is open.", count=max(needed))
    if has_other_steps or result.verdict == "fail":
        return None
    if result.verdict == "inconclusive":
        return _("Settle the open requirements before approving it.")
    if result.verdict == "pass":
        return _("Audit it again as new {cases} come in.")
    return _("Decide what it must achieve, and state that as requirements (--require).")
