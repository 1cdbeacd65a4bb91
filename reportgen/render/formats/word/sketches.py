"""Draws as small pictures what the HTML draws in its tables with CSS and inline SVG."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from PIL import Image, ImageColor, ImageDraw

from reportgen.render.charts.palette import INK, MODEL_COLOURS
from reportgen.render.charts.style import colour, styled
from reportgen.render.formats.word.look import names_of, percentage
from reportgen.render.formats.word.ooxml import POINT, Element

SKETCHED = {"svg", ".bar", ".stack", ".fill"}

_PIXELS = 4
"""To a point."""
_HEIGHT, _SVG_HEIGHT, _DOT = 9 * _PIXELS, 16 * _PIXELS, 2 * _PIXELS
_GREY, _PALE = "#c3c9d1", 0.45
_SHADES = {".h1": 0.1, ".h2": 0.2, ".h3": 0.4, ".h4": 0.6, ".h5": 1.0}
_DARK_GREYS = range(118)
_NUMBER = r"-?[0-9]*\.?[0-9]+"

Point = tuple[float, float]


class Sketcher:
    """Draws in the colours of the charts, so that one style sets both."""

    def __init__(self, templates: Path | None) -> None:
        with styled(templates):
            self._colours = [colour(role) for role in MODEL_COLOURS]
            self._ink = colour(INK)

    def shade(self, cell: Element) -> tuple[str, bool] | None:
        """Returns the colour of a heat map's cell in Word's spelling, and whether it needs white text."""
        strength = next((_SHADES[name] for name in names_of(cell) if name in _SHADES), None)
        if strength is None:
            return None
        tint = _tint(self._colours[0], strength)
        return tint[1:], ImageColor.getcolor(tint, "L") in _DARK_GREYS

    def png(self, element: Element, room: int) -> bytes:
        """Returns the picture of an element of a kind in `SKETCHED`, for a cell that is `room` twips wide."""
        names = names_of(element)
        share = percentage(element, "width")
        width = max(1, round((1 if share is None else share) * room / POINT * _PIXELS))
        image = Image.new("RGBA", (width, _SVG_HEIGHT if "svg" in names else _HEIGHT), "#ffffff00")
        own = next(
            (one for place, one in enumerate(self._colours) if f".c{place}" in names), self._colours[0]
        )
        if "svg" in names:
            _draw_svg(image, element, self._colours[0])
        elif ".bar" in names:
            self._draw_interval(image, element, own)
        else:
            _draw_stack(image, element, own if ".stack" in names else None)
        file = io.BytesIO()
        image.save(file, "PNG", dpi=(72 * _PIXELS, 72 * _PIXELS))
        return file.getvalue()

    def _draw_interval(self, image: Image.Image, bar: Element, own: str) -> None:
        """Draws the scale, and on it the interval `i`, the reference `u` and the estimate `b`."""
        pen, middle, length = ImageDraw.Draw(image), _HEIGHT / 2, max(1, image.width - 2 * _DOT)
        pen.line((_DOT, middle, _DOT + length, middle), _GREY, 3)
        for mark in bar:
            x = _DOT + length * (percentage(mark, "margin-left") or 0)
            if mark.tag == "i":
                end = x + length * max(0, percentage(mark, "width") or 0)
                pen.rectangle((x, middle - 1.3 * _DOT, end, middle + 1.3 * _DOT), _tint(own, _PALE))
            elif mark.tag == "u":
                pen.line((x, 0, x, _HEIGHT), self._ink, 3)
            else:
                pen.ellipse((x - _DOT, middle - _DOT, x + _DOT, middle + _DOT), own)


def _draw_stack(image: Image.Image, stack: Element, own: str | None) -> None:
    """Fills the bar palely, and any part of it in full colour. One without a colour is grey."""
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, _DOT, image.width, _HEIGHT), _tint(own, _PALE) if own else _GREY)
    for share in filter(None, (percentage(part, "width") for part in stack)):
        pen.rectangle((0, _DOT, image.width * max(0, share), _HEIGHT), own)


def _draw_svg(image: Image.Image, svg: Element, own: str) -> None:
    """Draws the shapes of straight lines, which are all that the templates have, in shades of `own`."""
    pen = ImageDraw.Draw(image)
    *_corner, wide, tall = _numbers(svg.get("viewbox", "100 100"))
    for shape in svg.iter("path", "polygon", "polyline"):
        for outline in _outlines(shape.get("d") or "M" + shape.get("points", "")):
            points = [(x * image.width / wide, y * image.height / tall) for x, y in outline]
            if shape.get("fill", "none") != "none":
                pen.polygon(points, _recoloured(shape.get("fill"), own))
            if shape.get("stroke"):
                pen.line(points, _recoloured(shape.get("stroke"), own), _PIXELS, joint="curve")


def _outlines(path: str) -> Iterator[list[Point]]:
    """Yields the points of each stroke of an SVG path that has only the commands M, L, H and V."""
    for stroke in re.findall("M[^M]+", path):
        points: list[Point] = []
        for command, arguments in re.findall("([MLHVhv])([^A-Za-z]+)", stroke):
            numbers = _numbers(arguments)
            x, y = points[-1] if points else (0, 0)
            if command in "ML":
                points += zip(numbers[::2], numbers[1::2], strict=False)
            elif command in "Hh":
                points.append((numbers[0] + x * command.islower(), y))
            else:
                points.append((x, numbers[0] + y * command.islower()))
        if len(points) > 1:
            yield points


def _numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text)]


def _recoloured(written: str, own: str) -> str:
    """Returns a grey as it is, and for one of the templates' blues an equally pale shade of `own`."""
    try:
        red, _green, blue = ImageColor.getrgb(written)[:3]
    except ValueError:  # such as currentColor
        return own
    return _tint(own, 1 - red / 255) if blue - red > 30 else written


def _tint(full: str, strength: float) -> str:
    """Returns the colour mixed with white."""
    return "#" + "".join(f"{round(255 - strength * (255 - part)):02x}" for part in ImageColor.getrgb(full))
