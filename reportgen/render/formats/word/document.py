"""The Word file around the text: its styles, page, lists and pictures, ours or those of a reference.docx."""

import io
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any

import docx
from docx.image.image import Image
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml.ns import nsdecls, qn
from docx.oxml.parser import parse_xml
from docx.oxml.shape import CT_Inline
from docx.parts.image import ImagePart
from docx.parts.numbering import NumberingPart
from docx.shared import Mm, Twips

from reportgen.errors import OutputError
from reportgen.render.formats.office import moment_of, undated
from reportgen.render.formats.word.ooxml import Element, field, right_tab, text, w

_STYLES = Path(__file__).with_name("styles.xml")
_PAPERS = {"a4": (11906, 16838), "letter": (12240, 15840)}
_USUAL_MARGIN = Mm(18)
_HOUSE_PARTS = ("styles", "settings", "theme", "fontTable", "numbering", "header", "footer", "customXml")
"""The parts of a reference that are kept. Its text goes, with the pictures, notes and comments of that."""
_LANGUAGES = {"en": "en-GB", "zh": "zh-CN"}
_INDENT, _LIST_MARGIN, _LIST_LEVELS = 320, 140, 9
_LONGEST_PROPERTY = 255
_DECORATIVE = (
    f'<a:extLst {nsdecls("a")}><a:ext uri="{{C183D7F6-B498-43B3-948B-1728B52AA6E4}}"><d:decorative val="1" '
    'xmlns:d="http://schemas.microsoft.com/office/drawing/2017/decorative"/></a:ext></a:extLst>'
)
_TITLE_BINDING = {
    "prefixMappings": "xmlns:ns0='http://purl.org/dc/elements/1.1/' "
    "xmlns:ns1='http://schemas.openxmlformats.org/package/2006/metadata/core-properties'",
    "xpath": "/ns1:coreProperties[1]/ns0:title[1]",
    "storeItemID": "{6C3C8BC8-F283-45AE-878A-BAB7291924A1}",
}
"""Word's own "Title" quick part, which shows the title in the document's properties."""


def opened(reference: Path | None) -> Any:
    """Returns python-docx's document of the reference, or its blank one."""
    try:
        return docx.Document(str(reference) if reference else None)
    except Exception:  # a damaged file can make the readers of ZIP and XML raise anything
        raise OutputError(
            f"The house style {reference} cannot be read. Save it from Word as a Word Document (.docx), "
            "without a password."
        ) from None


