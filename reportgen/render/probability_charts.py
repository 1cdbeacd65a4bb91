"""Charts of the probabilities: calibration, and what each threshold gives."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from reportgen.render.chart_wording import between, interval_label, model_label
from reportgen.render.charts.chart import (
    Axis,
    Chart,
    Columns,
    Line,
    Numbers,
    Rule,
    Shade,
    Strip,
    extent,
    guide,
    line,
    plot,
)
from reportgen.render.charts.palette import INK, MUTED
from reportgen.render.model_colours import colour_of
from reportgen.result.audit import Result
from reportgen.result.base import Curve, Histogram, Range
from reportgen.result.calibration import Calibration
from reportgen.result.digits import percent, with_span
from reportgen.result.performance import HIGH_RISK, LOW_RISK
from reportgen.result.thresholds import Thresholds
from reportgen.tasks import task_of
from reportgen.tasks.classes import ClassTask
from reportgen.wording import _, n_, sentences

_MOST_BARS = 50
_RISK_TICKS = [digit * 10.0**power for power in range(-7, 1) for digit in (1, 2, 5)]


@dataclass(frozen=True)
class RiskScale:
    """An axis of risks. Where they are low, equal steps are equal ratios: 0.4% against 0.1% then matters."""

    low: float
    high: float
    is_log: bool

    @classmethod
    def holding(cls, risks: Sequence[float], result: Result, calibration: Calibration) -> "RiskScale":
        """Return a scale for these risks. It is linear if most rows, or most events, have high ones."""
        least, most = min((risk for risk in risks if risk > 0), default=0.01), max([*risks, 1e-6])
        quantiles = result.data.prediction_quantiles
        median = quantiles[len(quantiles) // 2] if quantiles else 0.5
        if 0 < median < LOW_RISK and most > 8 * least and not _most_events_have_high_risks(calibration):
            return cls(max(least / 1.5, median / 100), min(most * 1.3, 1), True)
        return cls(0, min(1.0, 1.15 * most), False)

    @property
    def ends(self) -> Range:
        return self.low, self.high

    def held(self, risks: Iterable[float]) -> Numbers:
        """Return the risks, with any below the axis moved up to its end. A logarithmic one has no zero."""
        return tuple(max(risk, self.low) if self.is_log else risk for risk in risks)

    def axis(self, label: str) -> Axis:
        if not self.is_log:
            return Axis(label, self.ends, in_percent=True)
        ticks = [tick for tick in _RISK_TICKS if self.low <= tick <= self.high]
        ticks = ticks if len(ticks) <= 6 else [tick for tick in ticks if tick in _RISK_TICKS[::3]]
        return Axis(label, self.ends, tuple((tick, percent(tick)) for tick in ticks), is_log=True)

    def line(self, plain: Line) -> Line:
        x, y, low, high = map(self.held, (plain.x, plain.y, plain.low, plain.high))
        return replace(plain, x=x, y=y, low=low, high=high)

    def columns(self, edges: Sequence[float], counts: Sequence[int]) -> Columns:
        """Return a histogram in which each bar's area, as drawn on this scale, is its share of the counts.

        Bins too narrow to be seen are joined, since one of them would otherwise dwarf all the rest.
        """
        held = self.held(edges)
        places = [math.log10(edge) if self.is_log else edge for edge in held]
        narrowest, kept = (places[-1] - places[0]) / _MOST_BARS, [0]
        for edge, place in enumerate(places):
            if place - places[kept[-1]] > narrowest and places[-1] - place > narrowest:
                kept.append(edge)
        kept.append(len(places) - 1)
        heights = (
            sum(counts[left:right]) / sum(counts) / (places[right] - places[left] or 1)
            for left, right in pairwise(kept)
        )
        return Columns(tuple(held[edge] for edge in kept), tuple(heights))


def _most_events_have_high_risks(calibration: Calibration) -> bool:
    """Tell whether a logarithmic scale would crowd the events into its corner."""
    events: Sequence[float]
    if calibration.by_outcome:
        risks, events = calibration.by_outcome[1].edges[:-1], calibration.by_outcome[1].counts
    else:
        groups = calibration.reliability
        risks, events = groups.x, [n * y for n, y in zip(calibration.bin_rows, groups.y, strict=True)]
    return 2 * sum(n for risk, n in zip(risks, events, strict=True) if risk >= HIGH_RISK) > sum(events)


def calibration_charts(result: Result, calibration: Calibration) -> Iterator[Chart]:
    """Yield the calibration curve above the spread of the risks, and then the risks of each outcome."""
    task, groups, smooth = task_of(result), calibration.reliability, calibration.smooth
    assert isinstance(task, ClassTask)
    edges = calibration.by_outcome[0].edges if calibration.by_outcome else []
    risks = [*groups.x, *groups.y, *(smooth.x + smooth.y if smooth else ()), *edges[1:-1]]
    scale = RiskScale.holding(risks, result, calibration)
    name, band = model_label(result, result.reviewed), interval_label(result)
    own = [line(smooth or groups, marker="none" if smooth else "dot", label=name, band_label=band)]
    if smooth:
        own.append(Line(tuple(groups.x), tuple(groups.y), dashes="none", marker="dot", label=_("groups")))
    rivals = [
        line(curve, colour_of(result, model), "dashed", label=model_label(result, model))
        for model, curve in calibration.rivals.items()
    ]
    stated, happened = (scale.axis(_(label)) for label in task.reliability_axes)
    spread = _spread_of_risks(calibration.by_outcome, scale)
    yield Chart(
        "calibration",
        _("Calibration"),
        sentences(
            _("Above the dotted line the probabilities are too low, and below it too high."),
            _("Each dot is a group of {cases}."),
            spread and _("The bars beneath show where the {cases} lie."),
            scale.is_log and _("Both axes are logarithmic."),
        ),
        _(
            "Observed against stated probability in {groups}. The calibration slope is {estimate}.",
            groups=n_("{n} group", "{n} groups", len(groups.x)),
            estimate=with_span(calibration.slope),
        ),
        plot(
            stated,
            happened,
            *map(scale.line, (*own, *rivals)),
            guide(scale.ends, scale.ends, _("perfect")),
            beneath=spread,
        ),
    )
    if calibration.by_outcome and all(any(side.counts) for side in calibration.by_outcome):
        yield _by_outcome(result, calibration, _(task.reliability_axes[0]), task.outcomes)


def _spread_of_risks(by_outcome: list[Histogram], scale: RiskScale) -> Strip | None:
    if not by_outcome:
        return None
    edges = by_outcome[0].edges
    counts = [sum(in_bin) for in_bin in zip(*(side.counts for side in by_outcome), strict=True)]
    return Strip(Axis(_("Rows"), ticks=()), (scale.columns(edges, counts),))


def _by_outcome(result: Result, calibration: Calibration, label: str, names: tuple[str, str]) -> Chart:
    edges = calibration.by_outcome[0].edges
    scale = RiskScale.holding(edges, result, calibration)
    scale = replace(scale, low=min(edge for edge in edges if edge > 0)) if scale.is_log else scale
    others, events = (scale.columns(edges, side.counts) for side in calibration.by_outcome)
    top = 1.05 * max(others.counts + events.counts)
    return Chart(
        "scores_by_outcome",
        _("Scores by outcome"),
        _(
            "Each outcome's {cases} have the same area. The less the two overlap, the better the model tells "
            "them apart."
        ),
        _("Histograms of the stated probability for each outcome, one above the line and one below."),
        plot(
            scale.axis(label),
            Axis(_("Share of each outcome's {cases}"), (-top, top), ((0, "0"),)),
            replace(events, label=_(names[1])),
            Columns(others.edges, tuple(-height for height in others.counts), MUTED, _(names[0])),
        ),
    )


def _up_to(curve: Curve, end: float) -> Curve:
    count = sum(x <= end for x in curve.x)
    return Curve(**{name: values and values[:count] for name, values in dict(curve).items()})


def _last_that_matters(result: Result, thresholds: Thresholds) -> float:
    """Return the threshold beyond which hardly a case is found, and about which nobody has asked."""
    recall = thresholds.recall
    asked = [result.threshold, thresholds.best and thresholds.best.threshold]
    last = max((x for x, y in zip(recall.x, recall.y, strict=True) if y >= 0.08), default=recall.x[-1])
    return max([last, *(cut + 0.2 * abs(cut) for cut in asked if cut and cut <= recall.x[-1])])


def threshold_charts(result: Result, thresholds: Thresholds) -> Iterator[Chart]:
    """Yield the chart of the rates at each threshold, and for probabilities that of the net benefit."""
    end = _last_that_matters(result, thresholds)
    in_use = result.threshold if result.threshold is not None and result.threshold <= end else None
    rule = [] if in_use is None else [Rule(in_use, _("threshold in use"))]
    told = in_use is not None and _("The upright line is the threshold in use, {in_use:g}.", in_use=in_use)
    specificity = Curve(x=thresholds.specificity.x, y=thresholds.specificity.y)
    yield Chart(
        "thresholds",
        _("The trade-off"),
        sentences(_("A higher threshold raises fewer alarms and finds fewer cases."), told),
        _("Precision, recall and specificity at each threshold."),
        plot(
            Axis(_("Threshold")),
            Axis(_("Share"), (0, 1)),
            line(_up_to(thresholds.recall, end), label=_("recall"), band_label=interval_label(result)),
            line(_up_to(thresholds.precision, end), INK, "dashed", label=_("precision")),
            line(_up_to(specificity, end), MUTED, "dotted", label=_("specificity")),
            *rule,
        ),
    )
    if thresholds.net_benefit and (benefit := _up_to(thresholds.net_benefit, end)).x:
        yield _net_benefit_chart(result, thresholds, benefit, end, rule)


def _net_benefit_chart(
    result: Result, thresholds: Thresholds, benefit: Curve, end: float, rule: list[Rule]
) -> Chart:
    everyone = thresholds.treat_all and _up_to(thresholds.treat_all, end)
    rivals = [
        line(_up_to(curve, end), colour_of(result, model), "dashed", label=model_label(result, model))
        for model, curve in thresholds.rivals.items()
    ]
    top = max([*benefit.y, *(benefit.high or ()), *(everyone.y if everyone else ()), 1e-5])
    useful = thresholds.useful_range
    tint = [Shade((useful[0], min(useful[1], end)), _("beats both"))] if useful and useful[0] < end else []
    return Chart(
        "net_benefit",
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
        plot(
            Axis(_("Threshold")),
            Axis(_("Net benefit"), (-0.2 * top, 1.05 * top)),
            line(benefit, label=model_label(result, result.reviewed), band_label=interval_label(result)),
            *rivals,
            *([line(everyone, INK, "dashed", label=_("act on all"))] if everyone else []),
            guide(extent(benefit.x), (0, 0), _("act on none")),
            *tint,
            *rule,
        ),
    )
