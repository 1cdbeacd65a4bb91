"""What does a model that ignores its input score, and is the reviewed one ahead of it?"""

import math
from collections.abc import Sequence

from reportgen.analysis.shared.scoring import ScoredModel
from reportgen.metrics.baselines import Truths
from reportgen.metrics.definition import Definition
from reportgen.metrics.predictions import Predictions
from reportgen.result.base import Interval
from reportgen.result.performance import Baseline
from reportgen.stats.arrays import Floats
from reportgen.stats.intervals.compare import outcome_of
from reportgen.stats.intervals.rounding import shown_without_resamples


def baselines_of(
    like: Predictions,
    classes: Sequence[str],
    weight: Floats | None,
    metrics: Sequence[Definition],
    scored: ScoredModel | None,
) -> list[Baseline]:
    """Returns the score of the best guess that ignores the input, for each metric that has one.

    `like` holds the truth. Each baseline comes with the lead of the `scored` model over it, if there is such
    a model. A lead that needs its own draws is given only for the first metric, and a few others.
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
        if scored is not None and scored.interval(metric).value is not None:
            if guess.predictions is None:
                lead = scored.interval(metric).moved(-value)
            elif _always_has_a_lead(metric) or not any(baseline.lead for baseline in baselines):
                theirs = ScoredModel(guess.predictions, scored.bootstrap, [metric])
                lead = scored.lead_over(theirs, metric)
                explained = metric.share_explained
                if explained:
                    lead = _in_agreement(lead, value, scored.on(explained).interval(explained))
        outcome = outcome_of(lead, metric.better) if lead else None
        baselines.append(
            Baseline(
                metric=metric.name,
                description=guess.description,
                value=value,
                lead=lead,
                scale=guess.scale,
                outcome=outcome,
            )
        )
    return baselines


def _always_has_a_lead(metric: Definition) -> bool:
    """Returns whether the metric says little without its baseline, as accuracy and a deviance do."""
    return metric.hides_rare_classes or metric.depends_on_row_size


def _in_agreement(lead: Interval, baseline: float, explained: Interval) -> Interval:
    """Returns the lead in RMSE, with each end on the side of zero that the interval of R² gives it.

    Both say whether the model beats the average, but each has its own approximations. Where they disagree,
    the end is that of R², put on the scale of RMSE. It is then near zero, where the baseline's own variation
    hardly moves it.
    """
    if lead.ends is None or explained.ends is None:
        return lead
    implied = [baseline * (math.sqrt(1 - end) - 1) for end in reversed(explained.ends)]
    low, high = (own if own * other > 0 else other for own, other in zip(lead.ends, implied, strict=True))
    if (low, high) == lead.ends:
        return lead
    return lead.model_copy(update={"low": low, "high": high, "allowance_shares": None})


def _score(metric: Definition, guess: Predictions, weight: Floats | None) -> float | None:
    """Returns the score of a guess, or None if it is undefined."""
    statistic = metric.formula(guess, weight)
    return shown_without_resamples(statistic.value, statistic)
