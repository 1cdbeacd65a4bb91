"""When an interval cannot be trusted, judged from the sample."""

import numpy as np

from reportgen.result.digits import percent
from reportgen.stats.arrays import Floats
from reportgen.stats.auto import PLENTY
from reportgen.stats.bootstrap import Draws
from reportgen.stats.custom import Custom
from reportgen.stats.losses import ErrorLoss, Mape, MeanError, MedianError, ProbabilityLoss
from reportgen.stats.ranking import Auc, AveragePrecision
from reportgen.stats.statistic import Statistic
from reportgen.stats.unseen import Tail

FEWEST_UNITS = 8
_FEWEST_EFFECTIVE_UNITS = 3
_FEWEST_OF_A_RANKED_CLASS = 5
_COMMONLY_UNDEFINED = 0.1
# The share of the squared error that three rows seldom exceed while the interval still covers.
_ROWS = np.log([5, 20, 30, 200, 2000, 20000])
_ORDINARY_SHARE = (1.0, 0.67, 0.58, 0.37, 0.14, 0.1)
_ORDINARY_UNSQUARED_SHARE = 0.7
# Below this index of the errors' tail the longer far side covers, until three rows carry this share.
WILD_TAIL, SHARE_IN_A_TAME_TAIL = 0.53, 0.45


def doubt_about(draws: Draws, *, is_resampled: bool) -> str | None:
    """`is_resampled`: the interval's ends were read from the replicates."""
    bootstrap = draws.bootstrap
    design, side = bootstrap.design, draws.sides[0].statistic
    if design.units < FEWEST_UNITS and (
        design.codes is not None or isinstance(side, ErrorLoss | MedianError | Custom)
    ):
        return f"it rests on only {design.units} {design.unit}"
    if bootstrap.effective_units < min(_FEWEST_EFFECTIVE_UNITS, design.units / 2):
        return f"one or two {design.unit} hold most of the weight"
    if isinstance(side, Auc | AveragePrecision) and len(side.rankings) == 1:
        rarer = min(len(side.rankings[0].positives), len(side.rankings[0].negatives))
        if rarer < _FEWEST_OF_A_RANKED_CLASS:
            return f"the rarer class has only {rarer} of the rows"
    if is_resampled and draws.undefined_share > _COMMONLY_UNDEFINED:
        return f"it is undefined on {percent(draws.undefined_share)} of the resamples"
    thin = (part.statistic for part in draws.sides if part.informative_units < PLENTY)
    return next(filter(None, map(_carried_by_few, thin)), None)


def _carried_by_few(statistic: Statistic) -> str | None:
    ordinary = float(np.interp(np.log(statistic.rows), _ROWS, _ORDINARY_SHARE))
    if isinstance(statistic, ErrorLoss) and not isinstance(statistic, MeanError):
        share = _share_of_three(statistic.errors**2)
        if statistic.is_squared:
            tail = Tail.of(np.abs(statistic.errors))
            is_tame = tail is not None and tail.index < WILD_TAIL
            ordinary = max(ordinary, SHARE_IN_A_TAME_TAIL) if is_tame else ordinary
        else:
            ordinary = max(ordinary + 0.15, _ORDINARY_UNSQUARED_SHARE)
        if share > ordinary:
            relative = "relative " if isinstance(statistic, Mape) else ""
            return f"three rows carry {percent(share)} of the squared {relative}error"
    # An honest model gives the truth a probability under 1/(100 n) in about one sample in a hundred.
    if isinstance(statistic, ProbabilityLoss) and statistic.losses.max() > np.log(100 * statistic.rows):
        share = _share_of_three(statistic.losses)
        if share > ordinary / 2:
            return f"three rows carry {percent(share)} of the loss"
    return None


def _share_of_three(losses: Floats) -> float:
    total = losses.sum()
    return float(np.partition(losses, -3)[-3:].sum() / total) if len(losses) > 3 and total > 0 else 0.0
