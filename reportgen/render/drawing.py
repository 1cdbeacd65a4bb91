"""Draws a chart as SVG. Text stays text, so the reader's fonts draw it."""

import base64
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from unicodedata import east_asian_width
from xml.etree.ElementTree import Element, SubElement, tostring

from reportgen.render.chart import Axis, Bracket, Chart, Columns, Line, Note, Numbers, Rule, extent
from reportgen.render.palette import GRID, INK, MUTED
from reportgen.render.text import one_line
from reportgen.result.base import Range
from reportgen.result.digits import number

# In points. One size for all: two fit across a page, and one across a phone.
WIDTH, HEIGHT = 240, 148
_TYPE = 7.2
_LETTER = 0.6 * _TYPE
_BOTTOM, _TOP, _ROW = 27, 16, 10

_FONTS = "Inter, 'Segoe UI', 'Helvetica Neue', 'Liberation Sans', Arial, 'DejaVu Sans', "
_FONTS += "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_DASHES = {"solid": "none", "dashed": "5 2.6", "dotted": "1 1.5"}

Ticks = list[tuple[float, str]]
Point = tuple[float, float]


@lru_cache(maxsize=256)
def svg_uri(chart: Chart) -> str:
    return "data:image/svg+xml;base64," + base64.b64encode(tostring(_figure(chart), "utf-8")).decode()


@dataclass(frozen=True)
class _Layer:
    """Takes points from the bottom left."""

    element: Element

    def path(self, runs: Iterable[Iterable[Point]], colour: str, width: float, **style: str) -> None:
        """Without a width it is filled."""
        points = ([f"{x:.2f} {HEIGHT - y:.2f}" for x, y in run] for run in runs)
        steps = "".join("M" + " ".join(run) for run in points if run)
        paint = {"fill": "none", "stroke": colour, "stroke-width": str(width)} if width else {"fill": colour}
        SubElement(
            self.element, "path", paint | {name.replace("_", "-"): x for name, x in style.items()}, d=steps
        )

    def write(self, x: float, y: float, text: str, anchor: str, colour: str = MUTED) -> None:
        place = {"x": f"{x:.1f}", "y": f"{HEIGHT - y + 0.35 * _TYPE:.1f}", "text-anchor": anchor}
        SubElement(self.element, "text", place, fill=colour).text = one_line(text)


def _figure(chart: Chart) -> Element:
    lines = [mark for mark in chart.marks if isinstance(mark, Line)]
    brackets = [mark for mark in chart.marks if isinstance(mark, Bracket)]
    x_limits, y_limits = _limits(chart)
    x_ticks, y_ticks = _ticks(chart.x, x_limits), _ticks(chart.y, y_limits)

    # Margins come from counting letters, since the font is the reader's.
    left = 8 + _LETTER * max(
        (len(text) for _, text in y_ticks + [(0, t[::2]) for _, t in x_ticks[:1]]), default=0
    )
    side_labels = (
        [line.label for line in lines]
        + [bracket.label for bracket in brackets]
        + [text[::2] for _, text in x_ticks[-1:]]
    )
    right = 5 + _LETTER * max(map(_letters, side_labels), default=0)
    width, height = WIDTH - left - right, HEIGHT - _BOTTOM - _TOP - _ROW * len(brackets)

    size = {"width": f"{WIDTH}pt", "height": f"{HEIGHT}pt", "viewBox": f"0 0 {WIDTH} {HEIGHT}"}
    svg = Element(
        "svg", size | {"font-family": _FONTS, "font-size": str(_TYPE)}, xmlns="http://www.w3.org/2000/svg"
    )
    inside = f"M{left:.1f} {HEIGHT - _BOTTOM}h{width:.1f}v{-height}h{-width:.1f}z"
    SubElement(SubElement(SubElement(svg, "defs"), "clipPath", id="plot"), "path", d=inside)
    frame = _Layer(svg)

    def across(x: float) -> float:
        return left + width * (x - x_limits[0]) / (x_limits[1] - x_limits[0])

    def up(y: float) -> float:
        return _BOTTOM + height * (y - y_limits[0]) / (y_limits[1] - y_limits[0])

    def placed(xs: Iterable[float], ys: Iterable[float]) -> list[Point]:
        return [(across(x), up(y)) for x, y in zip(xs, ys, strict=True) if math.isfinite(x + y)]

    frame.path(([(left, up(y)), (left + width, up(y))] for y, _ in y_ticks), GRID, 0.5)
    stubs = [[(across(x), _BOTTOM), (across(x), _BOTTOM - 2.5)] for x, _ in x_ticks]
    frame.path([[(left, _BOTTOM), (left + width, _BOTTOM)], *stubs], MUTED, 0.5)
    for x, text in x_ticks:
        frame.write(across(x), _BOTTOM - 8.5, text, "middle")
    for y, text in y_ticks:
        frame.write(left - 4, up(y), text, "end")
    frame.write(left + width / 2, 6, chart.x.label, "middle", INK)
    frame.write(0, HEIGHT - 5, chart.y.label, "start", INK)

    plot = _Layer(SubElement(svg, "g", {"clip-path": "url(#plot)"}))
    for mark in chart.marks:
        match mark:
            case Line():
                _draw_line(plot, mark, placed)
            case Columns():
                tops = [0, *(count for count in mark.counts for _side in range(2)), 0]
                outline = placed((edge for edge in mark.edges for _side in range(2)), tops)
                plot.path([outline], mark.colour, 0, fill_opacity="0.45")
            case Rule():
                plot.path([placed([mark.x] * 2, y_limits)], INK, 0.7)
            case Note():
                frame.write(across(mark.x) + 3, up(mark.y) - 6, mark.text, "start")
    for row, bracket in enumerate(brackets):
        low, high, y = *map(across, bracket.ends), HEIGHT - _TOP - _ROW * row - 1
        frame.path([[(low, y), (high, y)], *([(x, y - 2), (x, y + 2)] for x in (low, high))], INK, 0.8)
        frame.write(high + 4, y, bracket.label, "start")

    labelled = sorted((line for line in lines if line.label and line.y), key=lambda line: line.y[-1])
    heights = spread([up(line.y[-1]) for line in labelled], _BOTTOM + 2, _BOTTOM + height)
    for line, y in zip(labelled, heights, strict=True):
        frame.write(left + width + 4, y, line.label, "start", line.colour)
    return svg


