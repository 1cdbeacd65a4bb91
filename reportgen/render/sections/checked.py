"""Shows how far a judge's marks are from people's, and what more checks would buy."""

from collections.abc import Iterator, Sequence

from reportgen.render.display import Display, NextSteps, PageOneOffer, Question, Reply, Section
from reportgen.render.table import records_table
from reportgen.result.audit import Result
from reportgen.result.checked import CHECKS_NOT_RANDOM, Judge
from reportgen.result.digits import decimals_for, number, two_figures, with_span
from reportgen.result.verdicts import Finding
from reportgen.wording import N_, _, sentences


def conclusion(result: Result) -> str | None:
    """Returns the bias of the reviewed system's judge, and whether more checks are worth making."""
    if not result.judges:
        return None
    judge = result.judges[0]
    enough = _("More checks would do little; more items would sharpen the score.")
    return sentences(_bias(judge), _more_checks(judge) or enough)


def _bias(judge: Judge) -> str:
    """Returns how the judge's mean stands to the one that people would give."""
    if judge.bias is None or judge.bias.value is None:
        return _("The judge marks on another scale than people do, and the score is on people's.")
    if not judge.bias.clearly_differs_from(0):
        message = N_(
            "The judge's marks are not shown to differ from people's on average: its bias is {bias}."
        )
    elif judge.bias.value > 0:
        message = N_("The judge marks higher than people do: its bias is {bias}.")
    else:
        message = N_("The judge marks lower than people do: its bias is {bias}.")
    return _(message, bias=with_span(judge.bias, signed=True))


def _more_checks(judge: Judge) -> str | None:
    """Returns how many more checks are worth making, if any are."""
    if judge.more_checks is None or judge.corrected.ends is None:
        return None
    low, high = judge.corrected.ends
    return _(
        "Checking about {more:,} more items would narrow the margin from ±{now} to ±{then}.",
        more=judge.more_checks,
        now=two_figures((high - low) / 2),
        then=two_figures(judge.margin_with_more or 0),
    )


def _on_page_one(result: Result, _shown: Sequence[Finding]) -> Iterator[str]:
    """Yields that the score is corrected, with the figure that a reader may have seen elsewhere."""
    for judge in result.judges[:1]:
        yield _(
            "The judge's own mean of {mean} was corrected by people's marks of {checked:,} items.",
            mean=number(judge.uncorrected.value, decimals_for(judge.corrected)),
            checked=judge.checked,
        )


def _next_steps(result: Result) -> Iterator[str | None]:
    """Yields the advice to check more items, where a verdict waits for a narrower interval."""
    if result.judges and result.verdict == "inconclusive" and not result.doubts():
        yield _more_checks(result.judges[0])


DISPLAY = Display(
    body=Section("checked", N_("The judge"), conclusion),
    tables=[records_table("judges", Judge, lambda result: result.judges)],
    page_one=PageOneOffer(
        replies=[Reply(Question.QUALITY, _on_page_one, order=5)],
        findings_under={CHECKS_NOT_RANDOM: Question.QUALITY},
        next_steps=NextSteps(_next_steps, order=35),
    ),
)
