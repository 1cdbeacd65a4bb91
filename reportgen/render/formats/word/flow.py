"""Walks through the HTML and writes Word's paragraphs. It knows tags and classes, and no section."""

import base64
import logging
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from reportgen.render.formats.word import ooxml
from reportgen.render.formats.word.document import WordDocument
from reportgen.render.formats.word.look import HEADINGS, Look, is_box, is_in_comment, is_on_page_one, names_of
from reportgen.render.formats.word.ooxml import POINT, Element, flag, valued, w
from reportgen.render.formats.word.sketches import SKETCHED, Sketcher
from reportgen.render.formats.word.tables import column_widths, empty_table, slots_of
from reportgen.wording import _

_INLINE = (
    "abbr",
    "b",
    "bdi",
    "code",
    "del",
    "em",
    "i",
    "s",
    "small",
    "span",
    "strong",
    "sub",
    "sup",
    "time",
    "u",
)
_UNSEEN = {"style", "script", "template", "title"}
_SPACES = re.compile(r"[ \t\r\n]+")
_BITMAP = re.compile(r"data:image/(?:png|jpeg);base64,(.+)", re.DOTALL)
_TALLEST_PICTURE, _LOGO_SIZE = 560 * POINT, (100 * POINT, 30 * POINT)
_GUTTER = 10 * POINT
_SHARE_OF_AN_ASIDE = 0.46
_DEEPEST_LEVEL = 8


@dataclass
class _Page:
    """What the flows of one page share."""

    document: WordDocument
    sketcher: Sketcher
    has_long_numbers: bool
    headings: tuple[str, ...] = ()
    """The title of the section and any subheading under it, which name a table that has no caption."""


def write_page(body: Element, document: WordDocument, sketcher: Sketcher) -> None:
    """Writes the body of an HTML page into the document."""
    page = _Page(document, sketcher, has_long_numbers=bool(body.find_class("long-numbers")))
    _Flow(page, document.body, document.width).fill(body, Look())


