"""The order in which people would list a column's labels."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd

from reportgen.inputs.column import Column
from reportgen.inputs.columns.labels import in_natural_order
from reportgen.inputs.names import label_key, loose_key, number_in

_SCALES = [
    {word: place for place, words in enumerate(scale.split(",")) for word in words.split("/")}
    for scale in (
        "none/no,lowest,very low,low,medium/med/mid/middle/moderate/intermediate/normal/average,high,very "
        "high,highest",
        "none,very small/xs,small/s/mild/minor,medium/m/moderate,large/l/severe/major,very large/xl/critical",
        "very poor/very bad,poor/bad,fair/average,good,very good,excellent",
        "never,rarely/seldom,sometimes/occasionally,often/frequently,always",
        "0,i,ii,iii,iv,v,vi",
        "aaa,aa+,aa,aa-,a+,a,a-,bbb+,bbb,bbb-,bb+,bb,bb-,b+,b,b-,ccc+,ccc,ccc-,cc,c,d",
        "mon/monday,tue/tuesday,wed/wednesday,thu/thursday,fri/friday,sat/saturday,sun/sunday",
        "jan/january,feb/february,mar/march,apr/april,may,jun/june,jul/july,aug/august,sep/september,"
        "oct/october,nov/november,dec/december",
    )
]
_AMOUNT = re.compile(r"(?<![\w.])(-?)[$€£¥]?(\d{1,3}(?:,\d{3})+|\d*\.?\d+)\s?(k|m|bn)?(?![a-z]*\d)(?=\W|y|$)")
_UNITS = {"k": 1e3, "m": 1e6, "bn": 1e9}
_OPEN_BELOW = re.compile(
    r"^\W?(<|≤|-inf|under|below|less|up to|at most)|or (less|under|younger|fewer)|and under"
)
_OPEN_ABOVE = re.compile(r"^\W?(>|≥|over|above|more)")
_RANGE = re.compile(r"\d\D{0,2}\s?(-|–|to|,\s)\s?\D?\d|\+|[<>≤≥]|under|over|below|above|less|more")


def in_reading_order(names: list[str], column: Column) -> tuple[list[str], bool]:
    """Returns the names in order, and whether that order means something.

    Labels that are not on the scale, such as "unknown", come last.
    """
    kind = column.values.dtype
    if isinstance(kind, pd.CategoricalDtype) and kind.ordered:
        places = {label_key(category): place for place, category in enumerate(kind.categories)}
        return sorted(names, key=lambda name: places.get(label_key(name), len(places))), True
    if all(number_in(name) is not None for name in names):
        return in_natural_order(names), True
    # Numbers count as numbers, so 'g9' precedes 'g10'.
    names = sorted(names, key=lambda name: re.sub(r"(?<![\d.])\d+", lambda digits: digits[0].zfill(20), name))
    readings: list[Callable[[str], Any]] = [partial(_place_on, scale) for scale in _SCALES]
    if any(_RANGE.search(name.lower()) for name in names):
        readings.append(_start_of_range)
    for place_of in readings:
        places = {name: place for name in names if (place := place_of(name)) is not None}
        is_more_than_letters = any(len(name) > 1 for name in places)
        most_off_the_scale = 1 + len(names) // 8
        if is_more_than_letters and len(places) >= max(2, len(names) - most_off_the_scale):
            off_the_scale = [name for name in names if name not in places]
            return [*sorted(places, key=places.__getitem__), *off_the_scale], True
    return names, False


def _place_on(scale: dict[str, int], name: str) -> int | None:
    """Returns the label's rank on the scale, or None if it is not on it. "High risk" counts as "high"."""
    return scale.get(loose_key(name).removesuffix(" risk"))


def _start_of_range(name: str) -> tuple[float, int] | None:
    """Returns a key that sorts ranges such as "under 20", "20-40" and "40+", or None for words."""
    text = name.lower().replace("−", "-")
    amounts = _AMOUNT.findall(text)
    if not amounts:
        return None
    sign, digits, unit = amounts[0]
    # In "10-20k" the unit of the last amount holds for the first too.
    start = float(sign + digits.replace(",", "")) * _UNITS.get(unit or amounts[-1][2], 1)
    if _OPEN_BELOW.search(text):
        return start, -1
    return start, 1 if _OPEN_ABOVE.search(text) else 0
