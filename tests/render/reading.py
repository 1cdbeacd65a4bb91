"""Reads rendered reports back."""

import base64
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

from pypdf import PdfReader

from reportgen.render.formats.files import render


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self._texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        self._texts.append(" ")

    def handle_data(self, data):
        if self.lasttag != "style":
            self._texts.append(data)

    @property
    def text(self):
        return " ".join("".join(self._texts).split())

    def all(self, wanted):
        return [attributes for tag, attributes in self.elements if tag == wanted]

    @property
    def charts(self):
        return [svg_of(image["src"]) for image in self.all("img") if "class" not in image]


def svg_of(uri):
    return ElementTree.fromstring(base64.b64decode(uri.split(",")[1]))


def page_of(result, **options):
    return Page(render(result, ".html", **options).decode())


def pdf_of(result, **options):
    return PdfReader(io.BytesIO(render(result, ".pdf", **options)))
