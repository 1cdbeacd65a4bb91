"""Draws a chart as a matplotlib figure, in the style that is in effect.

Pyplot is not used, so no backend is chosen and no window opens. The axes are placed by measuring their text
once, since a layout engine would draw each figure twice. Lengths are in points.
"""

import math
from dataclasses import dataclass
from typing import Any

from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.gridspec import GridSpec
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation

from reportgen.render.charts.chart import Bars, Cells, Chart, Plot, Strip, labels_of
from reportgen.render.charts.lettering import shown, width_of, wrapped
from reportgen.render.charts.marks import Key, draw_mark
from reportgen.render.charts.scales import Scale, x_scale, y_scale
from reportgen.render.charts.ticks import set_scales

WIDTH = 240.0
"""85 mm: a journal's column, half of the report's page, and the width of a phone."""
PRINT_DPI = 300
_POINTS_PER_INCH = 72
_HEIGHT_ON_A_PAGE, _HEIGHT_ALONE = 166.0, 200.0
_LEAST_PLOT_HEIGHT, _GAP = 84.0, 4.0
_GAP_BETWEEN_PLOTS = 0.9
"""In the user's axes without a layout engine, as a share of a plot's height."""
_LEGEND_ROOM = 21.0
"""A legend of up to two rows takes its room from the plot. A longer one makes the chart taller."""
_LINE = 1.3
"""The height of a line of text, as a multiple of the font's size."""
_HINTED = 1.04
"""Text that is drawn in pixels can be this much wider than it measures."""
_LEGEND = {"handlelength": 1.6, "handletextpad": 0.5, "columnspacing": 1.1, "labelspacing": 0.25}
"""As multiples of the font's size."""
_MOST_WIDTH_FOR_A_NOTE = 0.6
"""The share of the x axis that a note beside a bar may take."""


def axes_needed(chart: Chart) -> int:
    """Returns the number of axes in the chart's figure."""
    return sum(2 if plot.beneath else 1 for plot in chart.plots)


def blank_figure(axes: int, ticks: int = 0) -> Figure:
    """Returns a figure with empty axes, and this many ticks made ready on each axis.

    Making these takes over a third of a chart's time, and can be done before the chart is known.
    """
    figure = Figure(dpi=PRINT_DPI)
    for _axes in range(axes):
        ax = figure.add_axes((0, 0, 1, 1))
        ax.xaxis.get_major_ticks(ticks)
        ax.yaxis.get_major_ticks(ticks)
    return figure


def new_figure(chart: Chart, *, stands_alone: bool, blank: Figure | None = None) -> Figure:
    """Returns a figure of the chart, with its plots one above another.

    One that stands alone has its title. On a page the caption gives that.
    """
    title_font = FontProperties(size=rcParams["figure.titlesize"], weight=rcParams["figure.titleweight"])
    title = wrapped(chart.title, title_font, WIDTH - 2 * _GAP) if stands_alone else ""
    layouts = [_Layout.of(plot, _HEIGHT_ALONE if stands_alone else _HEIGHT_ON_A_PAGE) for plot in chart.plots]
    top = sum(layout.height for layout in layouts)
    height = top + (_height_of(title, title_font) + _GAP if title else 0)
    figure = blank or blank_figure(axes_needed(chart))
    figure.set_size_inches(WIDTH / _POINTS_PER_INCH, height / _POINTS_PER_INCH)
    unused = iter(figure.axes)
    if title:
        figure.suptitle(title, x=_GAP / WIDTH, y=1 - _GAP / height, ha="left")

    def axes_at(layout: _Layout, bottom: float, tall: float) -> Axes:
        """Returns the next unused axes, placed `bottom` points above the figure's lower edge."""
        ax, wide = next(unused), WIDTH - layout.left - layout.right
        ax.set_position((layout.left / WIDTH, bottom / height, wide / WIDTH, tall / height))
        return ax

    for plot, layout in zip(chart.plots, layouts, strict=True):
        ax = axes_at(layout, top - layout.above - layout.plot_height, layout.plot_height)
        strip = axes_at(layout, top - layout.height + layout.below, _strip_height()) if plot.beneath else None
        keys = _draw_plot(plot, layout, ax, strip)
        _place_labels(layout, ax, strip)
        # The legend starts above the plot, or further left if it needs the room.
        start = max(_GAP, min(layout.left, WIDTH - layout.legend_width - _GAP))
        _add_legend(ax, keys, layout.legend_columns, start - layout.left)
        if layout.title:
            pad = layout.legend_height + _GAP + 1
            ax.set_title(layout.title, loc="left", y=1, pad=pad, weight="bold", **_plain_text())
        top -= layout.height
    for ax in figure.axes:
        _settle(ax)
    return figure


