"""Which of Word's styles each tag and class of the templates takes. Any other looks like its parent."""

import re
from dataclasses import dataclass, replace

from reportgen.render.formats.word.ooxml import Element

_PARAGRAPH_STYLES = {
    "h1": "Title",
    "h2": "heading 1",
    "h3": "heading 2",
    "h4": "heading 3",
    "li": "List Paragraph",
    "th": "Table Heading",
    "td": "Table Text",
    "figcaption": "caption",
    "caption": "caption",
    ".kicker": "Subtitle",
    ".lead": "Lead",
    ".note": "Note",
    ".detail": "Note",
}
_BOXES = {
    ".comment": "Reviewer Comment",
    ".verdict": "Verdict",
    ".verdict.pass": "Verdict Pass",
    ".verdict.fail": "Verdict Fail",
    ".verdict.inconclusive": "Verdict Inconclusive",
}
"""Every paragraph in a box has the box's style, since Word frames only like paragraphs together."""
_CHARACTER_STYLES = {
    **dict.fromkeys((".muted", ".byline", ".code", ".whose"), "Muted"),
    **dict.fromkeys(("small", ".ends"), "Small"),
    **dict.fromkeys(("code", "pre"), "Code"),
    ".tag": "Muted",
    **dict.fromkeys((".is-critical", ".is-fail", ".is-worse"), "Bad"),
    **dict.fromkeys((".is-warning", ".is-inconclusive"), "Doubtful"),
    **dict.fromkeys((".is-pass", ".is-better"), "Good"),
}
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BOLD = {"strong", "b", "dt", ".strong", ".tag", ".group"}
_ITALIC = {"em", "i", "blockquote"}
_KEPT_WITH_NEXT = {*HEADINGS, "thead", "caption", ".group", ".whose", ".lead"}
_ALIGNMENT = re.compile(r"text-align: *(left|center|right)")


@dataclass(frozen=True)
class Look:
    """How text is set. An element inherits it, as in CSS."""

    paragraph_style: str | None = None
    character_style: str | None = None
    is_boxed: bool = False
    is_bold: bool = False
    is_italic: bool = False
    is_struck: bool = False
    is_verbatim: bool = False
    is_right_to_left: bool = False
    keeps_with_next: bool = False
    alignment: str | None = None
    colour: str | None = None

    def within(self, element: Element) -> "Look":
        """Returns the look of the text inside a child element."""
        names = names_of(element)
        box = _chosen(_BOXES, names)
        style = self.paragraph_style if self.is_boxed else _chosen(_PARAGRAPH_STYLES, names)
        if style == "heading 1" and is_on_page_one(element):  # its questions are no sections
            style = "heading 2"
        aligned = _ALIGNMENT.search(element.get("style", ""))
        return replace(
            self,
            paragraph_style=box or style or self.paragraph_style,
            character_style=_chosen(_CHARACTER_STYLES, names) or self.character_style,
            is_boxed=self.is_boxed or box is not None,
            is_bold=self.is_bold or bool(names & _BOLD) or (self.is_boxed and element.tag in HEADINGS),
            is_italic=self.is_italic or bool(names & _ITALIC),
            is_struck=self.is_struck or element.tag in ("s", "del"),
            is_verbatim=self.is_verbatim or element.tag == "pre",
            is_right_to_left=element.get("dir", "rtl" if self.is_right_to_left else "") == "rtl",
            keeps_with_next=self.keeps_with_next or bool(names & _KEPT_WITH_NEXT),
            alignment=aligned[1] if aligned else self.alignment,
        )


def names_of(element: Element) -> set[str]:
    """Returns the element's tag and its classes, each class with a dot in front."""
    return {element.tag, *(f".{name}" for name in element.get("class", "").split())}


def is_box(element: Element) -> bool:
    """Returns whether the element frames its paragraphs, as the verdict does."""
    return _chosen(_BOXES, names_of(element)) is not None


def is_in_comment(element: Element) -> bool:
    """Returns whether the element is part of the reviewer's own words."""
    return any(".comment" in names_of(outer) for outer in element.iterancestors())


def is_on_page_one(element: Element) -> bool:
    """Returns whether the element is part of the report's first page."""
    return any(outer.get("id") == "page-one" for outer in element.iterancestors())


def percentage(element: Element, name: str) -> float | None:
    """Returns a length in the element's own style, such as its width, as a share of what holds it."""
    found = re.search(rf"(?:^|;) *{name}: *(-?[0-9]+(?:\.[0-9]+)?)%", element.get("style", ""))
    return float(found[1]) / 100 if found else None


def _chosen(styles: dict[str, str], names: set[str]) -> str | None:
    """Returns the style of the last selector, such as `h2` or `.verdict.fail`, that these names match."""
    matching = (
        style for key, style in reversed(styles.items()) if set(re.findall(r"\.?[^.]+", key)) <= names
    )
    return next(matching, None)
