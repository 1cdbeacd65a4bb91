"""A prediction that is free text counts as wrong, and its text appears nowhere."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score, balanced_accuracy_score, f1_score

from reportgen import audit

SECRET = "Sorry, card 0000 1111 was declined"
QUICK = {"resamples": 200, "quiet": True}


@pytest.fixture
def tickets():
    truth = np.random.default_rng(0).choice(["refund", "billing", "other"], 300).astype(object)
    pred = truth.copy()
    pred[:40], pred[40] = "other", SECRET
    return pd.DataFrame({"y": truth, "p": pred})


def labels_of(report):
    return {one.label for one in report.result.data.classes}


def test_free_text_is_in_no_output_and_the_scores_are_scikit_learns(tickets, tmp_path):
    for _ in range(2):
        report = audit(tickets, "y", pred="p", history=tmp_path / "runs", **QUICK)
    for suffix in ("html", "json", "md"):
        report.save(tmp_path / f"report.{suffix}")
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) >= 4 and not any(b"0000 1111" in one for one in [*written, str(report).encode()])
    assert report.estimate("accuracy").value == pytest.approx(accuracy_score(tickets.y, tickets.p))
    assert report.estimate("f1_macro").value == pytest.approx(f1_score(tickets.y, tickets.p, average="macro"))


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
def test_many_rare_answers_share_a_label_and_a_common_one_keeps_its_name(tickets):
    tickets.loc[100:129, "p"] = [f"Account {number} is closed" for number in range(30)]
    tickets.loc[200:209, "p"] = "unsure"
    report = audit(tickets, "y", pred="p", **QUICK)
    assert labels_of(report) == {"refund", "billing", "other", "unsure", "(not a class)"}
    expected = balanced_accuracy_score(tickets.y, tickets.p)
    assert report.estimate("balanced_accuracy").value == pytest.approx(expected)


def test_counts_and_copies_of_a_model_do_not_change_what_is_rare(tickets):
    tickets.loc[200:209, "p"] = "unsure"
    counted = audit(tickets.value_counts().reset_index(name="n"), "y", pred="p", count="n", **QUICK)
    copies = audit(tickets, "y", pred={f"m{i}": "p" for i in range(10)}, metric="accuracy", **QUICK)
    assert labels_of(counted) == labels_of(copies) == {*tickets.y, "unsure", "(not a class)"}


def test_a_rare_grade_keeps_its_number_but_a_card_number_does_not():
    truth = np.resize([1, 2, 3], 90)
    report = audit(truth=truth, pred=[4, 4111111111111111, *truth[2:]], task="multiclass", **QUICK)
    assert labels_of(report) == {"1", "2", "3", "4", "(not a class)"}


@pytest.mark.parametrize("is_also_labelled", [True, False])
def test_free_text_in_a_row_without_a_truth_is_withheld_too(tickets, is_also_labelled, tmp_path):
    tickets.loc[40, "p"] = SECRET if is_also_labelled else "other"
    tickets.loc[250:, "y"], tickets.loc[299, "p"] = None, "Call 555 0100"
    for _ in range(2):
        report = audit(tickets, "y", pred="p", history=tmp_path, **QUICK)
    assert "555 0100" not in report.result.model_dump_json()


def test_free_text_among_several_labels_is_withheld_and_counts_as_false():
    truth = [["rust"], ["dent"], ["rust", "dent"]] * 20
    pred = [["rust", SECRET, "Call 555 0100"], *truth[1:]]
    report = audit(pd.DataFrame({"y": truth, "p": pred}), "y", pred="p", **QUICK)
    assert not any(text in report.result.model_dump_json() for text in ("0000 1111", "555 0100"))
    assert report.estimate("f1_micro").value == pytest.approx(2 * 80 / (2 * 80 + 2))
