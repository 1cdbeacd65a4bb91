"""A result's flat lists, arranged as the rows and columns of the report's larger tables."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from reportgen.metrics.catalogue import METRICS
from reportgen.render.bars import Scale, scale_for
from reportgen.render.method_names import method_name
from reportgen.result.audit import Result
from reportgen.result.base import Histogram, Interval
from reportgen.result.comparison import Comparison
from reportgen.result.data import ClassCount
from reportgen.result.digits import decimals_for, two_figures
from reportgen.result.drift import Drift
from reportgen.result.intervals import Influence
from reportgen.result.performance import ClassScore
from reportgen.result.phrases import LOSS_NAMES
from reportgen.result.scores import Estimate, MetricInfo, Slice
from reportgen.result.slices import SliceCalibration, SliceGap
from reportgen.result.stability import Decomposition, RefitScore, Saving, Stability
from reportgen.wording import N_, _, capital, clip_middle, listed, lower_first, n_, row_numbers

_MOST_CLASSES = 40
DIVERSITY_NAMES = {
    **{
        "q": N_("Q"),
        "kohavi_wolpert": N_("Kohavi–Wolpert"),
        "kappa": N_("κ"),
        "correlation": N_("correlation"),
    },
    **{"disagreement": N_("disagreement"), "double_fault": N_("double fault"), "entropy": N_("entropy")},
    **{"difficulty": N_("difficulty"), "generalised_diversity": N_("generalised diversity")},
    "coincident_failure": N_("coincident failure"),
}


@dataclass(frozen=True)
class Cell:
    """A score, and its difference from the model under review or from the other rows."""

    estimate: Estimate | SliceCalibration | None
    difference: Comparison | SliceGap | None


@dataclass(frozen=True)
class Forest:
    """One metric for every model, or for every slice."""

    info: MetricInfo
    cells: dict[str | Slice, Cell]
    reference: float | None
    """The reviewed model's score on all rows."""

    @property
    def scale(self) -> Scale:
        return scale_for(
            [self.reference, *(cell.estimate for cell in self.cells.values())],
            (self.info.lowest, self.info.highest),
        )

    @property
    def differences(self) -> list[Comparison | SliceGap]:
        return [cell.difference for cell in self.cells.values() if cell.difference]


def model_forests(result: Result) -> list[Forest]:
    """The reviewed model, then the others from best to worst on the leading metric."""
    estimates = {(e.metric, e.model): e for e in result.estimates if e.slice is None}
    differences = {(c.metric, c.against): c for c in result.comparisons}
    compared = {c.metric for c in result.comparisons}
    infos = [info for info in result.metrics if info.name in compared]

    def rank(model: str) -> tuple[bool, bool, float]:
        estimate = estimates.get((infos[0].name, model))
        value = estimate.value if estimate else None
        return (
            model != result.reviewed,
            value is None,
            (value or 0) * (1 if infos[0].direction == "lower" else -1),
        )

    models = sorted(dict.fromkeys(model for _other, model in estimates), key=rank) if infos else []
    return [
        Forest(
            info,
            {m: Cell(estimates.get((info.name, m)), differences.get((info.name, m))) for m in models},
            _overall(result, info.name, result.reviewed),
        )
        for info in infos
    ]


def slice_forests(result: Result, model: str) -> list[Forest]:
    """One for each metric; first the one whose gaps were tested."""
    estimates = {(e.metric, e.slice): e for e in result.estimates if e.slice and e.model == model}
    gaps = {(gap.metric, gap.slice): gap for gap in result.slice_gaps if model == result.reviewed}
    slices = dict.fromkeys(where for _other, where in estimates)
    metrics, tested = {metric for metric, _other in estimates}, {gap.metric for gap in result.slice_gaps[:1]}
    return [
        Forest(
            info,
            {s: Cell(estimates.get((info.name, s)), gaps.get((info.name, s))) for s in slices},
            _overall(result, info.name, model),
        )
        for info in sorted(result.metrics, key=lambda info: info.name not in tested)
        if info.name in metrics
    ]


def observed_forest(result: Result) -> Forest:
    info = METRICS[result.slice_calibration[0].metric].info
    return Forest(info, {one.slice: Cell(one, None) for one in result.slice_calibration}, info.perfect)


def _overall(result: Result, metric: str, model: str) -> float | None:
    score = result.score(metric, model)
    return score.value if score else None


def weakest_classes(classes: list[ClassScore]) -> list[ClassScore]:
    if len(classes) <= _MOST_CLASSES:
        return classes
    return sorted(classes, key=lambda c: (c.recall.value is None, c.recall.value))[:_MOST_CLASSES]


