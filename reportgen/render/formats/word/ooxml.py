"""Makes the elements of a Word file. Lengths are in twips, of which a point has twenty."""

from typing import Any

from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement

from reportgen.render.shared.text import printable

Element = Any
"""An element of lxml, either of the HTML or of the Word file."""

POINT = 20


def w(tag: str, /, *children: Element | None, **attributes: object) -> Element:
    """Returns the element `w:tag`. Word is strict about the order of children; a None is left out."""
    element = OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})
    element.extend(child for child in children if child is not None)
    return element


def flag(tag: str, is_on: object) -> Element | None:
    """Returns a property such as `w:b` if it is on."""
    return w(tag) if is_on else None


def valued(tag: str, value: object) -> Element | None:
    """Returns a property such as `w:color` if it has a value."""
    return w(tag, val=value) if value else None


def text(words: str, tag: str = "t") -> Element:
    """Returns the text of a run, with its spaces kept."""
    element = w(tag)
    element.text = printable(words)
    element.set(qn("xml:space"), "preserve")
    return element


def field_start(instruction: str) -> list[Element]:
    """Returns the runs that open a field. Its present value follows, and then `field_end`."""
    parts = w("fldChar", fldCharType="begin"), text(instruction, "instrText")
    return [w("r", part) for part in (*parts, w("fldChar", fldCharType="separate"))]


def field_end() -> Element:
    """Returns the run that closes a field."""
    return w("r", w("fldChar", fldCharType="end"))


def field(instruction: str, value: object) -> list[Element]:
    """Returns the runs of a field that Word keeps up to date, such as a page's or a figure's number."""
    return [*field_start(instruction), w("r", text(str(value))), field_end()]


def right_tab(width: int) -> Element:
    """Returns a paragraph's tab stops, with one at its right edge."""
    return w("tabs", w("tab", val="right", pos=width))