def draw_into(chart: Chart, ax: Axes) -> None:
    """Draws the chart's first plot into the user's axes. Any others take a part of their room."""
    width, height = (length * _POINTS_PER_INCH / ax.figure.dpi for length in ax.bbox.size)
    count = len(chart.plots)
    # The plots stand one above another, unless a row leaves each of them nearer its usual shape.
    if width / WIDTH > height / _HEIGHT_ALONE:
        width, parts = width / count, _divided(ax, columns=count)
    else:
        height, parts = height / count, _divided(ax, row_heights=(1,) * count, gap=_GAP_BETWEEN_PLOTS)
    for plot, plot_ax in zip(chart.plots, parts, strict=True):
        layout = _Layout.of(plot, height, width)
        title_font = FontProperties(size=rcParams["axes.titlesize"])
        titles = (chart.title if plot_ax is ax else "", plot.title)
        title = "\n".join(wrapped(text, title_font, width) for text in titles if text)
        strip = None
        if plot.beneath:
            # A layout engine will take the room for the title, the legend and the labels out of the axes.
            text_height = _height_of(title, title_font) + layout.above + layout.below
            share = _strip_share(plot.beneath, height - text_height if _has_layout_engine(ax) else height)
            _plot_axes, strip = _divided(plot_ax, row_heights=(1 - share, share))
        _add_legend(plot_ax, _draw_plot(plot, layout, plot_ax, strip), layout.legend_columns, 0)
        x_axis_length = width - layout.left if _has_layout_engine(ax) else 0.8 * width
        _make_room_for_notes(plot_ax, plot, x_axis_length)
        plot_ax.set_title(title, y=1, pad=layout.legend_height + _GAP + 2, **_plain_text())
        for drawn in filter(None, (plot_ax, strip)):
            _settle(drawn)


def _make_room_for_notes(ax: Axes, plot: Plot, width: float) -> None:
    """Extends an x axis that is `width` long, until the notes beside its bars end within it."""
    for bars in (mark for mark in plot.marks if isinstance(mark, Bars)):
        for start, length, note in zip(bars.starts, bars.lengths, bars.notes, strict=False):
            note_width = width_of(shown(note), _font()) + 2 * _GAP
            share_for_note = min(note_width / max(width, 1), _MOST_WIDTH_FOR_A_NOTE)
            bar_end = start + max(length, 0)
            ax.set_xlim(right=max(ax.get_xlim()[1], bar_end / (1 - share_for_note)))


def _strip_share(strip: Strip, height: float) -> float:
    """Returns the strip's share of the height: a fifth, or up to half if its rows' names need that."""
    needed = _strip_height() if strip.y.ticks else 0
    return min(max(needed / max(height, 1), 0.2), 0.5)


def _has_layout_engine(ax: Axes) -> bool:
    """Returns whether the figure that holds the axes will move them to make room for their text."""
    figure = ax.get_figure(root=True)
    return figure is not None and figure.get_layout_engine() is not None


