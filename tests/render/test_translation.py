"""All that a reader sees goes through the catalogue, in messages that Babel finds."""

import gettext
import re
from collections import Counter
from string import Formatter

import pytest
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import reportgen
from reportgen.render.formats.files import render
from reportgen.wording import LANGUAGES, translated
from tests.fixtures.make_result import table
from tests.render.reading import Page
from tools.languages import needs_translating, read_catalogue, source_messages


def forms(message):
    return (message,) if isinstance(message, str) else message


@pytest.fixture(scope="module")
def entries():
    """Each is one text, or a singular and a plural."""
    return set(source_messages())


@pytest.fixture(scope="module")
def messages(entries):
    return {text for entry in entries for text in forms(entry)}


class Blanked(gettext.NullTranslations):
    """A language without letters: whatever English is left did not go through the catalogue."""

    def __init__(self):
        super().__init__()
        self.asked = set()

    def gettext(self, message):
        self.asked.add(message)
        return re.sub(r"\{[^}]*\}|[A-Za-z]", lambda part: part[0] if part[0][0] == "{" else "·", message)

    def ngettext(self, one, many, n):
        return self.gettext(one if n == 1 else many)


def test_placeholders_have_names_and_no_message_is_half_a_sentence(messages):
    assert len(messages) > 500
    for message in messages:
        assert all(name.isidentifier() for _, name, _, _ in Formatter().parse(message) if name is not None)
        is_separator = message in (", ", "; ")
        assert is_separator or (message == message.strip() and message[:2] not in (", ", ". ", "; "))


@pytest.mark.parametrize("task", ["classes", "numbers"])
@pytest.mark.slow
def test_no_sentence_is_left_in_english(messages, task, tmp_path):
    options = {
        "classes": {
            "truth": "outcome",
            "estimator": {"m1": RandomForestClassifier(4), "m2": AdaBoostClassifier(n_estimators=4)},
            "require": ["roc_auc>=0.6", "recall>=0.5 in every slice", "accuracy>=m2-0.1"],
        },
        "numbers": {"truth": "c", "estimator": {"m1": DecisionTreeRegressor()}, "time": "day"},
    }[task] | {"features": ["a", "b"], "by": "region", "refits": 21, "resamples": 100, "history": tmp_path}
    with translated(language := Blanked()):
        *_, report = (reportgen.audit(table(week, 300), **options) for week in range(2))
        html = render(report.result, ".html").decode()
        text = repr(report) + render(report.result, ".md").decode()
    text += re.sub(r"(?s)<(style|code)>.*?</\1>|<[^>]*>|&\w+;", "|", html)
    for rule in options.get("require", []):
        text = text.replace(rule, "")
    names_of_methods = r"(?i)corrected resampled t|order statistics|jackknife t|expanded bca|\w+ with wald"
    assert re.findall(r"[A-Za-z]{2,} [a-z]{2,}[ a-z]*", re.sub(names_of_methods, "", text)) == []
    assert language.asked - messages == set()


def placeholders(text):
    """But for the words for rows and events, which a language may leave out or put in another number."""
    found = {(name, spec) for _, name, spec, _ in Formatter().parse(text) if name}
    return {(name, spec) for name, spec in found if name.lower() not in ("case", "cases", "event", "events")}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_a_catalogue_has_every_message_with_its_placeholders(entries, language):
    known = [message for message in read_catalogue(language) if message.id]
    assert entries ^ {message.id for message in known} == set(), f"Run python -m tools.languages {language}"
    assert [message.id for message in known if needs_translating(message)] == []
    for message in known:
        english = [placeholders(text) for text in forms(message.id)]
        assert all(placeholders(own) in english for own in forms(message.string)), message.id


def test_no_two_messages_share_a_singular(entries):
    """A catalogue finds a message by its singular, so the two would get one translation."""
    counts = Counter(forms(entry)[0] for entry in entries)
    assert [text for text, count in counts.items() if count > 1] == []


def test_a_chinese_audit_stays_chinese_when_it_is_opened_again(tmp_path):
    options = {
        "estimator": {"m1": RandomForestClassifier(4)},
        "features": ["a", "b"],
        "by": "region",
        "refits": 21,
    }
    reportgen.audit(table(0, 300), "outcome", language="zh", cases="贷款", out=tmp_path / "r.json", **options)
    report = reportgen.load(tmp_path / "r.json")
    html = render(report.result, ".html").decode()
    assert (
        all(word in Page(html).text for word in ("置信区间", "袋外", "偏差", "方差", "贷款"))
        and 'lang="zh' in html
    )
    assert not re.search(r"[a-z]{2,} [a-z]{2,} [a-z]{2,}", repr(report))
