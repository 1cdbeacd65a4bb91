"""Findings on predicted quantiles and ranges."""

from collections.abc import Iterator

from reportgen.findings.rule import Concern, Rule, Undecided
from reportgen.result.audit import Result
from reportgen.result.base import Range
from reportgen.result.digits import percent, percent_span
from reportgen.result.outputs import Held
from reportgen.result.phrases import holding, range_name
from reportgen.wording import N_, _, sentences

MISSES_THAT_MATTER, MISSES_IN_A_PART = 1.2, 1.5
"""Times those that the range allows itself."""


def _misses(held: Held) -> tuple[float, Range]:
    """Over those allowed, with the ends. A lone low quantile is a floor, and is missed from below."""
    if held.strictly_below and held.promised < 0.5:
        below = held.strictly_below
        low, high = below.ends or (0, 1)
        return (below.value or 0) / held.promised, (low / held.promised, high / held.promised)
    (low, high), allowed = held.adjusted or (0, 1), 1 - held.promised
    return (1 - (held.value or 0)) / allowed, ((1 - high) / allowed, (1 - low) / allowed)


def _undercovering_range(result: Result) -> Iterator[Concern]:
    assert result.ranges is not None
    whole = result.ranges.ranges or result.ranges.quantiles
    for helds, limit in ((whole, MISSES_THAT_MATTER), (result.ranges.parts, MISSES_IN_A_PART)):
        short = [
            one for one in helds if _misses(one)[0] >= limit and _misses(one)[1][0] > 1 and not one.unreliable
        ]
        if short:
            worst = max(short, key=lambda one: _misses(one)[1][0])
            evidence = (
                _(
                    "{range}: {share}, of {promised} promised.",
                    range=range_name(one),
                    share=percent_span(one),
                    promised=percent(one.promised, exact=True),
                )
                for one in short[:5]
            )
            yield Concern(
                "warning",
                result.reviewed,
                sentences(_("The model is surer than it should be."), holding(worst)),
                _(
                    "Widen the ranges until they hold on {cases} that the model has not seen, as conformal "
                    "prediction does."
                ),
                " ".join(evidence),
                slices=[one.slice for one in short if one.slice],
            )
            return
    if whole[0].unreliable or _misses(whole[0])[1][1] >= MISSES_IN_A_PART:
        raise Undecided(_("{range} holds {share}.", range=range_name(whole[0]), share=percent_span(whole[0])))


RULES: tuple[Rule, ...] = (
    Rule(
        "undercovering-range",
        N_("Do the predicted ranges hold as many true values as they promise?"),
        f"A central range clearly misses more true values than it allows, and {MISSES_THAT_MATTER} times as "
        f"many by the estimate; or the widest misses {MISSES_IN_A_PART} times as many in a slice or a third "
        "of the predictions. The intervals allow for the number of ranges, and of parts.",
        _undercovering_range,
        lambda result: result.ranges is not None,
        undecided_when=f"The widest range could miss {MISSES_IN_A_PART} times as many overall.",
        labels="all",
    ),
)
