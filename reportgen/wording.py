"""Readers' language. Each sentence goes through the catalogue whole, with named placeholders."""

import gettext
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path

CATALOGUES = Path(__file__).with_name("languages")
LANGUAGES = ("en", *sorted(file.stem for file in CATALOGUES.glob("*.po")))
_HAN = re.compile("[\u4e00-\u9fff]")
GENERAL_MEASURE = "个"
"""Translations count cases and events with this Chinese measure word, and the noun's own replaces it."""
_COUNTED = re.compile(GENERAL_MEASURE + r"(?=\{(case|event)s?\})", re.IGNORECASE)
_FULL_STOPS = ("。", "？", "！")

_catalogue = ContextVar("catalogue", default=gettext.NullTranslations())  # noqa: B039 (it is never changed)
_words = ContextVar[Mapping[str, str]]("words", default={})  # noqa: B039


@cache
def _catalogue_of(language: str) -> gettext.NullTranslations:
    """Returns the translations in the language's .po file, compiled in memory."""
    # Imported here, since an English report needs no catalogue.
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    with (CATALOGUES / f"{language}.po").open("rb") as file:
        catalogue = read_po(file)
    # Babel would fill a missing form with the English singular, which in Chinese would serve for any count.
    for message in list(catalogue):
        if message.pluralizable and not all(message.string or [""]):
            catalogue.delete(message.id)
    compiled = io.BytesIO()
    write_mo(compiled, catalogue)
    return gettext.GNUTranslations(io.BytesIO(compiled.getvalue()))


@contextmanager
def translated(catalogue: gettext.NullTranslations, words: Mapping[str, str] | None = None) -> Iterator[None]:
    tokens = _catalogue.set(catalogue), _words.set(words or {})
    try:
        yield
    finally:
        _catalogue.reset(tokens[0])
        _words.reset(tokens[1])


def in_language(language: str, words: Mapping[str, str] | None = None) -> AbstractContextManager[None]:
    """`words` fill {case}, {cases}, {event} and {events} in any message.

    `case_measure` and `event_measure` among them are those nouns' Chinese measure words.
    """
    return translated(_catalogue_of(language) if language in LANGUAGES[1:] else _catalogue.get(), words)


def in_english() -> AbstractContextManager[None]:
    """Around the making of an error's message, which is in English whatever the report's language."""
    return translated(gettext.NullTranslations())


def pattern(one: str, many: str | None = None, n: float = 1) -> str:
    """A message in the reader's language, with its placeholders still open."""
    catalogue = _catalogue.get()
    return catalogue.gettext(one) if many is None else catalogue.ngettext(one, many, round(n))


def _words_for(message: str) -> dict[str, str]:
    """What rows and the positive class are called, if the message names them."""
    if "ase" not in message and "vent" not in message:
        return {}
    usual = {"case": N_("row"), "cases": N_("rows"), "event": N_("true case"), "events": N_("true cases")}
    words = {name: _words.get().get(name) or pattern(word) for name, word in usual.items()}
    return words | {"Cases": capital(words["cases"]), "Events": capital(words["events"])}


def filled(text: str, values: Mapping[str, object], prepare: Callable[[str], str] = str) -> str:
    """Chinese sets numbers and Latin names off by spaces, but not its own words."""
    values = {**_words_for(text), **values}
    text = _COUNTED.sub(lambda noun: _words.get().get(f"{noun[1].lower()}_measure", noun[0]), text)

    def spaced(match: re.Match[str]) -> str:
        value = str(values.get(match["name"], ""))
        before, after = (
            "" if _HAN.match(end) else space for end, space in ((value[:1], match[1]), (value[-1:], match[3]))
        )
        return f"{before}{{{match['name']}}}{after}"

    return prepare(re.sub(r"( ?)\{(?P<name>\w+)\}( ?)", spaced, text) if _HAN.search(text) else text).format(
        **values
    )


def _(message: str, /, **values: object) -> str:
    return filled(pattern(message), values)


def n_(one: str, many: str, n: float, /, **values: object) -> str:
    """The form that fits `n`, which fills {n}."""
    return filled(pattern(one, many, n), values | {"n": f"{n:,.0f}"})


def N_(message: str) -> str:
    """Marks a message that is defined now and goes through `_` when it is used."""
    return message


def listed(items: Iterable[str], most: int | None = None, total: int | None = None) -> str:
    """'a, b and c'. Past `most`, or when there are `total` in all, 'a, b and 7 more'."""
    every = list(items)
    shown = every[:most]
    if left := (len(every) if total is None else total) - len(shown):
        shown.append(n_("{n} more", "{n} more", left))
    if len(shown) < 2:
        return "".join(shown)
    return _("{others} and {last}", others=_(", ").join(shown[:-1]), last=shown[-1])


def with_figure(what: str, figure: str) -> str:
    """An item of evidence, such as 'region = north, 1.46 (1.32 to 1.60)'."""
    return _("{what}, {figure}", what=what, figure=figure)


def sentences(*parts: object) -> str:
    """Whole sentences in a row, without those that are missing."""
    texts = [str(part) for part in parts if part]
    return "".join(text + gap_after(text) for text in texts[:-1]) + "".join(texts[-1:])


def gap_after(sentence: str) -> str:
    return "" if sentence.endswith(_FULL_STOPS) else " "


def rows(n: float) -> str:
    return n_("{n} {case}", "{n} {cases}", n)


def quoted(name: object) -> str:
    return _("“{name}”", name=clip_middle(str(name), 60))


def clip_middle(name: str, length: int) -> str:
    """Long names often differ only at their ends."""
    if len(name) <= length:
        return name
    tail = (length - 1) // 2
    return f"{name[: length - 1 - tail]}…{name[-tail:]}"


def row_numbers(numbers: Sequence[object], total: int | None = None, most: int = 10) -> str:
    total, shown = total or len(numbers), list(map(str, numbers[:most]))
    if total > len(shown):
        return _("rows {which} and {n} more", which=_(", ").join(shown), n=f"{total - len(shown):,}")
    return n_("row {which}", "rows {which}", total, which=listed(shown))


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def lower_first(text: str) -> str:
    """For use inside a sentence; 'ROC AUC', 'F1' and 'Brier score' keep their capitals."""
    is_ordinary_word = text[1:2].islower() or text[1:2] == " "
    is_a_name = text.startswith(("Brier", "Matthews", "Gini", "Cohen", "Poisson"))
    return text[:1].lower() + text[1:] if is_ordinary_word and not is_a_name else text


def sentence(text: str) -> str:
    return capital(text if text.endswith((".", "?", "!", *_FULL_STOPS)) else _("{claim}.", claim=text))
