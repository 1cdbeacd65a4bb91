"""The rule on scores that are too good to believe."""

from collections.abc import Iterator

from reportgen.findings.common.rule import CannotCheck, Concern, Priority, Rule, Undecided
from reportgen.findings.common.settling import (
    times_the_rows,
)
from reportgen.findings.common.sizes import headroom, is_scored, leading
from reportgen.findings.performance.aucs import aucs_by_model
from reportgen.metrics.catalogue import traits_of
from reportgen.result.audit import Result
from reportgen.result.digits import number, with_span
from reportgen.result.leakage import LEAKING_FEATURE, TRAIN_TEST_OVERLAP
from reportgen.result.performance import SUSPICIOUSLY_PERFECT, Baseline
from reportgen.result.scores import Estimate, MetricInfo
from reportgen.tasks import task_of
from reportgen.wording import N_, _, sentences

PERFECT_WITHIN = 0.002
"""A score is nearly perfect if at most this share of the baseline's distance from perfect is left."""
PERFECT_AT_WORST = 0.25
"""If the interval's worse end leaves more than this share, luck could explain the score."""
FLAWLESS_BEYOND_LUCK, NEARLY_BEYOND_LUCK = 0.06, 0.025
"""For a warning, the worse end leaves at most this: for a perfect score, and for a nearly perfect one. A good
model on an easy task often gets a few dozen rows right, and nearly all of a hundred or two."""
FEWEST_ROWS_FOR_PERFECT = 20


def _suspiciously_perfect(result: Result) -> Iterator[Concern]:
    """Yields a concern if the model is perfect or nearly so, which usually means that the truth leaked.

    It looks at the first metric that has a baseline, and at the task's usual headline, since that could be
    perfect whatever headline was chosen.
    """
    leading(result)  # raises CannotCheck if no metric is defined
    usual_headline = task_of(result).headline(has_scores=bool(aucs_by_model(result))).name
    if result.rates and not result.rates.is_beyond_luck:
        return  # large cells can be predicted almost exactly, and are still as noisy as counts must be
    is_checked = False
    for baseline in result.baselines:
        metric, estimate = result.metric(baseline.metric), result.estimate(baseline.metric)
        room = headroom(result, metric)
        if estimate is None or estimate.value is None or room is None or traits_of(metric).is_easily_perfect:
            continue
        if baseline.scale:
            room = metric.shortfall(baseline.value) or room
        left = _share_left(estimate.value, metric, room)
        if left > PERFECT_WITHIN:
            if metric.name == usual_headline and not result.rates:
                return
            is_checked = True
            continue
        # An earlier metric was not perfect, so now only the usual headline can raise the concern.
        if (
            is_checked
            and metric.name != usual_headline
            and result.baseline(usual_headline)
            and not result.rates
        ):
            continue
        at_worst = max((_share_left(end, metric, room) for end in estimate.ends or ()), default=0)
        if result.rows < FEWEST_ROWS_FOR_PERFECT or at_worst > PERFECT_AT_WORST:
            # Without a miss, the worst case shrinks in proportion to the rows.
            growth = max(FEWEST_ROWS_FOR_PERFECT / result.rows, at_worst / FLAWLESS_BEYOND_LUCK)
            raise Undecided(
                _("The model is perfect or nearly so on these {cases}, but chance could explain that."),
                times_the_rows(growth, result),
            )
        yield _concern(result, baseline, estimate, is_flawless=left == 0, at_worst=at_worst)
        return
    if not is_checked:
        raise CannotCheck(_("None of the metrics has a baseline to compare with."))


def _share_left(score: float, metric: MetricInfo, room: float) -> float:
    """Returns the share of the baseline's distance from perfect, `room`, that is left at this score.

    Sizes of errors are squared first, as in R², so that one limit serves for every metric.
    """
    share = min(metric.shortfall(score) / room, 1)
    return share**2 if traits_of(metric).is_size_of_errors else share


def _concern(
    result: Result, baseline: Baseline, estimate: Estimate, *, is_flawless: bool, at_worst: float
) -> Concern:
    """Returns a warning if even the interval's worse end is beyond luck, and otherwise a note."""
    is_beyond_luck = at_worst <= (FLAWLESS_BEYOND_LUCK if is_flawless else NEARLY_BEYOND_LUCK)
    advice = _(
        "Check that it was not trained on these rows, and that none of its inputs is known only after the "
        "outcome."
    )
    if is_beyond_luck:
        advice += " " + _("If the task really is this easy, waive this finding.")
    return Concern(
        severity="warning" if is_beyond_luck else "note",
        model=result.reviewed,
        message=sentences(
            _("The model's score is perfect.") if is_flawless else _("The model's score is almost perfect."),
            _("That is rare on real problems.")
            if is_beyond_luck
            else _("On {rows:,} {cases} that can be partly chance.", rows=result.rows),
        ),
        advice=advice,
        evidence=_(
            "{label} is {estimate} on {rows:,} {cases}; {description} gives {value}.",
            label=result.metric(baseline.metric).label,
            estimate=with_span(estimate),
            rows=result.rows,
            description=baseline.description,
            value=number(baseline.value),
        ),
    )


RULES: tuple[Rule, ...] = (
    Rule(
        code=SUSPICIOUSLY_PERFECT,
        question=N_("Is the performance believable?"),
        fires_when=(
            "On the first metric that has a baseline, or on the usual headline (without that, on any), at "
            f"most {PERFECT_WITHIN:.1%} of the baseline's distance from a perfect score is left, and at "
            f"most {PERFECT_AT_WORST:.0%} at the interval's worse end, on {FEWEST_ROWS_FOR_PERFECT} rows or "
            f"more. A warning when that end leaves at most {NEARLY_BEYOND_LUCK:.1%} "
            f"({FLAWLESS_BEYOND_LUCK:.0%} for an exactly perfect score), else a note. Sizes of regression "
            "errors are squared first, as in R²."
        ),
        check=_suspiciously_perfect,
        applies=lambda result: is_scored(result) and task_of(result).has_truth,
        explained_by=(LEAKING_FEATURE, TRAIN_TEST_OVERLAP),
        doubts_audit=True,
        undecided_when="The score is that good on fewer rows, or with a longer interval.",
        priority=Priority.VALIDITY,
    ),
)
