"""How well does a recipe do on average, and is it ahead of a model that ignores its input?"""

from collections.abc import Sequence

from reportgen.analysis.performance.baselines import baselines_of
from reportgen.analysis.shared.refitted import Refits
from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.result.performance import Baseline
from reportgen.stats.intervals.compare import outcome_of


def recipe_baselines(refits: Refits, classes: Sequence[str], metrics: Sequence[Definition]) -> list[Baseline]:
    """Returns the baselines on all the rows, each with the lead of the reviewed recipe's expected score."""
    scored = refits.first.expected_scores.as_test_set
    by_name = {metric.name: metric for metric in metrics}
    baselines = []
    for baseline in baselines_of(
        scored.predictions, classes, scored.bootstrap.design.weight, metrics, scored
    ):
        metric = by_name[baseline.metric]
        lead = None
        if baseline.lead:
            lead = _expected_lead(baseline.lead, scored.interval(metric), refits.first.expected(metric))
        outcome = outcome_of(lead, metric.better) if lead else None
        baselines.append(baseline.model_copy(update={"lead": lead, "outcome": outcome}))
    return baselines


def _expected_lead(lead: Interval, of_repeat: Interval, expected: Interval) -> Interval:
    """Returns one repeat's lead, moved and widened as its score was in becoming the expected score."""
    if expected.value is None or of_repeat.value is None:
        return lead
    lead = lead.moved(expected.value - of_repeat.value)
    if expected.ends is None or of_repeat.ends is None or of_repeat.ends[0] == of_repeat.ends[1]:
        return lead
    widening = (expected.ends[1] - expected.ends[0]) / (of_repeat.ends[1] - of_repeat.ends[0])
    return lead.stretched(max(widening, 1))