def _divided(
    ax: Axes, columns: int = 1, row_heights: tuple[float, ...] = (1,), gap: float = 0.06
) -> list[Axes]:
    """Shrinks the axes to the first cell of a grid in their place. Returns them, and axes for the rest."""
    cells = columns * len(row_heights)
    if cells == 1:
        return [ax]
    box, figure = ax.get_position(), ax.get_figure(root=True)
    place = ax.get_subplotspec() or GridSpec(1, 1, figure, box.x0, box.y0, box.x1, box.y1)[0]
    # A layout engine finds the gaps itself, and takes these numbers in another sense.
    gaps = {} if _has_layout_engine(ax) else {"wspace": 0.45, "hspace": gap}
    grid = place.subgridspec(len(row_heights), columns, height_ratios=row_heights, **gaps)
    ax.set_subplotspec(grid[0])
    return [ax, *(ax.figure.add_subplot(grid[cell]) for cell in range(1, cells))]


@dataclass(frozen=True)
class _Layout:
    """A plot's scales, its wrapped text, and the room that they need around it."""

    x: Scale
    y: Scale
    strip_y: Scale | None
    title: str
    x_label: str
    y_label: str
    legend_columns: int
    legend_width: float
    legend_height: float
    left: float
    right: float
    above: float
    below: float
    plot_height: float
    height: float

    @classmethod
    def of(cls, plot: Plot, height: float, width: float = WIDTH) -> "_Layout":
        """Returns a layout that is `height` tall, or taller if its text would crowd out the plot."""
        x = x_scale(plot.x, plot.marks + (plot.beneath.marks if plot.beneath else ()))
        y = y_scale(plot.y, plot.marks)
        strip_y = y_scale(plot.beneath.y, plot.beneath.marks) if plot.beneath else None
        label_font, tick_font = _font("axes.labelsize"), _font("xtick.labelsize")
        title_font = FontProperties(size=rcParams["axes.titlesize"], weight="bold")

        columns, legend_width, legend_height = _legend_size(plot, width - 2 * _GAP)
        title = wrapped(plot.title, title_font, 0.8 * width)
        x_label = wrapped(x.label, label_font, 0.78 * width)
        above = _height_of(title, title_font) + legend_height + 2 * _GAP
        below = _tick_room() + _height_of(x_label, label_font) + _GAP
        strip = _strip_height() + _GAP if strip_y else 0
        long_legend = max(legend_height - _LEGEND_ROOM, 0)
        plot_height = max(height + long_legend - above - below - strip, _LEAST_PLOT_HEIGHT)

        y_label = wrapped(y.label, label_font, plot_height + _GAP)
        y_ticks = y.ticks + (strip_y.ticks if strip_y else ())
        widest = max((width_of(shown(text), _font("ytick.labelsize")) for _at, text in y_ticks), default=0)
        # The first and the last tick's text may reach beyond the plot by half its width.
        overhangs = [width_of(shown(text), tick_font) / 2 for _at, text in x.ticks] or [0]
        left = max(_height_of(y_label, label_font) + widest + 2.5 * _GAP, overhangs[0] + 1)
        right = max(overhangs[-1] + 1, _GAP)
        return cls(
            x=x,
            y=y,
            strip_y=strip_y,
            title=title,
            x_label=x_label,
            y_label=y_label,
            legend_columns=columns,
            legend_width=legend_width,
            legend_height=legend_height,
            left=left,
            right=right,
            above=above,
            below=below,
            plot_height=plot_height,
            height=above + plot_height + strip + below,
        )


def _font(size: Any = "font.size") -> FontProperties:
    """Returns the style's font, at the size that this entry of `rcParams` gives."""
    return FontProperties(size=rcParams[size])


def _height_of(text: str, font: FontProperties) -> float:
    """Returns the height of the text's lines, which is zero for an empty text."""
    return len(text.splitlines()) * _LINE * font.get_size_in_points()


def _strip_height() -> float:
    """Returns a height that holds three rows of text."""
    return 3.6 * _font("ytick.labelsize").get_size_in_points()


def _tick_room() -> float:
    """Returns the height of the x axis's ticks with their text."""
    marks = rcParams["xtick.major.size"] + rcParams["xtick.major.pad"]
    return float(marks + _height_of("0", _font("xtick.labelsize")))


