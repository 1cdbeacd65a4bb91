"""Draws a chart as SVG. The only module that imports matplotlib, and itself imported late."""

import base64
import io
import math
import re
import warnings
from functools import lru_cache
from typing import Any, cast
from unicodedata import east_asian_width

import matplotlib
from matplotlib.axes import Axes
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reportgen.render.chart import Axis, Bracket, Chart, Columns, Line, Note, Rule, extent
from reportgen.render.palette import GRID, INK, MUTED
from reportgen.render.text import one_line
from reportgen.result.base import Range
from reportgen.result.digits import number

# In points. One size for all: two fit across a page, and one across a phone.
WIDTH, HEIGHT = 240, 148
_TYPE = 7.2
_LETTER = 0.6 * _TYPE
_BOTTOM, _TOP, _ROW = 27, 16, 10

_STYLE = {
    # The user's own matplotlib style must not reach the report.
    **{key: value for key, value in dict.items(matplotlib.rcParamsDefault) if not key.startswith("backend")},
    "font.size": _TYPE,
    "font.family": "DejaVu Sans",
    "text.color": MUTED,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "reportgen",
}
_FONTS = "Inter, 'Segoe UI', 'Helvetica Neue', 'Liberation Sans', Arial, 'DejaVu Sans', "
_FONTS += "'PingFang SC', 'Microsoft YaHei', 'Noto Sans CJK SC', sans-serif"
_DASHES: dict[str, Any] = {"solid": "-", "dashed": (0, (4, 2)), "dotted": (0, (1.2, 1.8))}

_MARKERS: dict[str, Any] = {"crosses": {"marker": "x", "ms": 4, "mew": 1}, "dots": {"marker": "o", "ms": 2.2}}
Ticks = list[tuple[float, str]]


