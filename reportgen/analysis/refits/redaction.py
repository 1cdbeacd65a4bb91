"""Takes feature values, record ids and paths out of a recipe's errors and warnings, for the report."""

import re
from typing import Any

from reportgen.analysis.shared.features import as_frame

# A list in brackets or text in quotes, even if the message was cut before its end; or an absolute path.
_QUOTED_OR_PATH = re.compile(r"""\[.*\]|\[.*|(?<!\w)'[^']*'?|"[^"]*"?|(?<![\w:/])(?:[A-Z]:)?[/\\]\S+""")
_HOLDS_A_DIGIT = re.compile(r"[\w.+-]*\d[\w-]*")
_WORD = re.compile(r"\w+")


def outline(message: str) -> str:
    """Returns the message without quoted text, paths and numbers, so that like messages become equal."""
    return _HOLDS_A_DIGIT.sub("…", _QUOTED_OR_PATH.sub("…", message))


def without_values(message: str, features: Any) -> str:
    """Returns the outline without any word that a feature holds. Not every library quotes its values."""
    kind, colon, text = outline(message).partition(": ")
    private_words = _words_in(features)
    redacted = _WORD.sub(lambda word: "…" if word[0].casefold() in private_words else word[0], text)
    return kind + colon + redacted


def _words_in(features: Any) -> set[str]:
    """Returns the words in the features' text columns, case-folded."""
    # An array holds text only if its type is object or one of NumPy's kinds of string.
    if not hasattr(features, "iloc") and features.dtype.kind not in "OUST":
        return set()
    columns = as_frame(features).select_dtypes(exclude=["number", "bool"]).items()
    values = (value for _, column in columns for value in column.astype(str).dropna().unique())
    return set(_WORD.findall(" ".join(values).casefold()))