def _legend_size(plot: Plot, room: float) -> tuple[int, float, float]:
    """Returns the columns, width and height of the legend with the fewest rows that fits in `room`."""
    font = _font("legend.fontsize")
    em = font.get_size_in_points()
    labels = dict.fromkeys(shown(label) for mark in plot.marks for label in labels_of(mark))
    is_heat_map = any(isinstance(mark, Cells) for mark in plot.marks)
    sample_ems = _sample_length(is_heat_map) + _LEGEND["handletextpad"]
    widths = [_HINTED * width_of(label, font) + sample_ems * em for label in labels]
    columns, width, rows = 1, 0.0, 0
    for rows in range(1, len(widths) + 1):
        columns = math.ceil(len(widths) / rows)
        # As matplotlib does, fill each column in turn, and give the first ones any entries left over.
        per_column, left_over = divmod(len(widths), columns)
        starts = [column * per_column + min(column, left_over) for column in range(columns + 1)]
        width = sum(max(widths[starts[c] : starts[c + 1]]) for c in range(columns))
        width += (columns - 1) * _LEGEND["columnspacing"] * em
        if width <= room:
            break
    return columns, width, rows * (_LINE + 0.1) * em


def _sample_length(is_heat_map: bool) -> float:
    """Returns the length of the legend's samples, in multiples of the font's size."""
    return 0.9 if is_heat_map else _LEGEND["handlelength"]


def _draw_plot(plot: Plot, layout: _Layout, ax: Axes, strip: Axes | None) -> list[Key]:
    """Draws the axes and the marks, and returns the entries of the legend."""
    has_bars = any(isinstance(mark, Bars) for mark in plot.marks)
    set_scales(ax, layout.x, layout.y, names_rows=has_bars)
    keys = [key for mark in plot.marks for key in draw_mark(ax, mark)]
    ax.set_ylabel(layout.y_label)
    (strip or ax).set_xlabel(layout.x_label)
    if has_bars:
        ax.grid(False, axis="y")
    if strip and plot.beneath and layout.strip_y:
        set_scales(strip, layout.x, layout.strip_y, names_rows=True)
        for mark in plot.beneath.marks:
            draw_mark(strip, mark)
        strip.set_ylabel(shown(layout.strip_y.label))
        strip.grid(False)
        ax.xaxis.set_major_locator(NullLocator())
    return keys


def _place_labels(layout: _Layout, ax: Axes, strip: Axes | None) -> None:
    """Fixes where the axes' labels stand, which spares matplotlib from measuring every tick to find out."""
    lowest, lowest_height = (strip, _strip_height()) if strip else (ax, layout.plot_height)
    lowest.xaxis.set_label_coords(0.5, -(_tick_room() + _GAP / 2) / lowest_height)
    inset = _GAP / 2 + _height_of(layout.y_label, _font("axes.labelsize"))
    for drawn in filter(None, (ax, strip)):
        drawn.yaxis.set_label_coords((inset - layout.left) / (WIDTH - layout.left - layout.right), 0.5)


def _add_legend(ax: Axes, keys: list[Key], columns: int, shift: float) -> None:
    """Puts the legend above the plot, where it covers no data, and `shift` points to the right."""
    samples: dict[str, Artist] = {}
    for sample, label in keys:
        samples.setdefault(label, sample)
    if not samples:
        return
    is_heat_map = not ax.lines and not ax.patches
    anchor = ax.transAxes + ScaledTranslation(
        shift / _POINTS_PER_INCH, _GAP / _POINTS_PER_INCH, ax.figure.dpi_scale_trans
    )
    ax.legend(
        list(samples.values()),
        list(samples),
        ncols=columns,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        bbox_transform=anchor,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        **_LEGEND | {"handlelength": _sample_length(is_heat_map)},
    )


def _plain_text() -> dict[str, Any]:
    """Returns the properties for text that was made before the chart's fonts were chosen."""
    return {"fontfamily": rcParams["font.family"], "parse_math": False, "usetex": False}


def _settle(ax: Axes) -> None:
    """Gives the labels and ticks the chart's fonts, which they keep when it is saved in another style."""
    plain = _plain_text()
    for axis in (ax.xaxis, ax.yaxis):
        for text in (axis.label, *(tick.label1 for tick in axis.majorTicks)):
            text.update(plain)