@lru_cache(maxsize=256)
def svg_uri(chart: Chart) -> str:
    with matplotlib.rc_context(cast(Any, _STYLE)), warnings.catch_warnings():
        # Text stays text, so the reader's fonts draw it: that matplotlib's font lacks a glyph is no matter.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        buffer = io.StringIO()
        canvas: Any = FigureCanvasSVG(_figure(chart))
        canvas.print_svg(buffer, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return "data:image/svg+xml;base64," + base64.b64encode(_compact(buffer.getvalue()).encode()).decode()


def _figure(chart: Chart) -> Figure:
    lines = [mark for mark in chart.marks if isinstance(mark, Line)]
    brackets = [mark for mark in chart.marks if isinstance(mark, Bracket)]
    x_limits, y_limits = _limits(chart)
    x_ticks, y_ticks = _ticks(chart.x, x_limits), _ticks(chart.y, y_limits)

    # Margins come from counting letters: measuring text would draw the chart twice.
    left = 5 + _LETTER * max(
        (len(text) for _, text in y_ticks + [(0, t[::2]) for _, t in x_ticks[:1]]), default=0
    )
    side_labels = (
        [line.label for line in lines]
        + [bracket.label for bracket in brackets]
        + [text[::2] for _, text in x_ticks[-1:]]
    )
    right = 5 + _LETTER * max(map(_letters, side_labels), default=0)
    width, height = WIDTH - left - right, HEIGHT - _BOTTOM - _TOP - _ROW * len(brackets)

    figure = Figure(figsize=(WIDTH / 72, HEIGHT / 72), frameon=False)
    axes = figure.add_axes((left / WIDTH, _BOTTOM / HEIGHT, width / WIDTH, height / HEIGHT))
    axes.set(xlim=x_limits, ylim=y_limits)
    axes.set_axis_off()  # its ticks are three artists each, and slow both here and in the PDF

    def write(x: float, y: float, text: str, align: str, colour: str = MUTED) -> None:
        figure.text(x / WIDTH, (y - 0.35 * _TYPE) / HEIGHT, one_line(text), ha=align, color=colour)

    def across(x: float) -> float:
        return left + width * (x - x_limits[0]) / (x_limits[1] - x_limits[0])

    def up(y: float) -> float:
        return _BOTTOM + height * (y - y_limits[0]) / (y_limits[1] - y_limits[0])

    def strokes(segments: list[tuple[float, float, float, float]], colour: str, weight: float) -> None:
        xs = [x / WIDTH for x0, _, x1, _ in segments for x in (x0, x1, math.nan)]
        ys = [y / HEIGHT for _, y0, _, y1 in segments for y in (y0, y1, math.nan)]
        axes.plot(xs, ys, transform=figure.transFigure, color=colour, lw=weight, clip_on=False, zorder=0)

    strokes([(left, up(y), left + width, up(y)) for y, _ in y_ticks], GRID, 0.5)
    stubs = [(across(x), _BOTTOM, across(x), _BOTTOM - 2.5) for x, _ in x_ticks]
    strokes([(left, _BOTTOM, left + width, _BOTTOM), *stubs], MUTED, 0.5)
    for x, text in x_ticks:
        write(across(x), _BOTTOM - 8.5, text, "center")
    for y, text in y_ticks:
        write(left - 4, up(y), text, "right")
    write(left + width / 2, 6, chart.x.label, "center", INK)
    write(0, HEIGHT - 5, chart.y.label, "left", INK)

    for mark in chart.marks:
        match mark:
            case Line():
                _draw_line(axes, mark)
            case Columns():
                heights = [*mark.counts, 0]
                axes.fill_between(mark.edges, heights, step="post", color=mark.colour, alpha=0.45, lw=0)
            case Rule():
                axes.plot([mark.x] * 2, y_limits, color=INK, lw=0.7)
            case Note():
                write(across(mark.x) + 3, up(mark.y) - 6, mark.text, "left")
    for row, bracket in enumerate(brackets):
        low, high, y = *map(across, bracket.ends), HEIGHT - _TOP - _ROW * row - 1
        strokes([(low, y, high, y), (low, y - 2, low, y + 2), (high, y - 2, high, y + 2)], INK, 0.8)
        write(high + 4, y, bracket.label, "left")

    labelled = sorted((line for line in lines if line.label and line.y), key=lambda line: line.y[-1])
    heights = spread([up(line.y[-1]) for line in labelled], _BOTTOM + 2, _BOTTOM + height)
    for line, y in zip(labelled, heights, strict=True):
        write(left + width + 4, y, line.label, "left", line.colour)
    return figure


def _letters(text: str) -> float:
    return sum(1.7 if east_asian_width(letter) in "WF" else 1 for letter in text)


def _draw_line(axes: Axes, line: Line) -> None:
    if line.dashes in _MARKERS:
        axes.plot(line.x, line.y, **_MARKERS[line.dashes], color=line.colour, ls="")
        return
    if line.low and line.high and len(line.x) > 1:
        axes.fill_between(line.x, line.low, line.high, color=line.colour, alpha=0.17, lw=0)
    elif line.low and line.high:
        axes.plot(line.x * 2, line.low + line.high, color=line.colour, alpha=0.3, lw=5)
    weight = 0.8 if line.dashes == "dotted" else 1.3
    dots = "o" if line.dots or len(line.x) == 1 else ""
    axes.plot(line.x, line.y, color=line.colour, lw=weight, ls=_DASHES[line.dashes], marker=dots, ms=2.2)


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
    low, high = limits
    margin = share * (high - low) if high - low > 1e-9 * abs(high) else 0.1 * abs(high) or 0.5
    return low - margin, high + margin


def _ticks(axis: Axis, limits: Range) -> Ticks:
    if axis.ticks:
        return list(axis.ticks)
    for most in (6, 3):
        values = MaxNLocator(most, steps=[1, 2, 5, 10], integer=axis.whole).tick_values(*limits)
        decimals = -math.floor(math.log10(values[1] - values[0]) + 1e-6)
        ticks = [(float(v), number(float(v), decimals)) for v in values if limits[0] <= v <= limits[1]]
        if sum(len(text) + 2 for _, text in ticks) <= 42:
            break
    return ticks


def _compact(svg: str) -> str:
    """Drops the prolog, indents and sub-pixel digits, and names the page's fonts once for all text."""
    svg = svg[svg.index("<svg") :]

    def tidy(tag: re.Match[str]) -> str:
        text = re.sub(r"(\.\d\d)\d+", r"\1", re.sub(r"\s+", " ", tag[0]))
        return re.sub(r""" transform="rotate\(-0 [^"]*"|font-family: 'DejaVu Sans';? ?""", "", text)

    svg = re.sub(r"<[^>]*>", tidy, re.sub(r">\s+<", "><", svg))
    svg = re.sub(r'<g id="text_\d+">(<text.*?</text>)</g>', r"\1", svg)
    return svg.replace("<svg ", f'<svg font-family="{_FONTS}" ', 1)
