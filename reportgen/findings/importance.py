"""The rule on predictions that move against a direction that the user declared."""

from collections.abc import Iterator, Sequence

from reportgen.findings.common.rule import CannotCheck, Concern, Rule, Undecided
from reportgen.findings.common.settling import times_the_rows
from reportgen.result.audit import Result
from reportgen.result.digits import percent, percent_span, two_figures
from reportgen.result.importance import WRONG_DIRECTION, DirectionCheck, stretches_in_words
from reportgen.wording import N_, _, listed, rows, sentences

RARE = 0.01
"""A reversal is a fact about the model, but for fewer than this share of the rows it is only a note."""
RULED_OUT = 0.05
"""Without any reversal, the check passes once the rows are enough to rule out this share."""


def _wrong_direction(result: Result) -> Iterator[Concern]:
    """Yields a concern for each model in which some row's prediction went the wrong way."""
    reversals = [check for check in result.directions if check.is_reversed]
    for model in dict.fromkeys(check.model for check in reversals):
        of_model = (check for check in reversals if check.model == model)
        yield _concern(sorted(of_model, key=lambda check: -check.share_at_most))
    own = [check for check in result.directions if check.model == result.reviewed]
    if any(check.is_reversed for check in own):
        return
    if not own:
        raise CannotCheck(_("The model under review cannot be run with any of those inputs changed."))
    if unchecked := next((check.why_unchecked for check in own if check.reason), None):
        raise CannotCheck(unchecked)
    most = max(check.share.high if check.share and check.share.high is not None else 1 for check in own)
    if most > RULED_OUT:
        reason = _("No reversal was seen, but up to {share} of {cases} could have one.", share=percent(most))
        raise Undecided(reason, times_the_rows(most / RULED_OUT / (1 - min(most, 0.9)), result))


def _concern(reversals: Sequence[DirectionCheck]) -> Concern:
    """Returns the concern about one model's reversals, of which the commonest comes first."""
    worst, inputs = reversals[0], [check.input_name for check in reversals]
    words = {"input": inputs[0], "share": percent(worst.share_at_most) if worst.share else _("a few")}
    if worst.direction == "up":
        message = _(
            "The prediction should rise with {input}, but it falls for {share} of the {cases}.", **words
        )
    else:
        message = _(
            "The prediction should fall as {input} rises, but it rises for {share} of the {cases}.", **words
        )
    return Concern(
        severity="warning" if worst.share_at_most >= RARE else "note",
        model=worst.model,
        message=sentences(
            message,
            len(worst.where) == 1 and _("That is mostly {where}.", where=stretches_in_words(worst.where)),
            inputs[1:] and _("It also goes the wrong way with {inputs}.", inputs=listed(inputs[1:], 3)),
        ),
        advice=_("Refit the model with monotonic constraints, or record why each reversal is right."),
        evidence=sentences(_evidence(worst), inputs[1:] and _("The others are under “Every input”.")),
    )


def _evidence(check: DirectionCheck) -> str:
    """Returns for how many rows, by how much and where one input's prediction goes the wrong way."""
    words = {"input": check.input_name, "rows": rows(check.rows)}
    if check.share is None or check.size is None:
        return _("When {input} was moved by one step, fewer than ten of {rows} went the wrong way.", **words)
    return sentences(
        _(
            "When {input} was moved by one step, {share} of {rows} went the wrong way, by {size} on average.",
            share=percent_span(check.share),
            size=two_figures(check.size),
            **words,
        ),
        check.where and _("That is mostly {where}.", where=stretches_in_words(check.where)),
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
        sees_every_run=True,
    ),
)
