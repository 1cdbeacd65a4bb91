"""Charts of the probabilities: calibration, and what each threshold gives."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from reportgen.render.chart import Axis, Bracket, Chart, Columns, Line, Mark, Note, Rule, extent, guide, line
from reportgen.render.palette import INK, MUTED, colour_of
from reportgen.render.score_charts import between
from reportgen.result.audit import Result
from reportgen.result.base import Curve, Histogram, Range
from reportgen.result.decisions import Thresholds
from reportgen.result.digits import percent, with_span
from reportgen.result.performance import Calibration
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import _, clip_middle, n_, sentences

_LOW_RISK = 0.1
_RISK_TICKS = [digit * 10.0**power for power in range(-7, 1) for digit in (1, 2, 5)]


@dataclass(frozen=True)
class RiskScale:
    """Where most risks are low, equal steps are equal ratios, since 0.4% against 0.1% then matters."""

    low: float
    high: float
    is_log: bool

    @classmethod
    def holding(cls, risks: Sequence[float], median: float) -> "RiskScale":
        least, most = min((risk for risk in risks if risk > 0), default=0.01), max([*risks, 1e-6])
        if 0 < median < _LOW_RISK and most > 8 * least:
            return cls(max(least / 1.5, median / 100), min(most * 1.3, 1), True)
        return cls(0, min(1.0, 1.15 * most), False)

    def at(self, risks: Iterable[float]) -> tuple[float, ...]:
        return tuple(math.log10(max(risk, self.low)) for risk in risks) if self.is_log else tuple(risks)

    @property
    def ends(self) -> Range:
        low, high = self.at((self.low, self.high))
        return low, high

    def axis(self, label: str) -> Axis:
        if self.is_log:
            ticks = [tick for tick in _RISK_TICKS if self.low <= tick <= self.high]
            ticks = ticks if len(ticks) <= 6 else [tick for tick in ticks if tick in _RISK_TICKS[::3]]
        else:
            step = next(tick for tick in _RISK_TICKS if tick >= self.high / 5.5)
            ticks = [place * step for place in range(int(self.high / step + 1e-9) + 1)]
        return Axis(label, self.ends, tuple(zip(self.at(ticks), map(percent, ticks), strict=True)))

    def line(self, plain: Line) -> Line:
        return replace(
            plain, x=self.at(plain.x), y=self.at(plain.y), low=self.at(plain.low), high=self.at(plain.high)
        )


def _median(result: Result) -> float:
    quantiles = result.data.prediction_quantiles
    return quantiles[len(quantiles) // 2] if quantiles else 0.5


def _name(result: Result, model: str) -> str:
    return clip_middle(model, 12) if len(result.models) > 1 else _("model")


def calibration_charts(result: Result, calibration: Calibration) -> Iterator[Chart]:
    task, groups, smooth = task_of(result), calibration.reliability, calibration.smooth
    assert isinstance(task, ClassTask)
    scale = RiskScale.holding(
        [*groups.x, *groups.y, *(smooth.x + smooth.y if smooth else ())], _median(result)
    )
    name = _name(result, result.reviewed) if calibration.rivals else ""
    own = (
        [line(smooth, label=name), line(Curve(x=groups.x, y=groups.y), dashes="dots")]
        if smooth
        else [line(groups, dots=True, label=name)]
    )
    rivals = [
        line(curve, colour_of(result, m), "dashed", _name(result, m))
        for m, curve in calibration.rivals.items()
    ]
    stated, happened = (scale.axis(_(label)) for label in task.reliability_axes)
    yield Chart(
        _("Calibration"),
        sentences(
            _("Above the dotted line the probabilities are too low, and below it too high."),
            _("Each dot is a group of {cases}, and the band is its interval."),
            scale.is_log and _("Both axes are logarithmic."),
        ),
        _(
            "Observed against stated probability in {groups}. The calibration slope is {estimate}.",
            groups=n_("{n} group", "{n} groups", len(groups.x)),
            estimate=with_span(calibration.slope),
        ),
        stated,
        happened,
        (guide(scale.ends, scale.ends), *map(scale.line, (*rivals, *own))),
    )
    if calibration.by_outcome and all(any(side.counts) for side in calibration.by_outcome):
        yield _by_outcome(result, calibration.by_outcome, _(task.reliability_axes[0]), task.outcomes)


def _by_outcome(result: Result, sides: list[Histogram], label: str, names: tuple[str, str]) -> Chart:
    scale = RiskScale.holding(sides[0].edges, _median(result))
    scale = replace(scale, low=min(edge for edge in sides[0].edges if edge > 0)) if scale.is_log else scale
    edges = scale.at(sides[0].edges)
    heights = [
        tuple(
            n / sum(side.counts) / (right - left or 1)
            for n, (left, right) in zip(side.counts, pairwise(edges), strict=True)
        )
        for side in sides
    ]
    top, below = max(map(max, heights)), tuple(-height for height in heights[0])
    return Chart(
        _("Scores by outcome"),
        _(
            "Each outcome's {cases} have the same area. The less the two overlap, the better the model tells "
            "them apart."
        ),
        _("Histograms of the stated probability for each outcome, one above the line and one below."),
        scale.axis(label),
        Axis(_("Share of each outcome's {cases}"), (-1.2 * top, 1.2 * top), ((0, ""),)),
        (
            Columns(edges, heights[1]),
            Columns(edges, below, MUTED),
            Note(scale.ends[0], 1.25 * top, _(names[1])),
            Note(scale.ends[0], -0.98 * top, _(names[0])),
        ),
    )


def _up_to(curve: Curve, end: float) -> Curve:
    count = sum(x <= end for x in curve.x)
    return Curve(**{name: values and values[:count] for name, values in dict(curve).items()})


def _last_that_matters(result: Result, thresholds: Thresholds) -> float:
    """Beyond it hardly a case is found, and nobody has asked about it."""
    recall = thresholds.recall
    asked = [result.threshold, thresholds.best and thresholds.best.threshold]
    last = max((x for x, y in zip(recall.x, recall.y, strict=True) if y >= 0.08), default=recall.x[-1])
    return max([last, *(cut + 0.2 * abs(cut) for cut in asked if cut and cut <= recall.x[-1])])


def threshold_charts(result: Result, thresholds: Thresholds) -> Iterator[Chart]:
    end = _last_that_matters(result, thresholds)
    in_use = result.threshold if result.threshold is not None and result.threshold <= end else None
    rule = () if in_use is None else (Rule(in_use),)
    told = in_use is not None and _("The upright line is the threshold in use, {in_use:g}.", in_use=in_use)
    specificity = _up_to(Curve(x=thresholds.specificity.x, y=thresholds.specificity.y), end)
    yield Chart(
        _("The trade-off"),
        sentences(_("A higher threshold raises fewer alarms and finds fewer cases."), told),
        _("Precision, recall and specificity at each threshold."),
        Axis(_("Threshold")),
        Axis(_("Share"), (0, 1)),
        (
            line(specificity, MUTED, "dotted", _("specificity")),
            line(_up_to(thresholds.precision, end), INK, "dashed", _("precision")),
            line(_up_to(thresholds.recall, end), label=_("recall")),
            *rule,
        ),
    )
    if thresholds.net_benefit and (benefit := _up_to(thresholds.net_benefit, end)).x:
        everyone = thresholds.treat_all and _up_to(thresholds.treat_all, end)
        rivals = {model: _up_to(curve, end) for model, curve in thresholds.rivals.items()}
        top = max([*benefit.y, *(benefit.high or ()), *(everyone.y if everyone else ()), 1e-5])
        useful = thresholds.useful_range
        yield Chart(
            _("Net benefit"),
            _(
                "{Events} found per row, less false alarms weighed by the odds of the threshold. A model "
                "earns its place where it is above acting on all, and above zero, which is acting on none."
            ),
            sentences(
                _("Net benefit of the model, of acting on all {cases} and of acting on none."),
                _("The model clearly beats both from {range}.", range=between(useful))
                if useful
                else _("It nowhere clearly beats both."),
            ),
            Axis(_("Threshold")),
            Axis(_("Net benefit"), (-0.2 * top, 1.05 * top)),
            (
                guide(extent(benefit.x), (0, 0)),
                *(_acting_on_all(everyone, top) if everyone else ()),
                *(
                    line(curve, colour_of(result, m), "dashed", _name(result, m))
                    for m, curve in rivals.items()
                ),
                line(benefit, label=_name(result, result.reviewed)),
                *(
                    [Bracket((useful[0], min(useful[1], end)), _("beats both"))]
                    if useful and useful[0] < end
                    else []
                ),
                *rule,
            ),
        )


def _acting_on_all(curve: Curve, top: float) -> tuple[Mark, ...]:
    """Its line soon plunges out of the plot, so it is labelled where it crosses zero."""
    crossing = next((x for x, y in zip(curve.x, curve.y, strict=True) if y < -0.1 * top), None)
    if crossing is None:
        return (line(curve, INK, "dashed", _("act on all")),)
    return line(curve, INK, "dashed"), Note(crossing, -0.04 * top, _("act on all"))
