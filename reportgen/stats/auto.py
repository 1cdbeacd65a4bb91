"""The rule behind `method="auto"`: BCa where it covers, and otherwise the route that fits the metric."""

import numpy as np

from reportgen.stats.bootstrap import Draws
from reportgen.stats.confusion import ConfusionMetric, Proportion
from reportgen.stats.profile import table_score
from reportgen.stats.quantiles import Ends, bca, studentised
from reportgen.stats.statistic import Smooth
from reportgen.stats.wilson import effective_size, wilson


def auto(draws: Draws, tail: float) -> Ends | None:
    statistic = draws.statistic
    side = (draws.parts or [draws])[0].statistic
    if isinstance(statistic, Proportion):
        hits, trials = statistic.hits_and_trials(draws.group_sums)
        size = effective_size(draws.bootstrap, hits[:, None], trials[:, None], tail)
        low, high = statistic.from_share(np.concatenate(wilson(hits.sum() / trials.sum(), size, tail)))
        return Ends(float(low), float(high), "wilson")
    if isinstance(side, ConfusionMetric):
        return table_score(draws, tail) or bca(draws, tail)
    if isinstance(side, Smooth):
        return studentised(draws, tail)
    return bca(draws, tail)
