"""The rule on members of an ensemble, or rival models, that go wrong on the same rows."""

from collections.abc import Iterator

from reportgen.findings.common.rule import Concern, Needs, Priority, Rule, Undecided
from reportgen.findings.common.settling import to_settle
from reportgen.result.audit import Result
from reportgen.result.digits import number, percent, with_span
from reportgen.result.error_overlap import CORRELATED_ERRORS, CombinedLoss, ErrorOverlap
from reportgen.result.stability import LOSS_NAMES
from reportgen.stats.intervals.power import Doubt
from reportgen.tasks import task_of
from reportgen.wording import N_, _, sentences

RATIO_WORTH_NOTING, CORRELATION_WORTH_NOTING = 1.5, 0.3
"""Errors coincide from this joint-error ratio, or for numbers from this correlation."""
NEARLY_THE_SAME = 0.7
"""From this mean correlation of errors, models are no second opinion on each other."""
GAIN_THAT_MATTERS, SMALL_GAIN = 0.05, 0.25
"""Shares of the average member's loss. Under the first an ensemble gains nothing, and under the second
little."""
_STANDARD_ERRORS_BEYOND_CHANCE = 3


def _losses(result: Result, overlap: ErrorOverlap) -> list[CombinedLoss]:
    """Returns the ensemble's losses, with the one that stands for the audit's headline first."""
    return overlap.losses(is_number=task_of(result).predicts_numbers)


def _clearly_gains(combined: CombinedLoss, share: float) -> bool:
    """Returns whether combining takes `share` off the loss by the estimate, and something by the interval."""
    return combined.share_gained >= share and (combined.gain.low or 0) > 0


def _coincide_beyond_the_truth(overlap: ErrorOverlap) -> bool:
    """Returns whether the errors clearly coincide by more than hard classes, or large truths, explain."""
    excess = overlap.excess_ratio
    if excess is None:  # the models predict numbers
        beyond_chance = _STANDARD_ERRORS_BEYOND_CHANCE * (overlap.correlation_error or 1)
        return (overlap.excess_correlation or 0) >= max(CORRELATION_WORTH_NOTING, beyond_chance)
    is_clear = (excess.low or 0) > 1
    are_nearly_the_same = (overlap.mean_correlation or 0) >= NEARLY_THE_SAME
    return is_clear and ((excess.value or 0) >= RATIO_WORTH_NOTING or are_nearly_the_same)


def _changes_a_decision(overlap: ErrorOverlap, result: Result) -> bool:
    """Returns whether an ensemble is hardly worth its members, or rivals are no second opinion."""
    if not _coincide_beyond_the_truth(overlap):
        return False
    if overlap.model is None:
        combining_helps = result.combination is not None and result.combination.outcome == "better"
        are_nearly_the_same = (overlap.mean_correlation or 0) >= NEARLY_THE_SAME
        return are_nearly_the_same and len(overlap.members) > 2 and not combining_helps
    judged, *others = _losses(result, overlap)
    is_small = judged.gain.value is not None and judged.share_gained < SMALL_GAIN
    return is_small and not any(_clearly_gains(other, SMALL_GAIN) for other in others)


def _gains_nothing(result: Result, overlap: ErrorOverlap) -> bool:
    """Returns whether an ensemble is shown to do no better than its average member at what it is for.

    A clear gain in any other loss spares it, since one member alone would then be the worse model.
    """
    judged, *others = _losses(result, overlap)
    if overlap.model is None or judged.member == 0:
        return False
    if any(_clearly_gains(other, GAIN_THAT_MATTERS) for other in others):
        return False
    largest_gain = judged.gain.value if judged.gain.high is None else judged.gain.high
    return overlap.distinct_members == 1 or (
        largest_gain is not None and largest_gain < GAIN_THAT_MATTERS * judged.member
    )


def _surely_gains(result: Result, overlap: ErrorOverlap) -> bool:
    """Returns whether the whole interval of some gain matters, or nothing is left to gain."""
    losses = _losses(result, overlap)
    return losses[0].member == 0 or any(
        combined.member > 0 and (combined.gain.low or 0) >= GAIN_THAT_MATTERS * combined.member
        for combined in losses
    )


def _overlap_figures(result: Result, overlap: ErrorOverlap) -> str:
    """Returns the evidence on how the errors coincide, and on what combining the members gains."""
    joint, is_number = overlap.joint_error_interval, task_of(result).predicts_numbers
    member, vote, ideal = map(
        number, (overlap.member_error, overlap.vote_error, overlap.independent_vote_error)
    )
    if is_number:
        errors = _(
            "Mean squared error of the average member {member}, of the mean {vote}.", member=member, vote=vote
        )
    elif overlap.vote_is_hypothetical:
        errors = _(
            "Error rate of the average member {member}, of the hypothetical vote {vote}.",
            member=member,
            vote=vote,
        )
    else:
        errors = _("Error rate of the average member {member}, of the vote {vote}.", member=member, vote=vote)
    if overlap.independence_is_upper_bound:
        independent = _("Independent errors would give at most {ideal}.", ideal=ideal)
    else:
        independent = _("Independent errors would give {ideal}.", ideal=ideal)
    # Two votes tie whenever they differ, so their error is the average member's by arithmetic.
    can_vote = is_number or len(overlap.members) > 2
    return sentences(
        joint and joint.value is not None and _("Joint-error ratio {estimate}.", estimate=with_span(joint)),
        _(
            "Mean correlation of errors {mean_correlation}.",
            mean_correlation=number(overlap.mean_correlation, 2),
        ),
        overlap.excess_ratio
        and _("Within each true class it is {estimate}.", estimate=with_span(overlap.excess_ratio)),
        can_vote and errors,
        can_vote and independent,
        (can_vote or overlap.model)
        and overlap.gain
        and _("The gain over the average member is {estimate}.", estimate=with_span(overlap.gain)),
        *(combined.in_words() for combined in overlap.score_losses),
    )


