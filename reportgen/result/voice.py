"""The language and the words in which a result is told."""

from contextlib import AbstractContextManager

from reportgen import wording
from reportgen.result.audit import Result
from reportgen.result.provenance import Review
from reportgen.wording import _, quoted

_SAYS_NOTHING = {"1", "1.0", "true", "yes", "y", "t", "positive", "pos"}


def in_words_of(
    review: Review, truth: str, positive: str | None, *, are_items: bool
) -> AbstractContextManager[None]:
    """Without the user's own, events go by the name of their class, or of the column where that says more."""
    with wording.in_language(review.language):
        words = {"case": _("item"), "cases": _("items")} if are_items else {}
        if positive is not None:
            name = quoted(
                truth
                if positive.lower() in _SAYS_NOTHING
                else positive
                if positive[:1].isalpha() and len(positive) > 2
                else f"{truth} = {positive}"
            )
            words |= {"event": _("{name} case", name=name), "events": _("{name} cases", name=name)}
    for one, given in (("case", review.cases), ("event", review.events)):
        if given:
            words[one], words[f"{one}s"] = _both_forms(given)
    return wording.in_language(review.language, words)


def in_voice_of(result: Result) -> AbstractContextManager[None]:
    return in_words_of(
        result.review, result.data.truth, result.data.positive, are_items=result.items is not None
    )


def _both_forms(given: str) -> tuple[str, str]:
    """From `loans`, or from `person/people`."""
    one, _slash, many = (part.strip() for part in given.rpartition("/"))
    if not one and many.endswith("s"):
        one = (
            many[:-3] + "y"
            if many.endswith("ies")
            else many[:-2]
            if many.endswith(("sses", "ches", "shes", "xes"))
            else many[:-1]
        )
    return one or many, many
