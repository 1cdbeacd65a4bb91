"""What a Chinese report needs beyond a translation of each sentence."""

import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.errors import InputError
from reportgen.result.provenance import Review
from reportgen.result.voice import in_words_of
from reportgen.wording import n_, rows

CHINESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")
TABLE = pd.DataFrame({"id": range(60), "y": [0, 1] * 30, "p": np.linspace(0.1, 0.9, 60)})


@pytest.mark.parametrize(
    ("given", "counted"),
    [
        ("贷款", "笔贷款"),
        ("住房贷款", "笔住房贷款"),
        ("笔贷款", "笔贷款"),
        ("笔小额贷款", "笔小额贷款"),
        ("患者", "名患者"),
        ("例患者", "例患者"),
        ("只/股票", "只股票"),
        ("名单", "个名单"),
        ("家庭用户", "名家庭用户"),
        ("个人贷款", "笔个人贷款"),
        (None, "个样本"),
    ],
)
def test_a_count_has_the_measure_word_of_the_users_noun(given, counted):
    with in_words_of(Review(language="zh", cases=given, events="复发"), "y", "1", are_items=False):
        assert rows(2000) == f"2,000 {counted}"
        assert n_("{n} {event}", "{n} {events}", 7) == "7 例复发"


def test_a_mean_as_the_baseline_is_not_called_a_random_guess():
    truth = np.linspace(0, 9, 200)
    text = str(reportgen.audit(truth=truth, pred=truth + np.sin(truth * 99), language="zh", resamples=100))
    assert "基线" in text and "猜测" not in text


@pytest.mark.parametrize(
    "options",
    [
        {"metric": "c_index"},
        {"require": "rmse<=1"},
        {"by": "absent"},
        {"truth_from": TABLE.assign(id=-1 - TABLE["id"]), "id": "id"},
    ],
)
def test_an_error_is_wholly_in_english(options):
    with pytest.raises(InputError) as raised:
        reportgen.audit(TABLE, "y", score="p", language="zh", **options)
    assert not CHINESE.search(str(raised.value))


def test_a_report_names_a_frame_in_chinese():
    assert reportgen.audit(TABLE, "y", score="p", language="zh", resamples=100).data.source == "数据框"
