"""Heat maps. They are tables, so that their numbers can be read, copied and spoken."""

from dataclasses import dataclass

from reportgen.result.digits import number
from reportgen.result.error_overlap import OverlapMatrix
from reportgen.result.performance import Confusion
from reportgen.wording import clip_middle

_SHADES = 5
_LETTERS_ACROSS = 100

Cells = list[tuple[str, int]]


@dataclass(frozen=True)
class HeatMap:
    """The headings and the cells of a heat map, which `marks.heat_map` draws."""

    columns: list[str]
    rows: list[tuple[str, Cells]]
    """Each row's name, and each cell's text and shade."""
    in_percent: bool = False

    @property
    def name_width(self) -> int:
        """The width of the column of the rows' names, in per cent."""
        if len(self.columns) <= 4:
            return 34
        return 22 if max(len(name) for name, _ in self.rows) > 12 else 12


def of_confusion(confusion: Confusion) -> HeatMap:
    """Returns the confusion matrix in counts, or in per cent of each row where counts would not fit."""
    size = len(confusion.labels)
    largest = max((n for row in confusion.counts for n in row), default=0)
    in_percent = size * (len(f"{largest:,}") + 1) > _LETTERS_ACROSS

    def cell(n: int, total: int) -> tuple[str, int]:
        """Returns the text and the shade of a count, in a row that sums to `total`."""
        if not n:
            return ("0" if size <= 6 else ""), 0
        is_over_half_a_percent = 200 * n > total
        share = f"{100 * n / total:.0f}" if is_over_half_a_percent else "<1"
        text = share if in_percent else f"{n:,}"
        return text, _shade((n / total) ** 0.5)  # the root lets rare ones show

    names, columns = _headings(confusion.labels)
    rows = [[cell(n, sum(row)) for n in row] for row in confusion.counts]
    return HeatMap(columns, list(zip(names, rows, strict=True)), in_percent)


def of_correlations(matrix: OverlapMatrix) -> HeatMap:
    """Returns the part of the matrix below the diagonal, since the rest repeats it."""

    def cell(value: float | None) -> tuple[str, int]:
        text = number(value, 2)
        if len(matrix.labels) > 10:
            text = text.replace("0.", ".")  # narrow cells have no room for the leading zero
        return text, _shade(value or 0)

    names, columns = _headings(matrix.labels)
    rows = [[cell(value) for value in row[:place]] for place, row in enumerate(matrix.values)]
    return HeatMap(columns[:-1], list(zip(names, rows, strict=True))[1:])


def _shade(strength: float) -> int:
    """Returns the number of the CSS class for a strength between 0 and 1. Zero has no shade."""
    return min(_SHADES, 1 + int(_SHADES * strength)) if strength > 0 else 0


def _headings(labels: list[str]) -> tuple[list[str], list[str]]:
    """Returns the headings of the rows and of the columns.

    Where the labels do not fit across the page, a column is headed by the 7 of 'tree 7', or else numbered.
    """
    names = [clip_middle(label, 36) for label in labels]
    last_words = [label.rsplit(" ", 1)[-1] for label in labels]
    letters_needed = len(labels) * (2 + max(map(len, labels), default=0))
    if letters_needed <= 0.64 * _LETTERS_ACROSS:  # the rest of the width is for the rows' names
        return names, labels
    if len(set(last_words)) == len(labels) and all(word.isdigit() and len(word) <= 4 for word in last_words):
        return names, last_words
    numbers = [str(place) for place in range(1, len(labels) + 1)]
    return [f"{place}. {name}" for place, name in zip(numbers, names, strict=True)], numbers
