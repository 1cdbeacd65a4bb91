"""Judges an interval against a bound: it passes if all of it meets the bound, and fails if none does."""

import math
import operator
from collections.abc import Iterable
from dataclasses import dataclass, replace

from reportgen.metrics.catalogue import traits_of
from reportgen.result.audit import Result
from reportgen.result.base import Code, Interval, Verdict
from reportgen.result.data import ROWS_DROPPED
from reportgen.result.digits import decimals_for, from_to, number, percent, two_figures
from reportgen.result.scores import MetricInfo
from reportgen.result.thresholds import TUNED_THRESHOLD
from reportgen.stats.intervals.compare import rows_to_settle
from reportgen.verdict.requirements import PSI, Bound, Operator
from reportgen.wording import N_, _, lower_first, sentences

_MEETS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
_MOST_EXTRA_DECIMALS = 4
_ALLOWANCE_ALONE = {
    "a long tail": N_(
        "That interval reaches the bound only because it allows for errors larger than any here. Without "
        "that it would be {ends}."
    ),
    "unseen classes": N_(
        "That interval reaches the bound only because it allows for rare classes that are missing here. "
        "Without that it would be {ends}."
    ),
    None: N_(
        "That interval reaches the bound only because it allows for what these {cases} may lack. Without "
        "that it would be {ends}."
    ),
}


@dataclass(frozen=True)
class Judgement:
    """A verdict with its reason, and if it is inconclusive about how many rows would settle it."""

    verdict: Verdict
    explanation: str
    rows_to_settle: int | None = None
    is_plain: bool = True
    """Whether the explanation says nothing of a long tail or an allowance, which the figures do not show."""


def worst_of(verdicts: Iterable[Verdict]) -> Verdict:
    """Returns "fail" if any verdict is, or else "inconclusive" if any is, or else "pass"."""
    return max(verdicts, key=("pass", "inconclusive", "fail").index)


def _judge(
    interval: Interval, sign: Operator, bound: float, size: int, confidence: float, subject: str | None
) -> Judgement:
    """Returns the verdict on the interval alone. An unreliable interval can fail, but never pass.

    `size` is the number of rows behind it, or 0 if more rows would not help. `subject` begins the
    explanation.
    """
    subject, reason = subject or _("It"), clause(interval.reason)
    if interval.is_infinite:
        verdict: Verdict = "pass" if _MEETS[sign](math.inf, bound) else "fail"
        return Judgement(verdict, _("{subject} is infinite.", subject=subject))
    if interval.value is None:
        return Judgement(
            "inconclusive", _("{subject} is undefined: {reason}.", subject=subject, reason=reason)
        )
    if interval.ends is None:
        return Judgement(
            "inconclusive", _("{subject} has no interval: {reason}.", subject=subject, reason=reason)
        )
    meets = [_MEETS[sign](end, bound) for end in interval.ends]
    decimals = _decimals(interval, interval.ends, bound)
    value, low, high = (number(figure, decimals) for figure in (interval.value, *interval.ends))
    figures = _(
        "{subject} is {value} ({low} to {high}).",
        subject=subject,
        value=value,
        low=low,
        high=high,
    )
    if not any(meets):
        return Judgement("fail", figures)
    if interval.unreliable:
        return Judgement(
            "inconclusive",
            sentences(
                figures, _("That interval is unreliable: {reason}.", reason=clause(interval.unreliable))
            ),
        )
    if all(meets):
        return Judgement("pass", figures)
    needed = rows_to_settle(interval, bound, size, confidence) if size else None
    plain_ends = interval.ends_without_allowance
    if plain_ends and all(_MEETS[sign](end, bound) for end in plain_ends):
        ends = from_to(plain_ends, _decimals(interval, plain_ends, bound))
        why = _(_ALLOWANCE_ALONE[interval.allowance], ends=ends)
        return Judgement("inconclusive", sentences(figures, why), needed, is_plain=False)
    return Judgement("inconclusive", sentences(figures, _("That reaches both sides of the bound.")), needed)


def clause(reason: str | None) -> str:
    """Returns `reason` as the end of another sentence."""
    return lower_first(reason).rstrip(".") if reason else _("these {cases} do not give it")