def _combined_or_rivals(result: Result) -> list[ErrorOverlap]:
    """Returns the overlaps that could be a fault. Training runs that agree are none."""
    return [overlap for overlap in result.error_overlap if not result.runs_of(overlap.model)]


def _correlated_errors(result: Result) -> Iterator[Concern]:
    """Yields a concern for each ensemble, or set of rivals, that gains little from having several members."""
    for overlap in _combined_or_rivals(result):
        count, evidence = len(overlap.members), _overlap_figures(result, overlap)
        if _gains_nothing(result, overlap):
            yield Concern(
                severity="warning" if overlap.model == result.reviewed else "note",
                model=overlap.model,
                message=_(
                    "The model combines {count:,} smaller ones that all give the same answers, so together "
                    "they do no better than one of them.",
                    count=count,
                )
                if overlap.distinct_members == 1
                else _(
                    "The model combines {count:,} smaller ones that go wrong on the same {cases}, so "
                    "together they do no better than one of them.",
                    count=count,
                ),
                advice=_(
                    "Use just one, or make them differ: other {cases} or columns for each, or other kinds of "
                    "model. If each is weak, train each on the mistakes of those before it."
                ),
                evidence=evidence,
            )
        elif _changes_a_decision(overlap, result):
            message, advice = _little_to_gain(result, overlap)
            yield Concern(
                severity="note", model=overlap.model, message=message, advice=advice, evidence=evidence
            )
    for overlap in _combined_or_rivals(result):
        if overlap.model == result.reviewed and not _surely_gains(result, overlap):
            raise Undecided(
                _(
                    "Combining the members could take less than {share} off the {loss} of the average one.",
                    loss=_(LOSS_NAMES[_losses(result, overlap)[0].loss]),
                    share=percent(GAIN_THAT_MATTERS),
                ),
                _needs(result, overlap),
            )


def _needs(result: Result, overlap: ErrorOverlap) -> Needs:
    """Returns what would settle whether the largest of the ensemble's gains matters."""
    best = max(_losses(result, overlap), key=lambda combined: combined.share_gained)
    return to_settle([Doubt(best.gain, lambda gain: gain < GAIN_THAT_MATTERS * best.member)], result)


def _little_to_gain(result: Result, overlap: ErrorOverlap) -> tuple[str, str]:
    """Returns the message and the advice for members that share most of their mistakes."""
    count = len(overlap.members)
    if overlap.model is None:
        return (
            _(
                "The {count:,} models go wrong on much the same {cases}, and combining them gains nothing "
                "clear.",
                count=count,
            ),
            _("Choose among them on cost or simplicity. Do not count on one to catch another's mistakes."),
        )
    judged = _losses(result, overlap)[0]
    return (
        _(
            "The model combines {count:,} smaller ones that share most of their mistakes, so combining them "
            "takes only about {share} off the {loss} of the average one.",
            loss=_(LOSS_NAMES[judged.loss]),
            count=count,
            share=percent(round(max(judged.share_gained, 0), 2)),
        ),
        _(
            "Adding more of the same kind will not help. Make them differ, or bring new information on the "
            "hard cases."
        ),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=CORRELATED_ERRORS,
        question=N_("Is the model free of members, or rivals, that only repeat each other?"),
        fires_when=(
            "A warning when the ensemble under review has one distinct member, or the whole interval of "
            f"its gain over its average member is below {GAIN_THAT_MATTERS:.0%} of that member's loss, and "
            "no other loss clearly gains as much. The loss follows the headline: misranked pairs for a "
            "metric of scores, the Brier score for one of probabilities, and else the error. A "
            f"note needs errors that clearly coincide beyond what the truth explains ({RATIO_WORTH_NOTING} "
            f"times as often, or a correlation of {CORRELATION_WORTH_NOTING} for numbers), and either an "
            f"ensemble that gains under {SMALL_GAIN:.0%}, or three or more rivals whose errors correlate by "
            f"{NEARLY_THE_SAME} and whose best combination shows no gain."
        ),
        check=_correlated_errors,
        applies=lambda result: bool(_combined_or_rivals(result)),
        undecided_when="The gain of the ensemble under review could be that small.",
        priority=Priority.BACKGROUND,
    ),
)
