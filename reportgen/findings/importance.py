"""The rule on predictions that move against a direction that the user declared."""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.common.settling import times_the_rows
from reportgen.result.audit import Result
from reportgen.result.base import SMALLEST_GROUP
from reportgen.result.digits import percent, percent_span, two_figures
from reportgen.result.importance import WRONG_DIRECTION, DirectionCheck, stretches_in_words
from reportgen.wording import N_, _, quoted, rows, sentences

RARE = 0.01
"""A reversal is a fact about the model, but for fewer than this share of the rows it is only a note."""
RULED_OUT = 0.05
"""Without any reversal, the check passes once the rows are enough to rule out this share."""


def _wrong_direction(result: Result) -> Iterator[Concern]:
    """Yields a concern for each model and input where some row's prediction went the wrong way."""
    yield from (_concern(check) for check in result.directions if check.is_reversed)
    own = [check for check in result.directions if check.model == result.reviewed]
    if any(check.is_reversed for check in own):
        return
    if not own:
        raise CannotCheck(_("The model under review cannot be run with any of those inputs changed."))
    for check in own:
        if check.share is None or check.share.high is None:
            raise CannotCheck(
                _(
                    "{input} was not checked, because {reason}.",
                    input=quoted(check.feature),
                    reason=check.reason,
                )
            )
    most = max((check.share.high or 0) for check in own if check.share)
    if most > RULED_OUT:
        reason = _("No reversal was seen, but up to {share} of {cases} could have one.", share=percent(most))
        raise Undecided(reason, times_the_rows(most / RULED_OUT / (1 - min(most, 0.9)), result))


def _concern(check: DirectionCheck) -> Concern:
    """Returns the concern about one reversal, with its share, its place and its size where they are known."""
    share = check.share.value if check.share else None
    words = {
        "input": quoted(check.feature),
        "share": _("a few") if share is None else percent(share),
    }
    if check.direction == "up":
        message = _(
            "The prediction should rise with {input}, but it falls for {share} of the {cases}.", **words
        )
    else:
        message = _(
            "The prediction should fall as {input} rises, but it rises for {share} of the {cases}.", **words
        )
    where = _("That is mostly {where}.", where=stretches_in_words(check.where)) if check.where else None
    if check.share is None or check.size is None:
        evidence = _("Fewer than ten of {rows} went the wrong way when it was moved.", rows=rows(check.rows))
    else:
        evidence = _(
            "When it was moved by one step, {share} of {rows} went the wrong way, by {size} on average.",
            share=percent_span(check.share),
            rows=rows(check.rows),
            size=two_figures(check.size),
        )
    at_most = (SMALLEST_GROUP - 1) / check.rows if share is None else share
    return Concern(
        severity="warning" if at_most >= RARE else "note",
        model=check.model,
        message=sentences(message, where),
        advice=_(
            "Refit the model with a monotonic constraint on {input}, or record why the reversal is right.",
            input=words["input"],
        ),
        evidence=evidence,
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=WRONG_DIRECTION,
        question=N_("Does the prediction move only in the declared direction?"),
        fires_when=(
            "Moving an input of `--monotone` by one step moves some row's prediction the wrong way. It is a "
            f"note if that is known to happen for under {RARE:.0%} of the rows."
        ),
        undecided_when=f"No row goes the wrong way, but the rows are too few to rule out {RULED_OUT:.0%}.",
        check=_wrong_direction,
        applies=lambda result: bool(result.directions),
    ),
)