class _Flow:
    """Writes into the document's body, or into one cell of a table."""

    def __init__(self, page: _Page, container: Element, width: int) -> None:
        self._page, self._document, self._container, self._width = page, page.document, container, width
        self._open: Element | None = None
        """The paragraph, or the link in it, that takes the next run."""
        self._is_after_space = True
        self._lists: list[int] = []
        self._is_item_due = False
        self._runs_on = False
        """Whether the next block continues the open paragraph, as a finding does after its severity."""

    def fill(self, element: Element, look: Look) -> None:
        """Writes all that is in the element. Word needs a paragraph at the end, even an empty one."""
        self._contents(element, look)
        if not len(self._container) or not self._container[-1].tag.endswith("}p"):
            self._paragraph(look)

    def _contents(self, element: Element, look: Look) -> None:
        self._text(element.text, look)
        for child in element:
            if isinstance(child.tag, str) and child.tag not in _UNSEEN:  # a comment's tag is a function
                self._writer_of(child)(child, look.within(child))
            self._text(child.tail, look)

    def _writer_of(self, element: Element) -> Callable[[Element, Look], None]:
        """Returns the method that writes this kind of element."""
        names = names_of(element)
        if names & SKETCHED:
            return self._sketch
        if {"span", ".tag"} <= names:
            return self._tag
        if ".ends" in names:
            return self._ends
        if ".aside" in names:
            return self._aside
        if ".closing" in names:
            return self._closing
        if ".two" in names and len(element) == 2 and element.find(".//table") is None:
            return self._side_by_side
        writers = {
            **dict.fromkeys(_INLINE, self._inline),
            **dict.fromkeys(HEADINGS, self._heading),
            **dict.fromkeys(("ul", "ol"), self._list),
            "a": self._link,
            "br": self._break,
            "li": self._item,
            "img": self._image,
            "figcaption": self._figure_caption,
            "table": self._table,
            "nav": self._table_of_contents,
        }
        return writers.get(element.tag, self._block)

    def _paragraph(self, look: Look, *, tabs: Element | None = None) -> Element:
        """Starts a paragraph, and returns it."""
        numbering = None
        if self._is_item_due and self._lists:
            level = min(len(self._lists) - 1, _DEEPEST_LEVEL)
            numbering = w("numPr", w("ilvl", val=level), w("numId", val=self._lists[-1]))
        elif (look.paragraph_style or "").startswith("heading"):
            numbering = w("numPr", w("numId", val=0))  # a house style's numbers would stand before ours
        properties = w(
            "pPr",
            valued("pStyle", self._document.style(look.paragraph_style)),
            flag("keepNext", look.keeps_with_next),
            numbering,
            tabs,
            valued("jc", look.alignment),
        )
        self._open, self._is_after_space, self._is_item_due = w("p", properties), True, False
        self._container.append(self._open)
        return self._open

    def _line(self, look: Look) -> Element:
        """Returns what takes the next run, which is a new paragraph if none is open."""
        return self._paragraph(look) if self._open is None else self._open

    def _run(self, content: Element, look: Look) -> None:
        properties = w(
            "rPr",
            valued("rStyle", self._document.style(look.character_style)),
            w("rFonts", hint="eastAsia") if self._document.is_chinese else None,  # for its quotation marks
            flag("b", look.is_bold),
            flag("i", look.is_italic),
            flag("strike", look.is_struck),
            valued("color", look.colour),
            flag("rtl", look.is_right_to_left),
        )
        self._line(look).append(w("r", properties if len(properties) else None, content))
        self._is_after_space = False

    def _text(self, text: str | None, look: Look) -> None:
        """Writes text with its white space as a browser would show it."""
        if text and look.is_verbatim:
            for place, line in enumerate(text.rstrip("\n").split("\n")):
                if place:
                    self._run(w("br"), look)
                self._run(ooxml.text(line.expandtabs(4)), look)
            return
        words = _SPACES.sub(" ", text or "")
        if self._open is None or self._is_after_space:
            words = words.lstrip(" ")
        if words:
            self._run(ooxml.text(words), look)
            self._is_after_space = words.endswith(" ")

    def _block(self, element: Element, look: Look) -> None:
        if not self._runs_on:
            self._open = None
        self._runs_on = False
        self._contents(element, look)
        self._open = None
        if is_box(element):
            self._gap()

    def _gap(self) -> None:
        """Writes a thin paragraph, without which Word would join a table or a box to the next."""
        self._paragraph(Look("Gap"))
        self._open = None

    def _tag(self, element: Element, look: Look) -> None:
        """Writes a severity or a verdict. One that stands before a paragraph becomes the start of that."""
        following = element.getnext()
        self._runs_on = following is not None and following.tag == "p"
        if self._runs_on and not look.is_boxed:
            look = replace(look, paragraph_style="Finding")
        self._inline(element, look)
        if self._runs_on or (element.getparent().tag == "p" and element.getprevious() is None):
            self._text("\N{EN SPACE}", look)
            self._is_after_space = True

    def _inline(self, element: Element, look: Look) -> None:
        self._contents(element, look)
        if look.is_right_to_left:  # or the numbers after it would be drawn into it
            self._text("\N{LEFT-TO-RIGHT MARK}", replace(look, is_right_to_left=False))

    def _break(self, _element: Element, look: Look) -> None:
        self._run(w("br"), look)
        self._is_after_space = True

    def _link(self, element: Element, look: Look) -> None:
        """Writes a template's link. Neither a comment nor a user's text can make one."""
        address, line = element.get("href", "#"), self._line(look)
        is_inside = address.startswith("#")
        link = w("hyperlink", anchor=_bookmark(address)) if is_inside else self._document.link_to(address)
        line.append(link)
        self._open = link
        self._contents(element, replace(look, character_style="Hyperlink"))
        self._open = line

    def _heading(self, element: Element, look: Look) -> None:
        """Writes a heading. The first of a section has the bookmark to which links lead."""
        self._open = None
        self._paragraph(look)
        self._contents(element, look)
        section = element.getparent()
        if section.get("id") and next(section.iter(*HEADINGS)) is element:
            number, name = self._document.next_id(), _bookmark(section.get("id"))
            self._line(look).extend([w("bookmarkStart", id=number, name=name), w("bookmarkEnd", id=number)])
        if not look.is_boxed:
            above = () if element.tag in ("h1", "h2") else self._page.headings[:1]
            self._page.headings = (*above, _words_of(element).rpartition("\N{EN SPACE}")[2])
        self._open = None

    def _list(self, element: Element, look: Look) -> None:
        start = element.get("start", "")
        first = None if element.tag == "ul" else int(start) if start.isdecimal() else 1
        self._lists.append(self._document.new_list(first))
        self._block(element, look)
        self._lists.pop()

    def _item(self, element: Element, look: Look) -> None:
        self._is_item_due = True
        self._block(element, look)
        self._is_item_due = False

    def _image(self, element: Element, look: Look) -> None:
        """Writes a picture that the page holds. One that it only names is left out."""
        is_logo, bitmap = ".logo" in names_of(element), _BITMAP.fullmatch(element.get("src", ""))
        room = _LOGO_SIZE if is_logo else (self._width, _TALLEST_PICTURE)
        alt = element.get("alt", "")
        try:
            picture = self._document.picture(base64.b64decode(bitmap[1] if bitmap else ""), alt, *room)
        except Exception:  # a damaged picture can make its reader raise anything
            logging.getLogger("reportgen").warning(
                "The Word file lacks the picture %r. It takes only PNG and JPEG pictures.", alt
            )
            return
        if element.getparent().tag == "figure":
            look = replace(look, paragraph_style="Figure")
            if element.getprevious() is not None:
                self._run(ooxml.text("\N{ZERO WIDTH SPACE}"), look)  # where the line may break
        self._run(picture, replace(look, alignment="right") if is_logo else look)

    def _sketch(self, element: Element, look: Look) -> None:
        """Writes a bar or a sparkline. All but a bar that stands before its number have their own line."""
        is_alone = element.tag != "span"
        alt = element.get("aria-label") or _words_of(element)
        png = self._page.sketcher.png(element, self._width)
        if is_alone:
            self._open = None
        self._run(self._document.picture(png, alt, self._width, _TALLEST_PICTURE), look)
        if is_alone:
            self._open = None

    def _ends(self, element: Element, look: Look) -> None:
        """Writes the labels of a scale's ends. The HTML has the right one first, in a span."""
        self._paragraph(look, tabs=ooxml.right_tab(self._width))
        for right in element.findall("span"):
            self._text(right.tail, look)
            for part in right.itersiblings():
                self._inline(part, look.within(part))
                self._text(part.tail, look)
            self._run(w("tab"), look)
            self._contents(right, look)
        self._open = None

    def _figure_caption(self, element: Element, look: Look) -> None:
        self._start_caption("Figure", _("Figure {number}.", number="\0"), look)
        self._contents(element, look)
        self._open = None

    def _start_caption(self, kind: str, label: str, look: Look) -> None:
        """Starts a caption with its label, in which the number takes the place of the null character."""
        before, after = label.split("\0")
        line = self._paragraph(look)
        self._text(before, look)
        line.extend(self._document.caption_number(kind))
        self._is_after_space = False
        self._text(after + " ", look)

    def _table(self, element: Element, look: Look) -> None:
        widths = column_widths(element, self._width)
        if not widths:
            return
        caption = element.find("caption")
        if caption is not None or not (look.is_boxed or is_on_page_one(element)):
            above = Look("caption", keeps_with_next=True)
            self._start_caption("Table", _("Table {number}.", number="\0"), above)
            own = element.get("aria-label") or " · ".join(self._page.headings)
            title = own if caption is None else _words_of(caption)
            self._text(title, replace(above, is_bold=True))
        table = empty_table(
            self._document.style("Reviewer Table" if is_in_comment(element) else "Audit Table"),
            widths,
            has_header=element.find("thead") is not None,
            is_fixed=not self._page.has_long_numbers,
        )
        for slot in slots_of(element, table, widths, self._page.sketcher):
            _Flow(self._page, slot.cell, slot.width).fill(slot.source, slot.look)
        self._add_table(table)

    def _side_by_side(self, element: Element, look: Look) -> None:
        """Writes two figures, or a figure and its text, in a table without lines."""
        half = self._width // 2
        table = empty_table(self._document.style("Side by Side"), [half, half])
        table.append(row := w("tr", w("trPr", w("cantSplit"))))
        for part in element:
            row.append(cell := w("tc", w("tcPr", w("tcW", w=half, type="dxa"))))
            _Flow(self._page, cell, half - _GUTTER).fill(part, look.within(part))
        self._add_table(table)

    def _aside(self, element: Element, look: Look) -> None:
        """Writes page one's chart on the right of the text that follows."""
        width = int(self._width * _SHARE_OF_AN_ASIDE)
        table = empty_table(self._document.style("Side by Side"), [width], floats=True)
        cell = w("tc", w("tcPr", w("tcW", w=width, type="dxa")))
        table.append(w("tr", w("trPr", w("cantSplit")), cell))
        _Flow(self._page, cell, width - _GUTTER).fill(element, look)
        self._add_table(table)

    def _closing(self, element: Element, look: Look) -> None:
        """Writes page one's last lines, below its chart."""
        self._paragraph(Look("Gap")).append(w("r", w("br", type="textWrapping", clear="all")))
        self._block(element, look)

    def _add_table(self, table: Element) -> None:
        self._container.append(table)
        self._gap()

    def _table_of_contents(self, element: Element, look: Look) -> None:
        """Writes Word's own table of contents, of links. Word adds the pages when it is updated."""
        for heading in element.iter(*HEADINGS):
            self._paragraph(Look("TOC Heading"))
            self._contents(heading, look)
        links = element.findall(".//a")
        for link in links:
            line = self._paragraph(Look("toc 1", keeps_with_next=link is not links[-1]))
            if link is links[0]:
                line.extend(ooxml.field_start('TOC \\o "1-1" \\h \\z'))
            words = "\N{EN SPACE}".join(filter(None, map(str.strip, link.itertext())))
            line.append(w("hyperlink", w("r", ooxml.text(words)), anchor=_bookmark(link.get("href", ""))))
            if link is links[-1]:
                line.append(ooxml.field_end())
        self._open = None


def _words_of(element: Element) -> str:
    return _SPACES.sub(" ", element.text_content()).strip(" ")


def _bookmark(anchor: str) -> str:
    """Returns the name in Word of an anchor of the HTML."""
    return re.sub(r"\W", "_", anchor.removeprefix("#"))[:40]
