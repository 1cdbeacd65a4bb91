"""What the note under a table says about its intervals."""

from collections.abc import Iterable, Iterator

from reportgen.render.shared.method_names import method_name
from reportgen.result.base import Interval
from reportgen.wording import _, capital, listed, lower_first, n_


def methods_of(intervals: Iterable[Interval | None]) -> str:
    """Returns the sentence that names the intervals' methods, or an empty text if they have none."""
    names = list(
        dict.fromkeys(method_name(interval.method) for interval in intervals if interval and interval.method)
    )
    return (
        n_("Interval method: {names}.", "Interval methods: {names}.", len(names), names=listed(names))
        if names
        else ""
    )


def caveats(labelled: Iterable[tuple[str, Interval | str | None]]) -> dict[str, list[str]]:
    """Returns each caveat of a table, with the labels of the rows that it is true of.

    A row gives its interval, or else the text of a caveat of its own.
    """
    labels_of: dict[str, list[str]] = {}
    for label, subject in labelled:
        texts = _caveats_of(subject) if isinstance(subject, Interval) else [subject]
        for text in filter(None, texts):
            labels = labels_of.setdefault(capital(str(text)).rstrip("."), [])
            if label not in labels:
                labels.append(label)
    return labels_of


def _caveats_of(interval: Interval) -> Iterator[str]:
    """Yields why the interval is unreliable, and why its value or its ends are missing."""
    if interval.unreliable:
        yield "†\N{NO-BREAK SPACE}" + _("Unreliable: {reason}", reason=lower_first(interval.unreliable))
    if interval.reason and interval.value is None:
        yield _("Not given: {reason}", reason=lower_first(interval.reason))
    elif interval.reason:
        yield _("No interval: {reason}", reason=lower_first(interval.reason))
