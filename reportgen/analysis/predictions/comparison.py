"""Is the reviewed model better than another? Both are scored on the same resamples."""

from reportgen.analysis.scoring import ScoredModel
from reportgen.result.performance import Comparison
from reportgen.stats.intervals.compare import outcome_of, rows_to_settle
from reportgen.stats.intervals.interval import interval_of, p_value_of
from reportgen.stats.resampling.bootstrap import difference


def comparisons_of(
    model: str, ours: ScoredModel, against: str, theirs: ScoredModel, family: int
) -> list[Comparison]:
    """On each metric that both models give. `family` is the number of models compared with."""
    confidence = 1 - (1 - ours.bootstrap.plan.confidence) / family
    comparisons = []
    for metric in ours.metrics:
        if metric not in theirs.draws:
            continue
        draws = difference(ours.draws[metric], theirs.draws[metric])
        gap = interval_of(draws, family)
        outcome = outcome_of(gap, metric.better)
        unsettled = gap.ends if outcome == "indistinguishable" else None
        comparisons.append(
            Comparison(
                **dict(gap),
                model=model,
                against=against,
                metric=metric.name,
                outcome=outcome,
                family=family,
                p_value=p_value_of(draws, gap, family),
                largest_possible=max(map(abs, unsettled)) if unsettled else None,
                rows_to_settle=rows_to_settle(gap, 0, ours.bootstrap.design.count(), confidence)
                if unsettled
                else None,
            )
        )
    return comparisons
