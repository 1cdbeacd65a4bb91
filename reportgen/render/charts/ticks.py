"""Gives matplotlib's axes their limits and ticks, and leaves out the ticks whose texts would collide."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.axis import Axis as DrawnAxis
from matplotlib.font_manager import FontProperties
from matplotlib.ticker import Formatter, Locator, NullLocator

from reportgen.render.charts.lettering import shown, width_of
from reportgen.render.charts.scales import Scale

_SPACE_BETWEEN = 0.5
"""The least space between two ticks' texts on an x axis, as a multiple of the font's size."""


class _TicksThatFit(Locator):
    """Chooses among a scale's ticks whenever the axis is drawn, since a layout engine may resize it.

    `sizes` gives the room that each place's text takes along the axis, in points. The `ends` always stay.
    """

    def __init__(self, sizes: dict[float, float], ends: list[float], is_x: bool) -> None:
        self.sizes, self.ends, self.is_x = sizes, ends, is_x

    def __call__(self) -> Sequence[float]:
        """Returns every tick, or every second one and so on, but none that would touch one of the ends."""
        assert isinstance(self.axis, DrawnAxis)
        axes, places = self.axis.axes, list(self.sizes)
        transform = axes.get_xaxis_transform() if self.is_x else axes.get_yaxis_transform()
        # The transform takes (x, y) pairs, of which only the coordinate along this axis is kept.
        pixels = transform.transform(np.c_[places, places])[:, 0 if self.is_x else 1]
        points = dict(zip(places, pixels * 72 / axes.figure.dpi, strict=True))

        def collide(first: float, second: float) -> bool:
            return bool(abs(points[first] - points[second]) < (self.sizes[first] + self.sizes[second]) / 2)

        inner = [place for place in places if place not in self.ends]
        step = 1
        while any(collide(*neighbours) for neighbours in pairwise(inner[::step])):
            step += 1
        kept = [place for place in inner[::step] if not any(collide(place, end) for end in self.ends)]
        return sorted([*kept, *self.ends])


class _TextByPlace(Formatter):
    """Writes each tick's own text, whichever others are left out."""

    def __init__(self, texts: dict[float, str]) -> None:
        self.texts = texts

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.texts.get(x, "")


def set_scales(ax: Axes, x: Scale, y: Scale, *, names_rows: bool) -> None:
    """Gives the axes their limits and ticks. If the y axis `names_rows`, it keeps every tick."""
    if x.is_log:
        ax.set_xscale("log")
    if y.is_log:
        ax.set_yscale("log")
    ax.set_xlim(x.limits)
    ax.set_ylim(y.limits)
    x_font, y_font = (FontProperties(size=rcParams[size]) for size in ("xtick.labelsize", "ytick.labelsize"))
    space = _SPACE_BETWEEN * x_font.get_size_in_points()
    _set_ticks(ax.xaxis, x, {place: width_of(shown(text), x_font) + space for place, text in x.ticks})
    height = 0 if names_rows else y_font.get_size_in_points()
    _set_ticks(ax.yaxis, y, {place: height for place, _text in y.ticks})


def _set_ticks(axis: DrawnAxis, scale: Scale, sizes: dict[float, float]) -> None:
    """Fixes the axis's ticks and their texts, so that matplotlib chooses none of its own."""
    ends = [place for place, _text in scale.open_ends]
    axis.set_major_locator(_TicksThatFit(sizes, ends, is_x=axis is axis.axes.xaxis))
    axis.set_major_formatter(_TextByPlace({place: shown(text) for place, text in scale.ticks}))
    axis.set_minor_locator(NullLocator())
    axis.get_major_ticks(len(sizes))  # made now, in the chart's style, in case there is room for all later
