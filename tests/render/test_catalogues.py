"""Starting a language, keeping it up to date, and reading its .po file."""

import subprocess
import sys

import pytest

from reportgen import wording
from reportgen.wording import _, in_language, n_
from tools import languages

DAYS = ("{n} day", "{n} days")


@pytest.fixture
def source(tmp_path, monkeypatch):
    """The messages of a small program, whose catalogues are in an empty folder."""
    messages = ["The model is right in 95% of rows.", DAYS]
    monkeypatch.setattr(languages, "source_messages", lambda: messages)
    for module in (languages, wording):
        monkeypatch.setattr(module, "CATALOGUES", tmp_path)
    monkeypatch.setattr(wording, "LANGUAGES", ("en", "ja", "pl"))
    yield messages
    wording._catalogue_of.cache_clear()


def translate(language, message, translation):
    catalogue = languages.update_catalogue(language)
    catalogue[message].string = translation
    languages.write_catalogue(language, catalogue)


def test_a_new_language_has_its_own_plural_forms(source):
    translate("pl", DAYS, ("{n} doba", "{n} doby", "{n} dób"))
    with in_language("pl"):
        assert [n_(*DAYS, n) for n in (1, 2, 5, 22)] == ["1 doba", "2 doby", "5 dób", "22 doby"]


def test_an_untranslated_count_keeps_the_english_plural(source):
    languages.update_catalogue("ja")
    with in_language("ja"):
        assert [n_(*DAYS, n) for n in (1, 2)] == ["1 day", "2 days"]


def test_a_reworded_message_is_english_until_its_translation_is_checked(source):
    translate("pl", source[0], "Model ma rację w 95% wierszy.")
    source[0] = "The model is wrong in 95% of rows."
    message = languages.update_catalogue("pl")[source[0]]
    assert message.string == "Model ma rację w 95% wierszy." and languages.needs_translating(message)
    with in_language("pl"):
        assert _(source[0]) == source[0]


def test_moving_messages_leaves_the_file_as_it_is(source, tmp_path):
    translate("pl", source[0], "Model ma rację w 95% wierszy.")
    before = (tmp_path / "pl.po").read_bytes()
    source.reverse()
    languages.update_catalogue("pl")
    assert (tmp_path / "pl.po").read_bytes() == before


def test_an_english_report_does_not_import_babel():
    program = (
        "import sys, reportgen\n"
        "repr(reportgen.audit(truth=[0, 1] * 50, pred=[0, 1, 1, 1] * 25, resamples=100))\n"
        "assert 'babel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
