"""A chart as plain, hashable data, so that it is drawn only once."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from reportgen.render.palette import MODEL_COLOURS, MUTED
from reportgen.result.base import Curve, Histogram, Range

Numbers = tuple[float, ...]
Dashes = Literal["solid", "dashed", "dotted", "crosses", "dots"]


@dataclass(frozen=True)
class Axis:
    label: str
    limits: Range | None = None
    ticks: tuple[tuple[float, str], ...] = ()
    whole: bool = False
    """Ticks fall on whole numbers only."""


@dataclass(frozen=True)
class Line:
    """With a band where `low` and `high` are given. The label is written at the right-hand end."""

    x: Numbers
    y: Numbers
    low: Numbers = ()
    high: Numbers = ()
    colour: str = MODEL_COLOURS[0]
    dashes: Dashes = "solid"
    label: str = ""
    dots: bool = False


@dataclass(frozen=True)
class Columns:
    edges: Numbers
    counts: Numbers
    colour: str = MODEL_COLOURS[0]


@dataclass(frozen=True)
class Rule:
    """An upright line from the bottom of the plot to the top."""

    x: float


@dataclass(frozen=True)
class Bracket:
    """A labelled range, in a row of its own above a histogram."""

    ends: Range
    label: str


@dataclass(frozen=True)
class Note:
    """Text that hangs below a point, and to its right."""

    x: float
    y: float
    text: str


Mark = Line | Columns | Rule | Bracket | Note


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    alt: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]


def line(
    curve: Curve,
    colour: str = MODEL_COLOURS[0],
    dashes: Dashes = "solid",
    label: str = "",
    dots: bool = False,
) -> Line:
    band = tuple(curve.low or ()), tuple(curve.high or ())
    return Line(tuple(curve.x), tuple(curve.y), *band, colour, dashes, label, dots)


def guide(x: Range, y: Range, label: str = "") -> Line:
    """A straight line to judge the data against."""
    return Line(x, y, colour=MUTED, dashes="dotted", label=label)


def columns(histogram: Histogram, colour: str = MODEL_COLOURS[0]) -> Columns:
    return Columns(tuple(histogram.edges), tuple(histogram.counts), colour)


def extent(values: Iterable[float]) -> Range:
    numbers = list(values) or [0.0]
    return min(numbers), max(numbers)


def named_ticks(labels: list[str], room: int = 44) -> tuple[tuple[float, str], ...]:
    """Evenly spaced labels for the positions 0, 1, 2 ..., as many as fit in `room` characters."""
    fitting = max(2, room // (max(map(len, labels), default=0) + 2))
    step = max(1, -(-len(labels) // fitting))
    return tuple((place, labels[place]) for place in range(0, len(labels), step))
