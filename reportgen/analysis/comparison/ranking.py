"""Which model is best, which others could be, and how much is the leader flattered by leading?"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from reportgen.metrics.definition import Definition
from reportgen.result.base import Interval
from reportgen.result.comparison import Comparison, Leader, Ranked
from reportgen.stats.arrays import Floats


def ranked(
    metric: Definition,
    scores: Mapping[str, Interval],
    noise: Floats,
    beaten: Collection[str],
    *,
    from_refits: bool = False,
) -> tuple[list[Ranked], Leader]:
    """Returns the models, the best first, and the leader with its score corrected for having been picked.

    `noise` is (draws, models), and says how the scores vary together. `beaten` are clearly behind some other.
    """
    sign, names = metric.info.sign, list(scores)
    values = sign * np.array([scores[name].value for name in names], dtype=float)
    order = np.argsort(-values, kind="stable")
    ranking = [
        Ranked(
            **dict(scores[name]),
            model=name,
            metric=metric.name,
            could_be_best=place == 0 or name not in beaten,
        )
        for place, name in enumerate(names[at] for at in order)
    ]
    optimism, first = _optimism(values, sign * noise), names[order[0]]
    corrected = scores[first].corrected(-sign * optimism, metric.bounds)
    return ranking, Leader(
        **dict(corrected), model=first, metric=metric.name, optimism=optimism, from_refits=from_refits
    )


def beaten_in(comparisons: Sequence[Comparison], metric: Definition, confidence: float) -> set[str]:
    """Returns the models that the reviewed model's comparisons rule out as the best.

    A rival meets only one of them. The reviewed model meets them all, so a loss to a rival that a
    requirement names must allow for the number of such rivals. The best model is then ruled out with at most
    half the audit's error rate by the named comparisons, and at most half by the others.
    """
    of_metric = [comparison for comparison in comparisons if comparison.metric == metric.name]
    named = sum(comparison.family == 1 for comparison in of_metric)
    beaten = {comparison.against for comparison in of_metric if comparison.outcome == "better"}
    for loss in (comparison for comparison in of_metric if comparison.outcome == "worse"):
        if loss.family > 1 or named * (loss.p_value or 0) < 1 - confidence:
            beaten.add(loss.model)
    return beaten


def _optimism(values: Floats, noise: Floats) -> float:
    """Returns how much the best score is flattered by being the best.

    The best is picked with the noise added and scored with the noise taken off, since the two are
    independent. That is what scoring each resample's winner on its out-of-bag rows comes to (Tsamardinos and
    others 2018).
    """
    noise = noise[np.isfinite(noise).all(axis=1)]
    if not len(noise):
        return 0.0
    noise = noise - noise.mean(axis=0)
    picked = (values + noise).argmax(axis=1)
    return max(float(values.max() - (values - noise)[np.arange(len(noise)), picked].mean()), 0.0)
