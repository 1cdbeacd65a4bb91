"""What does a model that ignores its input score, and is the reviewed one ahead of it?"""

from collections.abc import Sequence

from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.baselines import Truths
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.performance import Baseline
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.interval import interval_of
from reportgen.stats.intervals.rounding import shown_without_resamples
from reportgen.stats.resampling.bootstrap import difference


def baselines_of(
    like: Predictions,
    classes: Sequence[str],
    weight: Floats | None,
    metrics: Sequence[Definition],
    card: ScoredModel | None,
) -> list[Baseline]:
    """`like` holds the truth. Without a scored model there are no leads.

    A lead that needs its own draws is given for the first metric with a baseline, and for accuracy.
    """
    truths, baselines = Truths(like, classes, weight), list[Baseline]()
    for metric in metrics:
        guess = metric.baseline(truths) if metric.better and metric.baseline else None
        if guess is None:
            continue
        value = guess.fixed if guess.predictions is None else _score(metric, guess.predictions, weight)
        if value is None:
            continue
        lead = None
        if card is not None and card.interval(metric).value is not None:
            if guess.predictions is None:
                lead = card.interval(metric).moved(-value)
            elif metric.hides_rare_classes or not any(baseline.lead for baseline in baselines):
                theirs = ScoredModel(guess.predictions, card.bootstrap, [metric])
                lead = interval_of(difference(card.draws[metric], theirs.draws[metric]))
        outcome = outcome_of(lead, metric.better) if lead else None
        baselines.append(
            Baseline(
                metric=metric.name, description=guess.description, value=value, lead=lead, outcome=outcome
            )
        )
    return baselines


def _score(metric: Definition, guess: Predictions, weight: Floats | None) -> float | None:
    """Return the score of a guess, or None if it is undefined."""
    statistic = metric.formula(guess, weight)
    return shown_without_resamples(statistic.value, statistic)