def _decimals(interval: Interval, ends: tuple[float, float], bound: float) -> int:
    """Returns enough decimal places that no end seems to be on the bound or beyond it."""
    usual = decimals = decimals_for(interval)
    distances = [abs(end - bound) for end in ends if end != bound]
    while decimals < usual + _MOST_EXTRA_DECIMALS and any(gap <= 10**-decimals / 2 for gap in distances):
        decimals += 1
    return decimals


def with_overturning_error(
    result: Result, judged: Judgement, info: MetricInfo, score: Interval, criterion: Bound, rows: int
) -> Judgement:
    """Returns a pass on a long tail with the size of one more error that could overturn it.

    No sample can rule such an error out, but the reader may know whether it can happen. The size follows
    from the mean loss and the bound, so it shows no row's own value. Nothing is added if the truth's range
    rules out an error of that size.
    """
    traits = traits_of(info)
    if judged.verdict != "pass" or not (traits.error_that_worsens and score.mean_loss and rows):
        return judged
    assert score.value is not None
    shortfall = info.shortfall(score.value)
    furthest = max(info.shortfall(bound) for _sign, bound in criterion.limits)
    if not 0 < shortfall < furthest < math.inf:
        return judged
    size = traits.error_that_worsens(furthest / shortfall, score.mean_loss, rows)
    out_of_reach = result.residuals.out_of_reach if result.residuals else None
    if out_of_reach and size >= out_of_reach and not traits.divides_by_truth:
        return judged
    step = 10.0 ** (math.floor(math.log10(size)) - 1)
    size = math.ceil(size / step) * step  # up to two figures, so that the sentence stays true
    caveat = _(
        "The errors have a long tail: one more error of {size} could take the score itself past the bound.",
        size=percent(size) if traits.divides_by_truth else two_figures(size),
    )
    return replace(judged, explanation=sentences(judged.explanation, caveat), is_plain=False)


def is_waived(result: Result, code: Code) -> bool:
    """Returns whether a finding with this code was raised and waived."""
    return any(finding.code == code and finding.waived for finding in result.findings)


def judge_limits(
    result: Result, metric: str, interval: Interval, criterion: Bound, rows: int, subject: str | None = None
) -> Judgement:
    """Returns the judgement on the worse side of a bound, which has two sides if it says `between`."""
    sides = [
        judge_score(result, metric, interval, sign, bound, rows, subject) for sign, bound in criterion.limits
    ]
    worst = [side for side in sides if side.verdict == worst_of(side.verdict for side in sides)]
    # Of two equally bad sides, the one that needs more rows counts. One that names no rows needs most.
    return max(worst, key=lambda side: side.rows_to_settle or math.inf)


def judge_score(
    result: Result,
    metric: str,
    interval: Interval,
    sign: Operator,
    bound: float,
    rows: int,
    subject: str | None = None,
) -> Judgement:
    """Returns the judgement on one side of a bound.

    A pass must also stand if the items without a mark were failures, and without what a tuned threshold adds.
    """
    judged = _judge(interval, sign, bound, rows, result.provenance.confidence, subject)
    if judged.verdict != "pass":
        return judged

    def holds_when_moved(by: float) -> bool:
        return all(_MEETS[sign](end + by, bound) for end in interval.ends or ())

    info = next((info for info in result.metrics if info.name == metric), None)
    is_share = bool(info and info.is_measure and info.highest == 1)
    if (
        result.items
        and (result.items.is_right_or_wrong or result.items.is_contest or is_share)
        and metric != PSI
    ):
        unmarked = 0 if is_waived(result, ROWS_DROPPED) else result.data.unpredicted_share
        if not holds_when_moved(-unmarked if sign in (">", ">=") else unmarked):
            caveat = _("But it would not stand if the {cases} without a mark were failures.")
            return Judgement("inconclusive", sentences(judged.explanation, caveat))
    tuned = result.tuned_threshold
    if tuned is None or info is None or is_waived(result, TUNED_THRESHOLD):
        return judged
    if tuned.is_from_these_rows and info.given == "labels":
        caveat = _(
            "But the threshold was chosen on these {cases}, which flatters this metric by an unknown amount."
        )
        return Judgement("inconclusive", sentences(judged.explanation, caveat))
    optimism = tuned.optimism.get(metric, 0)
    if not holds_when_moved(-info.sign * optimism):
        caveat = _(
            "But about {optimism} of that may come from choosing the threshold on these {cases}.",
            optimism=two_figures(optimism),
        )
        return Judgement("inconclusive", f"{judged.explanation} {caveat}")
    return judged
