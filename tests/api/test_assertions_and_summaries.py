"""A report in a test, in an f-string and at the prompt."""

import html
import re

import pytest

import reportgen
from reportgen.api.spelling import with_keywords


def audit(*rules, **options):
    return reportgen.audit(truth=[0, 1] * 50, pred=[0, 1, 1, 1] * 25, require=rules, resamples=100, **options)


def test_only_a_pass_is_no_error():
    audit("accuracy >= 0.6").assert_passed()
    with pytest.raises(AssertionError, match="no requirements"):
        audit().assert_passed()
    with pytest.raises(AssertionError, match="INCONCLUSIVE"):
        audit("accuracy >= 0.74").assert_passed()
    with pytest.raises(AssertionError, match="FAIL") as raised:
        audit("recall >= 0.5", "accuracy >= 0.9", "precision >= 0.66").assert_passed()
    assert re.findall(r"(\w+) >=", str(raised.value)) == ["accuracy", "precision"]


@pytest.mark.parametrize("language", ["en", "zh"])
def test_summaries_name_keywords(language):
    report = audit(language=language)
    page = html.unescape(report._repr_html_())
    assert "resamples=400" in repr(report) and "--" not in repr(report)
    assert "resamples=400" in page and "--resamples" not in page


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        (
            'Give --cluster "site" if so, or --cluster\n  none.',
            'Give cluster="site" if so, or cluster="none".',
        ),
        ("with --holdout 0. Or --resamples 400 or more", "with holdout=0. Or resamples=400 or more"),
        ("(--by, --search), and --cluster to use", "(by=, search=), and cluster= to use"),
        (
            "--vary-model-seed counts; --score-type reversed",
            'vary_model_seed=True counts; score_type="reversed"',
        ),
        ("a column x--by, or --unknown", "a column x--by, or --unknown"),
    ],
)
def test_flags_become_keywords(flags, keywords):
    assert with_keywords(flags) == keywords