def class_counts(classes: list[ClassCount]) -> str:
    largest_first = sorted(classes, key=lambda c: -c.n)
    return listed((f"{clip_middle(c.label, 30)} ({c.n:,})" for c in largest_first), _MOST_CLASSES)


def refit_decimals(score: RefitScore) -> int:
    low, high = score.oob_range or score.holdout_range or (None, None)
    return decimals_for(
        Interval(value=score.oob_mean or score.holdout_mean or score.apparent, low=low, high=high)
    )


def longest_part(decompositions: list[Decomposition]) -> float:
    return max((d.total or 0 for d in decompositions), default=0) or 1.0


def remedies(stability: Stability) -> list[tuple[str, str, Saving]]:
    """Each recipe's name, a change to it, and what that would save."""
    rows = []
    for study in stability.recipes:
        rows += [(study.model, _("Bagging"), saving) for saving in study.bagging if not study.is_bagged]
        if reference := study.reference:
            if reference.over_total:
                rows.append((study.model, _("A flexible model"), reference.over_total))
            rows += [(study.model, _("A flexible model, over bagging"), s) for s in reference.over_bias]
    return rows


def influential_rows(influence: Influence) -> str:
    """'row 4 (−0.02); rows 7 and 9 (+0.01 each)'."""
    parts = []
    for change, alike in groupby(influence.rows, lambda row: two_figures(row.change, signed=True)):
        numbers = list(dict.fromkeys(row.row for row in alike))  # the copies of a counted row share one
        parts.append(
            n_(
                "{rows} ({change})",
                "{rows} ({change} each)",
                len(numbers),
                rows=row_numbers(numbers),
                change=change,
            )
        )
    return "; ".join(parts)


def methods_of(intervals: Iterable[Interval | None]) -> str:
    """A sentence for a table's footnote."""
    names = list(dict.fromkeys(method_name(i.method) for i in intervals if i and i.method))
    return (
        n_("Interval method: {names}.", "Interval methods: {names}.", len(names), names=listed(names))
        if names
        else ""
    )


def caveats(labelled: Iterable[tuple[str, Interval | str | None]]) -> dict[str, list[str]]:
    """What must be said about a table's intervals, each with the labels that it is true of."""
    said: dict[str, dict[str, None]] = {}
    for label, interval in labelled:
        texts = [interval]
        if isinstance(interval, Interval):
            doubt = interval.unreliable and "†\N{NO-BREAK SPACE}" + _(
                "Unreliable: {reason}", reason=lower_first(interval.unreliable)
            )
            reason = lower_first(interval.reason or "")
            texts = [
                doubt,
                reason
                and (
                    _("Not given: {reason}", reason=reason)
                    if interval.value is None
                    else _("No interval: {reason}", reason=reason)
                ),
            ]
        for text in filter(None, texts):
            said.setdefault(capital(str(text)).rstrip("."), {})[label] = None
    return {text: list(labels) for text, labels in said.items()}


def paired_bars(drift: Drift, side: int) -> str:
    """An SVG path, 100 by 24, of each bin's share before (0) or now (1). The two stand side by side."""
    sides = [[share or 0 for share in shares] for shares in (drift.before, drift.now)]
    tallest, width = max(map(max, sides)) or 1, 100 / len(drift.bins)
    return "".join(
        f"M{(place + 0.42 * side) * width:.1f} 24v{-24 * share / tallest:.1f}h{0.4 * width:.2f}V24z"
        for place, share in enumerate(sides[side])
    )


def outline(histogram: Histogram, scale: Scale, height: int) -> str:
    """An SVG path of a histogram, 100 wide, that stands on y = `height`."""
    tallest = max(histogram.counts, default=0) or 1
    steps = (
        f"V{height * (1 - n / tallest):.1f}H{scale.at(edge)}"
        for n, edge in zip(histogram.counts, histogram.edges[1:], strict=True)
    )
    return f"M{scale.at(histogram.edges[0])} {height}{''.join(steps)}V{height}z"


def finest_loss(result: Result, model: str) -> str:
    """That of which a recipe's remedies are shares."""
    studies = result.stability.recipes if result.stability else []
    savings = next((study.bagging for study in studies if study.model == model), [])
    return _(LOSS_NAMES[savings[-1].loss]) if savings else _("loss")


def error_parts(result: Result) -> list[Decomposition]:
    """Each recipe's bias and variance, in the finest loss that they all have but the log loss."""
    known = [d for d in result.decompositions if d.total and d.net_variance is not None and d.loss != "log"]
    losses = [d.loss for d in known if d.model == known[0].model]
    most = max(reversed(losses), key=lambda loss: sum(d.loss == loss for d in known), default=None)
    return [d for d in known if d.loss == most]
