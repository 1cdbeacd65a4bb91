"""Why a check on slices or groups stays undecided. A lack of rows is only one of the reasons."""

from reportgen.result.base import Interval
from reportgen.result.digits import span
from reportgen.result.phrases import where
from reportgen.result.scores import Slice
from reportgen.wording import _, lower_first, n_


def why_unsettled(part: Slice, measure: str, interval: Interval, no_effect: float) -> str:
    """Returns a sentence on why `interval`, which is of `measure` in `part`, does not rule a fault out."""
    words = {"where": where(part), "measure": measure}
    reason = lower_first(interval.unreliable or interval.reason or _("these {cases} do not give it"))
    if interval.value is None:
        return _("Where {where}, the {measure} is undefined: {reason}.", reason=reason, **words)
    if interval.ends is None or interval.unreliable:
        return _("Where {where}, the {measure} has no reliable interval: {reason}.", reason=reason, **words)
    words["range"] = span(interval, signed=no_effect == 0)
    if interval.clearly_differs_from(no_effect):
        return _(
            "Where {where}, the {measure} is {range}: a clear difference, which may or may not matter.",
            **words,
        )
    return _("Where {where}, the {measure} could be anything from {range}.", **words)


def others_unsettled(count: int) -> str | None:
    """Returns a sentence that counts the further slices which are unsettled, if there are any."""
    if not count:
        return None
    return n_("{n} more slice is unsettled.", "{n} more slices are unsettled.", count)
