"""When two spellings are one name or one label, and how a message shows them."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

_WHOLE_NUMBER = re.compile(r"\+?(-?(?:0|[1-9]\d*))(?:\.0*|,00?)?")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?")
_HALF_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
"""Maps the full-width forms of East Asian text to their ASCII characters."""
_TRUTH_VALUES = {"true": "1", "yes": "1", "false": "0", "no": "0"}


def tidy(name: Any) -> str:
    """Returns the name as text without outer spaces, and with accents in one encoding."""
    return unicodedata.normalize("NFC", str(name)).strip()


def name_key(name: Any) -> str:
    """Returns what all spellings of a column's name share, whatever their letter case and spacing."""
    return " ".join(tidy(name).casefold().split())


def metric_key(name: str) -> str:
    """Returns a metric's name as the catalogue spells it, with underscores for spaces and hyphens."""
    return re.sub("[ -]", "_", name_key(name))


def spell(label: Any) -> str:
    """Returns a label as the report shows it. 1, 1.0 and "1" are one label, while "007" stays as it is."""
    text = tidy(label).replace("−", "-")
    if whole := _WHOLE_NUMBER.fullmatch(text):
        return "0" if whole[1] == "-0" else whole[1]
    return text.capitalize() if text.lower() in ("true", "false") else text


def label_key(label: Any) -> str:
    """Returns what all spellings of a label share: `Yes`, `yes.` and full-width `ｙｅｓ` are one."""
    key = name_key(spell(str(label).translate(_HALF_WIDTH)))
    return key[:-1] if key.endswith(".") and key[-3:-1].isalpha() else key


def number_in(label: Any) -> float | None:
    """Returns the number that the label spells, or None."""
    key = label_key(label)
    return float(key.replace(",", ".")) if _NUMBER.fullmatch(key) else None


def loose_key(label: Any) -> str:
    """Returns what survives another program's export: True as 1, "07" as 7, very_fast as "very fast"."""
    key = unicodedata.normalize("NFKC", label_key(label)).removesuffix(".")
    if (number := number_in(key)) is not None:
        is_too_long_for_a_float = len(key) > 15 and key.isdigit()
        return key if is_too_long_for_a_float else spell(number)
    # Spaces, dots, underscores and hyphens become one space, where a letter follows them.
    return _TRUTH_VALUES.get(key) or re.sub(r"(?<=\w)[ ._-]+(?=[^\W\d])", " ", key)


def is_code(label: Any) -> bool:
    """Returns whether the label is a number, true, false, yes or no."""
    return number_in(loose_key(label)) is not None


def find_labels(labels: Iterable[Any], classes: Sequence[Any]) -> list[int]:
    """Returns each label's place among the classes, or -1. A loose match counts if it is unique."""
    exact = {label_key(name): code for code, name in enumerate(classes)}
    loose_keys = [loose_key(name) for name in classes]
    counts = Counter(loose_keys)
    loose = {key: code for code, key in enumerate(loose_keys) if counts[key] == 1}
    return [
        exact[key] if (key := label_key(label)) in exact else loose.get(loose_key(label), -1)
        for label in labels
    ]


def quote(value: Any) -> str:
    """Returns the value short and in quotes. Control characters are escaped, to spare the terminal."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(values: Iterable[Any], most: int = 8) -> str:
    """Returns the first values in quotes, and says how many more there are."""
    values = list(values)
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(quote(value) for value in values[:most]) + more


def did_you_mean(name: Any, choices: Iterable[str], most: int = 1) -> str:
    """Returns a question that offers the nearest choices, or an empty text if none is near."""
    by_key = {name_key(choice): choice for choice in choices}
    near = difflib.get_close_matches(name_key(name)[:100], by_key, n=most)
    return f"Did you mean {' or '.join(quote(by_key[key]) for key in near)}?" if near else ""


def suggestion(name: Any, choices: Iterable[str], kind: str) -> str:
    """Returns a sentence that offers the nearest choices, or else lists the first few."""
    choices = list(dict.fromkeys(filter(None, choices)))
    if not choices:
        return f"There are no {kind}."
    return did_you_mean(name, choices, 3) or f"The {kind} are {listing(choices, 20)}."


def one_line(error: BaseException) -> str:
    """Returns another library's error, short enough to sit inside one of our messages."""
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}".rstrip(".: ")