def _letters(text: str) -> float:
    return sum(1.7 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _draw_line(plot: _Layer, line: Line, placed: Callable[[Numbers, Numbers], list[Point]]) -> None:
    points = placed(line.x, line.y)
    if line.low and line.high:
        band = placed(line.x + line.x[::-1], line.low + line.high[::-1])
        is_single = len(line.x) == 1
        plot.path([band], line.colour, 5 * is_single, fill_opacity="0.17", stroke_opacity="0.3")
    if line.dashes in _DASHES:
        width = 0.8 if line.dashes == "dotted" else 1.3
        plot.path(
            [points], line.colour, width, stroke_dasharray=_DASHES[line.dashes], stroke_linejoin="round"
        )
    if line.dashes == "crosses":
        plot.path(([(x - 2, y - up), (x + 2, y + up)] for x, y in points for up in (2, -2)), line.colour, 1)
    elif line.dashes == "dots" or line.dots or len(points) == 1:
        plot.path(([(x, y), (x + 0.05, y)] for x, y in points), line.colour, 3.2, stroke_linecap="round")


def spread(heights: list[float], bottom: float, top: float, gap: float = 1.25 * _TYPE) -> list[float]:
    """Ascending label heights, moved as little as keeps them apart and between `bottom` and `top`."""
    placed: list[float] = []
    for height in heights:
        placed.append(max(height, placed[-1] + gap if placed else bottom))
    for place in reversed(range(len(placed))):
        placed[place] = min(placed[place], top)
        top = placed[place] - gap
    return placed


def _limits(chart: Chart) -> tuple[Range, Range]:
    xs: list[float] = []
    ys: list[float] = []
    for mark in chart.marks:
        match mark:
            case Line():
                xs += mark.x
                ys += mark.y + mark.low + mark.high
            case Columns():
                xs += mark.edges
                ys += (0, *mark.counts)
            case Rule():
                xs.append(mark.x)
            case Bracket():
                xs += mark.ends
    y_low, y_high = _padded(chart.y.limits or extent(ys), 0.015 if chart.y.limits else 0.06)
    stands_on_axis = not chart.y.limits and any(isinstance(mark, Columns) for mark in chart.marks)
    return _padded(chart.x.limits or extent(xs), 0.02), (0 if stands_on_axis else y_low, y_high)


def _padded(limits: Range, share: float) -> Range:
    low, high = sorted(limits)
    margin = share * (high - low) if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 0.5
    return low - margin, high + margin


def _ticks(axis: Axis, limits: Range) -> Ticks:
    if axis.ticks:
        return list(axis.ticks)
    for most in (6, 3):
        least = max((limits[1] - limits[0]) / most, axis.whole)
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least * (1 - 1e-9))
        decimals = -math.floor(math.log10(step) + 1e-6)
        counts = range(math.ceil(limits[0] / step), math.floor(limits[1] / step) + 1)
        ticks = [(count * step, number(count * step, decimals)) for count in counts]
        if sum(len(text) + 2 for _, text in ticks) <= 42:
            break
    return ticks
