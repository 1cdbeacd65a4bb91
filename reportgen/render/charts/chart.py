"""A chart as plain, hashable data, which can be compared, sent to another process and drawn only once."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from reportgen.render.charts.palette import INK, MODEL_COLOURS, MUTED, Colour

if TYPE_CHECKING:  # the process that only draws starts sooner without pydantic
    from reportgen.result.base import Curve, Histogram, Interval

Numbers = tuple[float, ...]
Range = tuple[float, float]
Ticks = tuple[tuple[float, str], ...]
Dashes = Literal["solid", "dashed", "dotted", "none"]
Marker = Literal["none", "dot", "cross", "cap"]


@dataclass(frozen=True)
class Axis:
    """Limits and ticks that are not given are chosen to hold the marks."""

    label: str
    limits: Range | None = None
    ticks: Ticks | None = None
    whole: bool = False
    """Ticks fall on whole numbers only."""
    is_log: bool = False
    """A logarithmic axis must be given its ticks."""
    in_percent: bool = False
    open_ends: Ticks = ()
    """The ticks under a histogram's first and last bar, if those also hold all that lies beyond them."""


@dataclass(frozen=True)
class Line:
    """Points, joined or marked, with a band where `low` and `high` are given."""

    x: Numbers
    y: Numbers
    low: Numbers = ()
    high: Numbers = ()
    colour: Colour = MODEL_COLOURS[0]
    dashes: Dashes = "solid"
    marker: Marker = "none"
    label: str = ""
    """Its name in the legend. A mark without a label is left out of the legend."""
    band_label: str = ""


@dataclass(frozen=True)
class Columns:
    """A histogram."""

    edges: Numbers
    counts: Numbers
    colour: Colour = MODEL_COLOURS[0]
    label: str = ""


@dataclass(frozen=True)
class Bars:
    """Horizontal bars at the heights 0, 1, 2 and so on. Each runs from its start for its length."""

    starts: Numbers
    lengths: Numbers
    colours: tuple[Colour, ...]
    is_pale: bool = False
    label: str = ""
    notes: tuple[str, ...] = ()
    """Written to the right of each bar."""


@dataclass(frozen=True)
class Cells:
    """A heat map, with the cell of row r and column c at x = c and y = r. None leaves a cell empty."""

    rows: tuple[tuple[float | None, ...], ...]
    steps: Numbers
    """The values at which the shade becomes darker. Beneath a negative step it is grey."""
    shade_labels: tuple[str, ...]
    """The legend's name for each shade, so one more than there are steps."""
    colour: Colour = MODEL_COLOURS[0]
    notes: tuple[tuple[str, ...], ...] = ()
    """Written in the cells."""


@dataclass(frozen=True)
class Rule:
    """An upright line from the bottom of the plot to the top."""

    x: float
    label: str = ""
    colour: Colour = INK
    dashes: Dashes = "solid"


@dataclass(frozen=True)
class Shade:
    """A range of x, tinted from the bottom of the plot to the top."""

    ends: Range
    label: str


Mark = Line | Columns | Bars | Cells | Rule | Shade


@dataclass(frozen=True)
class Strip:
    """A low plot beneath another, which shares its x axis."""

    y: Axis
    marks: tuple[Mark, ...]


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    beneath: Strip | None = None
    title: str = ""
    """Tells it from the other plots of its chart."""


@dataclass(frozen=True)
class Chart:
    name: str
    """Stable from run to run and in every language, and safe as the name of a file."""
    title: str
    caption: str
    alt: str
    plots: tuple[Plot, ...]

    def parts(self) -> Iterator["Chart"]:
        """Yields a chart of each plot alone, so that a page can set them side by side or in a column.

        The first keeps the chart's alternative text, and each later one has its plot's title for that.
        """
        for place, plot in enumerate(self.plots):
            yield replace(self, plots=(plot,), alt=plot.title if place else self.alt)

    def texts(self) -> Iterator[str]:
        """Yields all the words that the drawn chart may show."""
        yield self.title
        for plot in self.plots:
            yield plot.title
            for axis in (plot.x, plot.y, *([plot.beneath.y] if plot.beneath else [])):
                yield axis.label
                yield from (text for _place, text in (*(axis.ticks or ()), *axis.open_ends))
            for mark in plot.marks:
                yield from labels_of(mark)
                yield from mark.notes if isinstance(mark, Bars) else ()


def labels_of(mark: Mark) -> list[str]:
    """Returns the names that the mark puts in the legend."""
    if isinstance(mark, Cells):
        return list(mark.shade_labels)
    band = [mark.band_label] if isinstance(mark, Line) and mark.low and mark.high else []
    return [label for label in (mark.label, *band) if label]


def plot(x: Axis, y: Axis, *marks: Mark, beneath: Strip | None = None) -> tuple[Plot]:
    """Returns the plots of a chart that has only one."""
    return (Plot(x, y, marks, beneath),)


def line(
    curve: "Curve",
    colour: Colour = MODEL_COLOURS[0],
    dashes: Dashes = "solid",
    marker: Marker = "none",
    label: str = "",
    band_label: str = "",
) -> Line:
    """Returns a stored curve as a line, with its band if it has one."""
    low, high = tuple(curve.low or ()), tuple(curve.high or ())
    return Line(tuple(curve.x), tuple(curve.y), low, high, colour, dashes, marker, label, band_label)


def interval_line(
    points: "list[tuple[float, Interval]]", *, dots: bool = True, label: str = "", band_label: str = ""
) -> Line:
    """Returns the estimates that are defined, joined by a line, with their intervals as its band."""
    rows = []
    for place, estimate in points:
        if estimate.value is not None:
            ends = estimate.ends or (estimate.value, estimate.value)
            rows.append((place, estimate.value, *ends))
    x, y, low, high = zip(*rows, strict=True) if rows else ((), (), (), ())
    return Line(x, y, low, high, marker="dot" if dots else "none", label=label, band_label=band_label)


def guide(x: Range, y: Range, label: str = "") -> Line:
    """Returns a straight, dotted line to judge the data against."""
    return Line(x, y, colour=MUTED, dashes="dotted", label=label)


def columns(histogram: "Histogram", colour: Colour = MODEL_COLOURS[0]) -> Columns:
    """Returns a stored histogram as a mark."""
    return Columns(tuple(histogram.edges), tuple(histogram.counts), colour)


def extent(values: Iterable[float]) -> Range:
    """Returns the least and the greatest of the values, or two zeros if there are none."""
    numbers = list(values) or [0.0]
    return min(numbers), max(numbers)


def named_ticks(labels: list[str], room: int = 44) -> Ticks:
    """Returns evenly spaced labels for the positions 0, 1, 2 and so on, as many as fit in `room` letters."""
    letters_each = max(map(len, labels), default=0) + 2  # the longest label, and a gap
    fitting = max(2, room // letters_each)
    step = max(1, math.ceil(len(labels) / fitting))
    return tuple((place, labels[place]) for place in range(0, len(labels), step))


def rows_axis(labels: list[str], label: str = "") -> Axis:
    """Returns a y axis of named rows, with the first at the top."""
    return Axis(label, (len(labels) - 0.5, -0.5), tuple(enumerate(labels)))
