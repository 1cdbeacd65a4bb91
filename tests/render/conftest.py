import io

import pytest
from pypdf import PdfReader

from reportgen.render.formats.files import render
from tests.render.made_up import full


@pytest.fixture(scope="session")
def full_html():
    return render(full(), ".html").decode()


@pytest.fixture(scope="session")
def full_pdf():
    return PdfReader(io.BytesIO(render(full(), ".pdf")))
