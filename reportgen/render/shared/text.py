"""Small pieces of English, and the escaping that keeps users' text from acting as anything but text."""

import json
import re
from datetime import datetime

from reportgen.result.digits import percent
from reportgen.wording import N_, _

# Control codes, direction overrides, and code points that XML or UTF-8 cannot hold.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# Markdown's own signs, and the colon and the dot from which it would make an emoji or a link.
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|$~&#@]|:(?=\S)|(?<=www)\.", re.IGNORECASE)
# Advice ends a clause with the option that follows it, in brackets. A value in quotes may hold brackets too.
_FLAGS = re.compile(r' ?[(（](--[a-z](?:"[^"]*"|[^"()（）])*)[)）]')
# strftime would follow the machine's locale, and not the report's language.
_MONTHS = (
    N_("January"),
    N_("February"),
    N_("March"),
    N_("April"),
    N_("May"),
    N_("June"),
    N_("July"),
    N_("August"),
    N_("September"),
    N_("October"),
    N_("November"),
    N_("December"),
)
_WORDS = (
    N_("pass"),
    N_("fail"),
    N_("inconclusive"),
    N_("critical"),
    N_("warning"),
    N_("note"),
    N_("waived"),
    N_("better"),
    N_("worse"),
    N_("undecided"),
    N_("held-out rows"),
    N_("out-of-bag rows"),
    N_("repeated folds"),
    N_("training runs"),
    N_("(missing)"),
)
"""The values that a result stores in English, and that readers see in their own language."""


def word(code: str) -> str:
    """Returns a stored verdict, severity or the like in the reader's language, and other text unchanged."""
    return _(code) if code in _WORDS else code


def printable(text: str) -> str:
    """Returns the text with control codes spelled out, so that they are seen instead of obeyed."""
    if text.isascii() and text.isprintable():  # as nearly all of a million ids are
        return text
    # `ascii` gives a code's escape sequence between quotes, which the slice takes off.
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str) -> str:
    """Returns the printable text with each run of white space as one space."""
    return " ".join(printable(text).split())


def markdown_safe(text: str) -> str:
    """Returns the text on one line, escaped so that Markdown makes no markup, link or mention of it."""
    return _MARKDOWN.sub(r"\\\g<0>", one_line(text))


def clip(text: str, length: int) -> str:
    """Returns at most `length` letters, cut at the end of a sentence unless that would leave too little."""
    if len(text) <= length:
        return text
    end = max(text.rfind(". ", 0, length), text.rfind("。", 0, length))
    return text[: end + 1] if end > length / 3 else text[: length - 1].rstrip() + "…"


def without_flags(text: str) -> str:
    """Returns advice for a committee, without the options in brackets that are for who runs the audit."""
    return _FLAGS.sub("", text)


def flags_in(text: str) -> list[str]:
    """Returns the options that `without_flags` takes out."""
    return _FLAGS.findall(text)


def abbreviated(label: str) -> str:
    """Returns the label shortened for a narrow column: 'Balanced accuracy' becomes 'Bal. acc.'."""
    return " ".join(word if len(word) <= 6 else word[:4].rstrip("aeiou") + "." for word in label.split())


def count(n: float, one: str, many: str | None = None) -> str:
    """Returns a text such as '1,200 rows', for users' templates. Ours translate whole sentences."""
    noun = one if round(n) == 1 else many or one + "s"
    return f"{n:,.0f} {noun}"


def level(confidence: float) -> str:
    """Returns a confidence level as a percentage, without rounding it."""
    return percent(confidence, exact=True)


def setting(value: object) -> str:
    """Returns an option's value as text of a bounded length."""
    if isinstance(value, list) and all(not isinstance(item, list | dict) for item in value):
        return clip(", ".join(map(str, value)), 400)
    return clip(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), 400)


def day(timestamp: str) -> str:
    """Returns an ISO timestamp as a date such as '2 January 2027', or unchanged if it is none."""
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        return timestamp
    return _("{day} {month} {year}", day=moment.day, month=_(_MONTHS[moment.month - 1]), year=moment.year)


def minute(timestamp: str) -> str:
    """Returns an ISO timestamp to the minute, such as '2027-01-02 08:00'."""
    return timestamp[:16].replace("T", " ")
