"""Sets the language of a report, and its words for cases and events."""

from contextlib import AbstractContextManager

from reportgen import wording
from reportgen.result.audit import Result
from reportgen.result.measure_words import measure_and_noun
from reportgen.result.provenance import Review
from reportgen.result.subject import is_unnamed
from reportgen.wording import _, quoted

_SAYS_NOTHING = {"1", "1.0", "true", "yes", "y", "t", "positive", "pos"}
"""Names of a positive class that do not tell a reader what happened."""


def in_words_of(
    review: Review, truth: str, positive: str | None, *, are_items: bool
) -> AbstractContextManager[None]:
    """Returns a context in which sentences use the review's language, and its words for cases and events.

    Without words from the user, events are named after the positive class or the column of the truth.
    """
    with wording.in_language(review.language):
        words = {"case": _("item"), "cases": _("items")} if are_items else {}
        if positive is not None:
            name = quoted(_name_of_events(truth, positive))
            words |= {"event": _("{name} case", name=name), "events": _("{name} cases", name=name)}
    for role, given in (("case", review.cases), ("event", review.events)):
        if given and review.language == "zh" and not given.isascii():
            words[f"{role}_measure"], noun = measure_and_noun(given)
            words[role] = words[f"{role}s"] = noun
        elif given:
            words[role], words[f"{role}s"] = _singular_and_plural(given)
    return wording.in_language(review.language, words)


def _name_of_events(truth: str, positive: str) -> str:
    """Returns whichever says what happened: the column's name, the positive class, or both."""
    if is_unnamed(truth):
        return positive
    if positive.lower() in _SAYS_NOTHING:
        return truth
    is_a_word = positive[:1].isalpha() and len(positive) > 2
    return positive if is_a_word else f"{truth} = {positive}"


def in_voice_of(result: Result) -> AbstractContextManager[None]:
    """Returns a context in which sentences use the result's language and words."""
    return in_words_of(
        result.review, result.data.truth, result.data.positive, are_items=result.items is not None
    )


def _singular_and_plural(given: str) -> tuple[str, str]:
    """Returns both forms of a word that is given as a plural, `loans`, or as both, `person/people`."""
    singular, _slash, plural = (part.strip() for part in given.rpartition("/"))
    if singular:
        return singular, plural
    if plural.endswith("ies"):
        return plural[:-3] + "y", plural
    if plural.endswith(("sses", "ches", "shes", "xes")):
        return plural[:-2], plural
    return plural.removesuffix("s") or plural, plural
