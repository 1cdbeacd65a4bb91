"""Labels that are computed numbers, such as 0.30000000000000004, in a form that a reader can take in."""

import re
from collections.abc import Sequence

_LONG_FRACTION = re.compile(r"-?\d+\.\d{7,}(e[-+]?\d+)?")
_FEWEST_FIGURES, _ALL_FIGURES = 4, 17


def with_short_numbers(labels: Sequence[str]) -> tuple[str, ...]:
    """Returns the labels with long fractions rounded, to the fewest figures that keep them all distinct."""
    for figures in range(_FEWEST_FIGURES, _ALL_FIGURES):
        short = tuple(_rounded(label, figures) for label in labels)
        if len(set(short)) == len(labels):
            return short
    return tuple(labels)


def _rounded(label: str, figures: int) -> str:
    """Returns a long fraction rounded to so many figures, and any other label as it is."""
    if not _LONG_FRACTION.fullmatch(label):
        return label
    value = float(label)
    whole_digits = len(f"{abs(value):.0f}")  # 12345.678 is 12346, and not 1.235e+04
    return f"{value:.{max(figures, whole_digits)}g}"