class WordDocument:
    """An empty document in the house style, to whose `body` the text is added."""

    def __init__(self, reference: Path | None, paper: str, language: str) -> None:
        self._document = opened(reference)
        self._part = self._document.part
        self._ids = count(1000)  # clear of those of a letterhead's own pictures
        self._captions = Counter[str]()
        self._images: dict[bytes, tuple[str, Image]] = {}
        self.body: Element = self._document.element.body
        self._empty()
        self._styles = self._merged_styles(keeps_own=reference is not None)
        self._numbering = self._numbering_part().element
        if reference is None:
            self._lay_out(paper)
        self._set_language(_LANGUAGES.get(language, language))
        self.is_chinese = language == "zh"

    @property
    def width(self) -> int:
        """The width of the text."""
        page = self._document.sections[-1]
        margins = (_USUAL_MARGIN if side is None else side for side in (page.left_margin, page.right_margin))
        return int(((page.page_width or Twips(_PAPERS["a4"][0])) - sum(margins)) / Twips(1))

    def style(self, name: str | None) -> str | None:
        """Returns the identifier of a style. It differs from the name, most of all in a translated Word."""
        return self._styles[name.lower()] if name else None

    def next_id(self) -> int:
        """Returns a number that no other picture or bookmark has."""
        return next(self._ids)

    def caption_number(self, kind: str) -> list[Element]:
        """Returns the runs of the next number of a Figure or a Table, which Word can refer to and renew."""
        self._captions[kind] += 1
        return field(f"SEQ {kind} \\* ARABIC", self._captions[kind])

    def link_to(self, address: str) -> Element:
        """Returns an empty link, such as that of a history to one of its reports."""
        link = w("hyperlink")
        link.set(qn("r:id"), self._part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True))
        return link

    def picture(self, content: bytes, alt: str, widest: int, tallest: int) -> Element:
        """Returns a PNG or JPEG picture at its own size, or less to fit. Without `alt` it is decorative."""
        relation, image = self._stored(content)
        scale = min(1, Twips(widest) / image.width, Twips(tallest) / image.height)
        size: Any = int(scale * image.width), int(scale * image.height)
        inline = CT_Inline.new_pic_inline(self.next_id(), relation, image.filename, *size)
        inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        inline.docPr.set("descr", alt)
        if not alt:
            inline.docPr.append(parse_xml(_DECORATIVE))
        return w("drawing", inline)

    def _stored(self, content: bytes) -> tuple[str, Image]:
        """Returns the picture's relation and its header, and stores it in the file unless it is there.

        python-docx would hash all earlier pictures again for each new one, and a table may have hundreds.
        """
        if content not in self._images:
            image = Image.from_file(io.BytesIO(content))
            part = ImagePart.from_image(image, PackURI(f"/word/media/image{self.next_id()}.{image.ext}"))
            self._images[content] = self._part.relate_to(part, RELATIONSHIP_TYPE.IMAGE), image
        return self._images[content]

    def new_list(self, first: int | None) -> int:
        """Returns the identifier of a new list that counts from `first`, or has bullets if that is None."""
        used = self._numbering.xpath("w:abstractNum/@w:abstractNumId | w:num/@w:numId")
        number = max(map(int, used), default=0) + 1
        levels = [
            w(
                "lvl",
                w("start", val=first or 0),
                w("numFmt", val="bullet" if first is None else "decimal"),
                w("lvlText", val="•" if first is None else f"%{level + 1}."),
                w("pPr", w("ind", left=_LIST_MARGIN + _INDENT * (level + 1), hanging=_INDENT)),
                ilvl=level,
            )
            for level in range(_LIST_LEVELS)
        ]
        # The kinds of list must all come before the lists.
        place = len(self._numbering.xpath("w:numPicBullet | w:abstractNum"))
        self._numbering.insert(place, w("abstractNum", *levels, abstractNumId=number))
        self._numbering.insert(place + 1, w("num", w("abstractNumId", val=number), numId=number))
        return number

    def saved(self, title: str, author: str, created: str) -> bytes:
        """Returns the finished file."""
        self.body.append(self.body.find(qn("w:sectPr")))  # Word wants the page's layout last
        title = title[:_LONGEST_PROPERTY]
        properties = self._document.core_properties
        properties.title, properties.author = title, author[:_LONGEST_PROPERTY]
        properties.last_modified_by, properties.comments, properties.revision = "reportgen", "", 1
        properties.created = properties.modified = moment_of(created)
        for relation in self._part.rels.values():
            if relation.reltype in (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER):
                _show_title(relation.target_part.element, title)
        file = io.BytesIO()
        self._document.save(file)
        return undated(file)

    def _empty(self) -> None:
        """Takes out all the text, and keeps the layout of the last page with its header and footer."""
        last = self.body.get_or_add_sectPr()
        # A section without a header or footer of some kind has that of the section before it.
        for earlier in reversed(self.body.xpath(".//w:headerReference | .//w:footerReference")):
            if not any(
                own.tag == earlier.tag and own.get(qn("w:type")) == earlier.get(qn("w:type")) for own in last
            ):
                last.insert(0, earlier)
        self.body[:] = [last]
        for key, relation in list(self._part.rels.items()):
            if relation.reltype.rpartition("/")[2] not in _HOUSE_PARTS:
                del self._part.rels[key]
        for key, relation in list(self._part.package.rels.items()):
            if relation.reltype == RELATIONSHIP_TYPE.THUMBNAIL:
                del self._part.package.rels[key]
        settings = self._document.settings.element
        for of_notes in settings.xpath("w:footnotePr | w:endnotePr"):
            settings.remove(of_notes)

    def _merged_styles(self, *, keeps_own: bool) -> dict[str, str]:
        """Adds each of our styles that the document lacks, and returns all identifiers by name."""
        styles, ours = self._document.styles.element, parse_xml(_STYLES.read_bytes())
        if not keeps_own:
            styles[:] = [ours.find(qn("w:docDefaults"))]
        ids = {(style.name_val or "").lower(): style.styleId for style in styles.style_lst}
        renamed: dict[str, str] = {}
        for style in ours.findall(qn("w:style")):  # each comes after those that it names
            name, our_id = style.name_val.lower(), style.styleId
            if name not in ids:
                style.styleId = ids[name] = our_id + "Audit" * (our_id in ids.values())
                for other in style.xpath("w:basedOn | w:next"):
                    other.set(qn("w:val"), renamed[other.get(qn("w:val"))])
                styles.append(style)
            renamed[our_id] = ids[name]
        return ids

    def _numbering_part(self) -> Any:
        """Returns the part that defines lists, which a reference without any list lacks."""
        try:
            return self._part.part_related_by(RELATIONSHIP_TYPE.NUMBERING)
        except KeyError:
            name, package = PackURI("/word/numbering.xml"), self._part.package
            part = NumberingPart(name, CONTENT_TYPE.WML_NUMBERING, w("numbering"), package)
            self._part.relate_to(part, RELATIONSHIP_TYPE.NUMBERING)
            return part

    def _lay_out(self, paper: str) -> None:
        """Gives the blank document the PDF's paper and margins, and a footer with its title and page."""
        self._numbering.clear()
        for mode in self._document.settings.element.xpath(".//w:compatSetting[@w:name='compatibilityMode']"):
            mode.set(qn("w:val"), "15")  # or Word would open it as a file of 2010
        page = self._document.sections[-1]
        page.page_width, page.page_height = map(Twips, _PAPERS[paper])
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = _USUAL_MARGIN
        page.header_distance = page.footer_distance = Mm(9)
        page.footer.is_linked_to_previous = False
        title = w(
            "sdt",
            w("sdtPr", w("alias", val="Title"), w("dataBinding", **_TITLE_BINDING), w("text")),
            w("sdtContent", w("r", text(""))),
        )
        properties = w("pPr", w("pStyle", val=self.style("footer")), right_tab(self.width))
        line = w("p", properties, title, w("r", w("tab")), *field("PAGE", 1))
        footer = self._part.part_related_by(RELATIONSHIP_TYPE.FOOTER).element
        footer[:] = [line]

    def _set_language(self, language: str) -> None:
        """Sets the language in which Word checks spelling, unless the house style has a variety of it."""
        script = qn("w:eastAsia" if language.startswith("zh") else "w:val")
        for default in self._document.styles.element.xpath("w:docDefaults//w:lang"):
            if not default.get(script, "").startswith(language[:2]):
                default.set(script, language)


def _show_title(margin: Element, title: str) -> None:
    """Puts the title into each "Title" quick part of a header or footer, which may hold an old report's."""
    for control in margin.xpath(".//w:sdt[w:sdtPr/w:dataBinding[contains(@w:xpath, ':title')]]"):
        for place, words in enumerate(control.iter(qn("w:t"))):
            words.text = "" if place else title
