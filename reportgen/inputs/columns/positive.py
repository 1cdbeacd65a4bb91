"""Which of two classes is the positive one."""

import re
from collections.abc import Sequence

from reportgen.errors import InputError, flag
from reportgen.inputs.columns.given import Outputs
from reportgen.inputs.columns.task import Hints
from reportgen.inputs.names import find_labels, label_key, number_in, quote, suggestion
from reportgen.wording import _

NEGATIVE_AND_POSITIVE = (
    ("0", "1"),
    ("-1", "1"),
    ("False", "True"),
    ("f", "t"),  # as PostgreSQL and R write them
    ("no", "yes"),
    ("n", "y"),
    ("negative", "positive"),
    ("neg", "pos"),
    ("否", "是"),
    ("假", "真"),
    ("阴性", "阳性"),
    ("陰性", "陽性"),
    ("いいえ", "はい"),
    ("아니요", "예"),
    ("아니오", "예"),
    ("nein", "ja"),
    ("nee", "ja"),
    ("nej", "ja"),
    ("nei", "ja"),
    ("non", "oui"),
    ("não", "sim"),
    ("nao", "sim"),
    ("no", "sí"),
    ("no", "si"),
    ("no", "sì"),
    ("nie", "tak"),
    ("ne", "ano"),
    ("нет", "да"),
    ("hayır", "evet"),
    ("falsch", "wahr"),
    ("faux", "vrai"),
    ("falso", "verdadero"),
    ("falso", "vero"),
    ("falso", "verdadeiro"),
)
_WORD = r"(p|pr|prob|proba|probability|pred|score|confidence)"
_NAMED_AFTER = re.compile(rf"\.?{_WORD}[ ._:(\[]+(?P<last>.+?)[)\]]?|(?P<first>.+?)[ ._]{_WORD}")


def positive_class(names: list[str], models: Sequence[Outputs], hints: Hints) -> tuple[int, list[str]]:
    """Returns the positive class's place among the two names, and notes for the reader."""
    singles = [model.scores[0].name for model in models if len(model.scores) == 1 and model.is_named]
    named = {_class_named_by(column, names): column for column in singles}
    named.pop(-1, None)  # columns that are named after neither class
    if hints.positive is not None:
        return _as_asked(hints.positive, names, named)

    keys = [label_key(name) for name in names]
    pairs = [[label_key(name) for name in pair] for pair in NEGATIVE_AND_POSITIVE]
    usual = next((keys.index(pair[1]) for pair in pairs if set(pair) == set(keys)), None)
    # The candidates come from custom, as yes beside no, and from the names of the scores. They settle it only
    # if they agree.
    readings: set[int | None]
    if all(number_in(name) is None for name in names):
        readings = {*named} or {usual}
        if usual is not None and any(_class_named_by(column, names) < 0 for column in singles):
            readings.add(usual)  # p_no says nothing about another model's score
    elif len(singles) == 1:  # p_0 may be the probability of class 0, or just a model's number
        readings = {*named, usual} - {None}
    else:
        readings = {usual}
    positive = readings.pop() if len(readings) == 1 else None
    if positive is not None:
        return positive, []
    if not hints.needs_positive:
        return 1, []
    raise InputError(
        f"It is not clear whether {quote(names[0])} or {quote(names[1])} is the positive class: the one "
        "that a high score stands for, and that precision and recall are about. Name it with "
        f"{flag('positive')}."
    )


def _as_asked(asked: object, names: list[str], named: dict[int, str]) -> tuple[int, list[str]]:
    """Returns the place of the class that the user named, with a note if a score's name says otherwise.

    `named` holds, by a class's place in `names`, the column of scores that is named after it.
    """
    (positive,) = find_labels([asked], names)
    if positive < 0:
        hint = suggestion(asked, names, "classes")
        raise InputError(f"{flag('positive', quote(asked))} is not a class of the truth. {hint}")
    other = 1 - positive
    if other not in named:
        return positive, []
    return positive, [
        _(
            "The score {score} is named after the class {other}, but was read as a score for {positive}, as "
            "asked.",
            score=quote(named[other]),
            other=quote(names[other]),
            positive=quote(names[positive]),
        )
    ]


def _class_named_by(column: str, names: list[str]) -> int:
    """Returns the place of the class that a name such as `p_yes` points to, or -1."""
    affixed = _NAMED_AFTER.fullmatch(column.casefold())
    readings = [column, *([affixed["last"] or affixed["first"]] if affixed else [])]
    return next((code for code in find_labels(readings, names) if code >= 0), -1)
