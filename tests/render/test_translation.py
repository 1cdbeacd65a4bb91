"""All that a reader sees goes through the catalogue, in messages that Babel finds."""

import gettext
import re
from string import Formatter

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

import reportgen
from reportgen.render.formats import render
from reportgen.wording import translated
from tests.entry_points.support import ROOT
from tests.fixtures.make_result import table


@pytest.fixture(scope="module")
def messages():
    methods = [("reportgen/**.py", "python"), ("templates/**.html", "jinja2"), ("templates/**.md", "jinja2")]
    options = {pattern: {"extensions": "jinja2.ext.do", "silent": "false"} for pattern, _ in methods}
    keywords = DEFAULT_KEYWORDS | {"n_": (1, 2)}
    in_source = lambda folder: folder.startswith((str(ROOT / "reportgen"), str(ROOT / "templates")))  # noqa: E731
    found = extract_from_dir(ROOT, methods, options, keywords, directory_filter=in_source)
    return {text for _, _, texts, _, _ in found for text in ([texts] if isinstance(texts, str) else texts)}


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
        assert message == ", " or (message == message.strip() and message[:2] not in (", ", ". ", "; "))


@pytest.mark.parametrize("task", ["classes", "numbers"])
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
