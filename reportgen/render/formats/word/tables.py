"""Lays an HTML table out as a Word table, whose cells the caller fills."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.render.formats.word.look import Look, names_of, percentage
from reportgen.render.formats.word.ooxml import POINT, Element, flag, valued, w
from reportgen.render.formats.word.sketches import Sketcher

_CELL_MARGINS = 5 * POINT
_NAMES_OF_FACTS = 0.26
_ROOM_TO_SIGN = 32 * POINT
_NARROWEST = 0.04


@dataclass(frozen=True)
class Slot:
    """An empty cell of a Word table, with the element that goes into it."""

    source: Element
    cell: Element
    width: int
    look: Look


def empty_table(
    style: str | None,
    widths: Sequence[int],
    *,
    has_header: bool = False,
    is_fixed: bool = True,
    floats: bool = False,
) -> Element:
    """Returns a table with columns of these widths, and no rows. One that floats has text on its left."""
    place = {"vertAnchor": "text", "horzAnchor": "margin", "tblpXSpec": "right", "tblpY": 1}
    properties = w(
        "tblPr",
        valued("tblStyle", style),
        w("tblpPr", leftFromText=2 * _CELL_MARGINS, **place) if floats else None,
        w("tblW", w=sum(widths), type="dxa"),
        w("tblLayout", type="fixed" if is_fixed else "autofit"),
        w("tblLook", val="0620" if has_header else "0600", firstRow=int(has_header), noHBand=1, noVBand=1),
    )
    return w("tbl", properties, w("tblGrid", *(w("gridCol", w=width) for width in widths)))


def column_widths(table: Element, room: int) -> list[int]:
    """Returns the widths that the first row asks for. Columns that ask for none share what is left."""
    rows = [_cells_of(row) for row in _rows_of(table)]
    shares = [percentage(cell, "width") for cell in rows[0] for _column in range(_span(cell))] if rows else []
    shares += [None] * (max((sum(map(_span, row)) for row in rows), default=0) - len(shares))
    if shares and ".facts" in names_of(table):
        shares[0] = _NAMES_OF_FACTS
    rest = max(_NARROWEST, (1 - sum(filter(None, shares))) / max(1, shares.count(None)))
    filled = [share or rest for share in shares]
    whole = room * (percentage(table, "width") or 1)
    return [int(whole * share / sum(filled)) for share in filled]


def slots_of(source: Element, table: Element, widths: Sequence[int], sketcher: Sketcher) -> Iterator[Slot]:
    """Adds the rows of the HTML table to Word's, and yields each cell."""
    rows, names = _rows_of(source), names_of(source)
    for number, row in enumerate(rows, 1):
        is_header = row.getparent().tag == "thead"
        height = valued("trHeight", ".sign" in names and not is_header and _ROOM_TO_SIGN)
        table.append(line := w("tr", w("trPr", w("cantSplit"), height, flag("tblHeader", is_header))))
        is_kept = number < len(rows) and (".whole" in names or number <= 2)
        of_row = Look(keeps_with_next=is_kept).within(row.getparent()).within(row)
        column = 0
        for cell in _cells_of(row):
            span, look, shade = _span(cell), of_row.within(cell), sketcher.shade(cell)
            width = sum(widths[column : column + span])
            if ".heat" in names and column:
                look = replace(look, alignment="center", colour="FFFFFF" if shade and shade[1] else None)
            if ".reviewed" in names_of(row) and not column:
                look = replace(look, is_bold=True)
            properties = w(
                "tcPr",
                w("tcW", w=width, type="dxa"),
                valued("gridSpan", span > 1 and span),
                w("shd", val="clear", color="auto", fill=shade[0]) if shade else None,
                valued("vAlign", (is_header or ".sign" in names) and "bottom"),
            )
            line.append(own := w("tc", properties))
            yield Slot(cell, own, max(POINT, width - _CELL_MARGINS), look)
            column += span


def _rows_of(table: Element) -> list[Element]:
    return list(table.xpath("(tr | */tr)[td or th]"))


def _cells_of(row: Element) -> list[Element]:
    return list(row.xpath("td | th"))


def _span(cell: Element) -> int:
    span = cell.get("colspan", "")
    return max(1, int(span)) if span.isdecimal() else 1
