"""Reads a report's tables back from its HTML, and compares a printed cell with unrounded figures."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from reportgen.result.base import Interval

_NUMBER = re.compile(r"(?<![\w.])[−+]?(?:\d[\d,]*\.?\d*|\.\d+)(?:e[-+]\d+)?")


@dataclass
class PrintedTable:
    section: str
    names: str
    rows: list[list[str]] = field(default_factory=list)
    """The body's rows, without those that only head a group."""


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tables, self.section, self.row, self.in_body, self.in_drawing = [], "", None, False, False

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if tag == "section":
            self.section = attributes["id"]
        elif tag == "table":
            self.tables.append(PrintedTable(self.section, attributes.get("data-table", "")))
        elif tag == "tbody":
            self.in_body = True
        elif tag == "tr" and self.in_body and attributes.get("class") != "group":
            self.row = []
        elif tag in ("td", "th") and self.row is not None:
            self.row.append("")
        elif tag == "svg":
            self.in_drawing = True
        else:
            self.handle_data(" ")

    def handle_endtag(self, tag):
        if tag == "tbody":
            self.in_body = False
        elif tag == "svg":
            self.in_drawing = False
        elif tag == "tr" and self.row is not None:
            self.tables[-1].rows.append([" ".join(cell.split()) for cell in self.row])
            self.row = None

    def handle_data(self, data):
        if self.row and not self.in_drawing:
            self.row[-1] += data


def tables_in(html):
    reader = _Reader()
    reader.feed(html)
    return reader.tables


def figures_of(expected):
    """Return the numbers that an expected cell stands for: an interval's are its value and its ends."""
    if isinstance(expected, Interval):
        expected = () if expected.value is None else (expected.value, *(expected.ends or ()))
    if isinstance(expected, tuple):
        return [figure for figure in expected if figure is not None]
    return [expected] if isinstance(expected, int | float) else []


def shows(cell, expected):
    """Return whether the cell starts with this text, or holds these figures to its last printed digit.

    An ellipsis stands for any cell, and None for one without a figure.
    """
    if expected is ...:
        return True
    if isinstance(expected, str):
        return cell.lower().startswith(expected.lower())
    printed, figures = _NUMBER.findall(cell), figures_of(expected)
    scale = 100 if "%" in cell else 1
    return len(printed) == len(figures) and all(
        _rounds_to(scale * figure, text) for figure, text in zip(figures, printed, strict=True)
    )


def _rounds_to(figure, text):
    digits, _e, exponent = text.replace("−", "-").replace(",", "").partition("e")
    unit = 10.0 ** int(exponent or 0)
    last_digit = unit / 10 ** len(digits.partition(".")[2])
    return abs(float(digits) * unit - figure) <= 0.5000001 * last_digit
