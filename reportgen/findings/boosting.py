"""The rule on models that were trained for too many rounds."""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.result.audit import Result
from reportgen.result.boosting import LATE_ROUNDS_HURT, Boosting
from reportgen.result.digits import percent, with_span
from reportgen.stats.intervals.power import Doubt
from reportgen.wording import N_, _

LATE_NOTE, LATE_WARNING = 0.02, 0.1
"""The shares of the error that late rounds must add for a note, and for a warning."""


def _late_loss(result: Result, boosting: Boosting) -> float:
    """Returns the share of the last round's error that the late rounds added, or 0 unless it is clear."""
    change, metric = boosting.late_change, result.metric(boosting.metric)
    if change is None or change.value is None or change.ends is None:
        return 0.0
    could_be_harmless = max(metric.sign * end for end in change.ends) >= 0
    if could_be_harmless:
        return 0.0
    return abs(change.value) / (metric.shortfall(boosting.score.y[-1]) or 1)


def _late_rounds_hurt(result: Result) -> Iterator[Concern]:
    """Yields a concern for each boosted model whose last round is clearly worse than its best."""
    for boosting in result.boosting:
        lost = _late_loss(result, boosting)
        if lost >= LATE_NOTE and boosting.late_change:
            yield Concern(
                severity="warning" if lost >= LATE_WARNING and boosting.model == result.reviewed else "note",
                model=boosting.model,
                message=_(
                    "The model was trained for too long: it did best after about {best_round:,} of its "
                    "{value:,.0f} rounds, with {share} less error.",
                    best_round=boosting.best_round,
                    value=boosting.score.x[-1],
                    share=percent(lost),
                ),
                advice=_(
                    "Stop the training earlier, choosing the round on {cases} set aside for that, or make it "
                    "learn more slowly."
                ),
                evidence=_(
                    "{label} of the last round less that of the best, allowing for picking it: {estimate}.",
                    label=result.metric(boosting.metric).label,
                    estimate=with_span(boosting.late_change, signed=True),
                ),
            )
    _rule_out_late_loss(result)


def _rule_out_late_loss(result: Result) -> None:
    """Raises unless the late rounds of the model under review are shown to cost too little to matter."""
    reviewed = next((boosting for boosting in result.boosting if boosting.model == result.reviewed), None)
    if reviewed is None:
        raise CannotCheck(_("The model under review is not trained in rounds."))
    change = reviewed.late_change
    if change and change.ends:
        metric = result.metric(reviewed.metric)
        limit = LATE_NOTE * metric.shortfall(reviewed.score.y[-1])
        doubt = Doubt(change, lambda value: -metric.sign * value > limit, sound=0)
        if any(map(doubt.matters, change.ends)):
            raise Undecided(
                _(
                    "Against the best round, the last changes {label} by {estimate}.",
                    label=metric.label,
                    estimate=with_span(change, signed=True),
                ),
                to_settle([doubt], result),
            )


RULES: tuple[Rule, ...] = (
    Rule(
        code=LATE_ROUNDS_HURT,
        question=N_("Does the model keep its score to the last round of training?"),
        fires_when=(
            "The last round is worse than the best one by an interval that allows for picking it, and by "
            f"{LATE_NOTE:.0%} of its distance from a perfect score. A warning from {LATE_WARNING:.0%}, for "
            "the model under review."
        ),
        check=_late_rounds_hurt,
        applies=lambda result: bool(result.boosting),
        undecided_when="The worse end of that interval is of that size.",
        sees_first_run_only=True,
        priority=Priority.BACKGROUND,
    ),
)
