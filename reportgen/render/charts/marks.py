"""Draws each kind of mark into matplotlib's axes, in the style that is in effect."""

from bisect import bisect_right
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap, to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, StepPatch

from reportgen.render.charts.chart import Bars, Cells, Columns, Line, Mark, Rule, Shade
from reportgen.render.charts.lettering import shown
from reportgen.render.charts.palette import INK, MUTED, Colour
from reportgen.render.charts.style import colour

Key = tuple[Artist, str]
"""An entry of a legend: a sample of a mark, and its name."""

_DASHES: dict[str, Any] = {"solid": "-", "dashed": (0, (4, 2)), "dotted": (0, (1.2, 1.8)), "none": "none"}
_MARKERS = {"none": "none", "dot": "o", "cross": "x", "cap": "|"}
_BAND_OPACITY, _COLUMN_OPACITY = 0.17, 0.5
_PALE, _NEGATIVE = 0.38, 0.5
"""The strengths of the tint of a pale bar, and of the grey of a heat map's negative cells."""
_BAR_THICKNESS = 0.56
"""As a share of the distance between two bars."""


def draw_mark(ax: Axes, mark: Mark) -> list[Key]:
    """Draws the mark, and returns its entries for the legend."""
    match mark:
        case Line():
            keys = _line(ax, mark)
        case Columns():
            keys = _columns(ax, mark)
        case Bars():
            keys = _bars(ax, mark)
        case Cells():
            keys = _cells(ax, mark)
        case Rule():
            width = 0.6 * rcParams["lines.linewidth"]
            rule = ax.axvline(mark.x, color=colour(mark.colour), linewidth=width, label=shown(mark.label))
            rule.set_linestyle(_DASHES[mark.dashes])
            keys = [(rule, mark.label)]
        case Shade():
            tint = ax.axvspan(*mark.ends, facecolor=colour(MUTED), alpha=0.13, linewidth=0, zorder=0.6)
            tint.set_label(shown(mark.label))
            keys = [(tint, mark.label)]
    return [(sample, shown(label)) for sample, label in keys if label]


def _line(ax: Axes, mark: Line) -> list[Key]:
    """Draws a line and its band, and returns their entries for the legend."""
    paint, is_a_point = colour(mark.colour), len(mark.x) == 1
    marker = "dot" if is_a_point and mark.marker == "none" else mark.marker
    drawn = Line2D(
        mark.x,
        mark.y,
        color=paint,
        linestyle=_DASHES[mark.dashes],
        linewidth=rcParams["lines.linewidth"] * (0.65 if mark.dashes == "dotted" else 1),
        solid_capstyle="butt",
        marker=_MARKERS[marker],
        markersize=rcParams["lines.markersize"] * (1 if marker == "dot" else 1.6),
        markeredgewidth=0 if marker == "dot" else 1.1,
        label=shown(mark.label),
    )
    ax.add_line(drawn)
    keys: list[Key] = [(drawn, mark.label)]
    if mark.low and mark.high:
        band = ax.fill_between(mark.x, mark.low, mark.high, color=paint, alpha=_BAND_OPACITY)
        band.set_linewidth(5 if is_a_point else 0)  # the band of one point has no area
        keys.append((Patch(facecolor=paint, alpha=_BAND_OPACITY, linewidth=0), mark.band_label))
    return keys


def _columns(ax: Axes, mark: Columns) -> list[Key]:
    """Draws a histogram, and returns its entry for the legend."""
    paint: dict[str, Any] = {"facecolor": colour(mark.colour), "alpha": _COLUMN_OPACITY, "linewidth": 0}
    steps = StepPatch(mark.counts, mark.edges, fill=True, label=shown(mark.label), **paint)
    ax.add_artist(steps)  # `ax.stairs` would take longer to find limits that are already set
    return [(steps, mark.label)]


def _bars(ax: Axes, mark: Bars) -> list[Key]:
    """Draws horizontal bars with their notes, and returns their entry for the legend."""
    paints = [_tint(role, _PALE if mark.is_pale else 1) for role in mark.colours]
    heights = range(len(mark.lengths))
    bars = ax.barh(heights, mark.lengths, _BAR_THICKNESS, mark.starts, color=paints, label=shown(mark.label))
    for height, note in enumerate(mark.notes):
        end = mark.starts[height] + max(mark.lengths[height], 0)
        ax.annotate(shown(note), (end, height), (3, 0), textcoords="offset points", va="center_baseline")
    return [(bars[0], mark.label)]


def _cells(ax: Axes, mark: Cells) -> list[Key]:
    """Draws a heat map with its notes, and returns an entry of the legend for each shade."""
    values = np.ma.masked_invalid(np.array(mark.rows, dtype=float))
    negative = sum(step < 0 for step in mark.steps)  # grey, since a paler shade would read as nearly zero
    strengths = [_NEGATIVE] * negative + np.linspace(0.1, 1, len(mark.steps) + 1 - negative).tolist()
    shades = [
        _tint(MUTED if place < negative else mark.colour, strength)
        for place, strength in enumerate(strengths)
    ]
    rows, columns = values.shape
    ax.pcolor(
        np.arange(columns + 1) - 0.5,
        np.arange(rows + 1) - 0.5,
        values,
        cmap=ListedColormap(shades),
        norm=BoundaryNorm(mark.steps, len(shades), extend="both"),
        edgecolors=rcParams["axes.facecolor"],
        linewidth=0.5,
    )
    ax.grid(False)
    for row, notes in enumerate(mark.notes):
        for column, note in enumerate(notes):
            value = mark.rows[row][column]
            if value is not None:
                is_dark = strengths[bisect_right(mark.steps, value)] > 0.7
                ink = "white" if is_dark else colour(INK)
                ax.text(column, row, shown(note), color=ink, ha="center", va="center_baseline")
    return [(Patch(facecolor=shade), name) for shade, name in zip(shades, mark.shade_labels, strict=True)]


def _tint(role: Colour, strength: float) -> str:
    """Returns the colour mixed with white. Unlike a transparent one, it hides what lies beneath it."""
    red, green, blue = (1 - strength * (1 - part) for part in to_rgb(colour(role)))
    return to_hex((red, green, blue))
