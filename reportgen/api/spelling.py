"""Spells the flags in a report's sentences as keywords, for a reader who is in Python."""

import re

from reportgen.metrics.catalogue import METRICS
from reportgen.settings import Settings

_FLAGS = "|".join(name.replace("_", "-") for name in Settings.model_fields)
_WORDS = "|".join(["none", "reversed", "regression", "multiclass", *METRICS])
"""The values that sentences give without quotes. Any other word after a flag belongs to the sentence."""
_CONDITION = r"(?<=--where\s)[^“”]*[=<>;][^“”]*(?=”)"
"""A condition is given whole, up to the quotation mark that closes the option."""
_QUOTE = r'(?:"|&#34;|&quot;)'
_MENTION = re.compile(
    rf"(?<![A-Za-z0-9_-])--(?P<flag>{_FLAGS})(?![A-Za-z0-9_-])"
    rf"(?:\s+(?:(?P<literal>{_QUOTE}.*?{_QUOTE}|\d+(?:\.\d+)?)"
    rf"|(?P<word>{_WORDS}|{_CONDITION})(?![A-Za-z0-9_])))?"
)


def with_keywords(text: str) -> str:
    """Returns the text with `--cluster none` as `cluster="none"`, and `--by` as `by=`."""
    return _MENTION.sub(_as_keyword, text)


def page_with_keywords(html: str) -> str:
    """Returns the page with keywords in its body. Its style sheet's variables look like flags, and stay."""
    head, start, body = html.partition("<body")
    parts = re.split(r"(<[^>]*>)", start + body)  # text and tags alternate
    parts[::2] = map(with_keywords, parts[::2])
    return head + "".join(parts)


def _as_keyword(mention: re.Match[str]) -> str:
    name = mention["flag"].replace("-", "_")
    if Settings.model_fields[name].default is False:
        return f"{name}=True{mention.string[mention.end('flag') : mention.end()]}"
    return f"{name}=" + (f'"{mention["word"]}"' if mention["word"] else mention["literal"] or "")
