"""The appendix on how the intervals were made."""

from reportgen.render.display import Display, Section
from reportgen.render.sections.comparison import leading_comparisons
from reportgen.render.shared.bars import Scale
from reportgen.render.shared.text import level
from reportgen.result.audit import Result
from reportgen.result.base import Histogram
from reportgen.result.comparison import Comparison
from reportgen.result.scores import Estimate
from reportgen.result.stability import RefitComparison
from reportgen.wording import N_, _, n_, sentences

_MOST_COMPARISONS = 4
_HOW_METHODS_ARE_CHOSEN = {
    "auto": N_("A fixed rule picks each one's method, from the kind of metric and the size of the sample."),
    "bca": N_("As asked, they are BCa bootstrap intervals."),
    "percentile": N_("As asked, they are percentile bootstrap intervals."),
}


def conclusion(result: Result) -> str:
    """Returns the confidence level, how the methods were chosen, and how many intervals are unreliable."""
    confidence = _("Every interval is at {level} confidence.", level=level(result.provenance.confidence))
    if result.data.scored == "unlabelled":
        return confidence
    if not result.estimates:
        return sentences(
            confidence, _("With no {cases} set aside, they come from repeated splits of the training rows.")
        )
    parts = [confidence]
    if result.judges_recipes:
        parts.append(_("The expected scores come from repeated cross-validation on all the {cases}."))
    if result.provenance.method in _HOW_METHODS_ARE_CHOSEN:
        parts.append(_(_HOW_METHODS_ARE_CHOSEN[result.provenance.method]))
    unreliable = sum(bool(estimate.unreliable) for estimate in _overall_estimates(result))
    if unreliable:
        parts.append(
            n_("{n} interval is marked unreliable.", "{n} intervals are marked unreliable.", unreliable)
        )
    return sentences(*parts)


def _overall_estimates(result: Result) -> list[Estimate]:
    """Returns the estimates of the model under review on all rows."""
    return [
        estimate for estimate in result.estimates if estimate.model == result.reviewed and not estimate.slice
    ]


def listed_estimates(result: Result) -> list[Estimate]:
    """Returns the estimates whose methods the table lists: the reviewed model's that have a value."""
    return [estimate for estimate in _overall_estimates(result) if estimate.value is not None]


def listed_fit_estimates(result: Result) -> list[Estimate]:
    """Returns the held-out fit's scores where a recipe is judged. Only those have percentile and BCa ends."""
    return [
        estimate
        for estimate in result.fit_estimates
        if estimate.model == result.reviewed and estimate.value is not None
    ]


def listed_comparisons(result: Result) -> list[Comparison | RefitComparison]:
    """Returns the few differences between models whose methods the table lists."""
    return leading_comparisons(result)[:_MOST_COMPARISONS]


def fullest_shortcut(estimates: list[Estimate]) -> str:
    """Returns the longest description of a shortcut, which holds the others, or nothing if none was taken."""
    return max((estimate.shortcut or "" for estimate in estimates), key=len, default="")


def methods_used(result: Result) -> str:
    """Returns the names of all the methods in the report as one lower-case text, to look terms up in."""
    intervals = [*result.estimates, *result.fit_estimates, *result.comparisons, *result.slice_gaps]
    return " ".join({interval.method.lower() for interval in intervals if interval.method})


def histogram_path(histogram: Histogram, scale: Scale, height: int) -> str:
    """Returns the SVG path of a histogram, 100 wide, that stands on y = `height`.

    Each bar is a vertical move (V) to its top and a horizontal one (H) to its right edge. In SVG, y runs
    down.
    """
    tallest = max(histogram.counts, default=0) or 1
    steps = (
        f"V{height * (1 - n / tallest):.1f}H{scale.at(edge)}"
        for n, edge in zip(histogram.counts, histogram.edges[1:], strict=True)
    )
    return f"M{scale.at(histogram.edges[0])} {height}{''.join(steps)}V{height}z"


DISPLAY = Display(appendix=Section("methods", N_("Methods"), conclusion))
