"""Several labels a row: unknown cells, few tags, and lists as other tools write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from reportgen.errors import InputError
from reportgen.inputs.shapes.nested import unpacked
from tests.support.audits import audit

CASES = Path(__file__).parents[1] / "cases"


def test_a_few_rows_of_tags_are_not_taken_for_classes():
    table = pd.read_csv(CASES / "few_tags.csv")
    has, given = (table[name].str.get_dummies().drop(columns="none") for name in table)
    result = audit(CASES / "few_tags.csv", "y", pred="l_new")
    expected = f1_score(has, given.reindex(columns=has.columns, fill_value=0), average="micro")
    assert (result.task, result.estimate("f1_micro").value) == (
        "multilabel",
        pytest.approx(expected, abs=1e-3),
    )


def test_a_path_of_categories_is_still_one_class():
    truth = ["home", "home|garden", "toys|lego", "toys"] * 10
    assert audit(truth=truth, pred=truth[::-1]).task == "multiclass"


def test_another_positive_class_stops_an_audit_of_several_labels():
    with pytest.raises(InputError, match="positive=0 does not apply to several labels"):
        audit(CASES / "two_labels.csv", "rust,dent", pred="rust_pred,dent_pred", positive="0")


@pytest.mark.parametrize(
    "cell",
    ['["a", "b"]', "['a', 'b']", "['a' 'b']", "('a', 'b')", "{'a', 'b'}", 'c("a", "b")', "{a,b}", "[a b]"],
)
def test_every_spelling_of_a_list_gives_the_same_words(cell):
    assert unpacked(pd.Series([cell, ""]), are_labels=True) == [["a", "b"], None]


def test_a_word_in_brackets_is_a_list_only_among_labels():
    assert unpacked(pd.Series(["[unknown]", "(other)"])) is None
    assert unpacked(pd.Series(["[0.2 0.8]"])) == [[0.2, 0.8]]


def test_a_word_of_drop_truth_among_tags_leaves_its_row_out():
    truth = np.array(["a|b", "a", "b", "?"] * 10)
    result = audit(truth=truth, pred=["a"] * 40, drop_truth="?")
    assert (result.rows, result.data.labels) == (30, ["a", "b"])


@pytest.mark.parametrize(
    ("file", "options"), [("multilabel_gaps.csv", {}), ("multilabel_minus_one.csv", {"drop_truth": "-1"})]
)
def test_an_unknown_cell_is_left_out_and_its_row_is_kept(file, options):
    table = pd.read_csv(CASES / "multilabel_gaps.csv")
    known = {label: table[[label, f"p_{label}"]].dropna().to_numpy() for label in "abcd"}
    cells = np.vstack(list(known.values()))
    result = audit(CASES / file, "a,b,c,d", score="p_a,p_b,p_c,p_d", **options)
    assert result.rows == table[[*"abcd"]].notna().any(axis=1).sum()
    aucs = {label: roc_auc_score(*pairs.T) for label, pairs in known.items()}
    assert {one.label: one.auc.value for one in result.per_label} == pytest.approx(aucs, abs=1e-3)
    assert result.estimate("roc_auc").value == pytest.approx(np.mean([*aucs.values()]), abs=1e-3)
    assert result.estimate("f1_micro").value == pytest.approx(
        f1_score(cells[:, 0], cells[:, 1] >= 0.5), abs=1e-3
    )
    assert f"{4 * result.rows - len(cells)} cells" in " ".join(result.data.notes)


@pytest.mark.parametrize("scale", [1, 5000])
def test_unknown_cells_are_left_out_of_counted_rows(scale):
    table = pd.read_csv(CASES / "multilabel_gaps.csv").assign(n=scale * (1 + np.arange(250) % 3))
    result = audit(table, "a,b,c,d", score="p_a,p_b,p_c,p_d", count="n", metric="roc_auc")
    known = [table.dropna(subset=label) for label in "abcd"]
    aucs = [roc_auc_score(t[x], t[f"p_{x}"], sample_weight=t.n) for t, x in zip(known, "abcd", strict=True)]
    auc = result.estimate("roc_auc")
    assert auc.value == pytest.approx(np.mean(aucs), abs=1e-3) and auc.low < auc.value < auc.high


def test_a_label_that_is_known_in_under_ten_rows_gets_no_figure():
    table = pd.read_csv(CASES / "multilabel_gaps.csv")
    result = audit(table.assign(d=table.d.where(table.index < 8)), "a,b,c,d", score="p_a,p_b,p_c,p_d")
    assert [(one.label, one.f1.value) for one in result.per_label][-1] == ("d", None)


@pytest.mark.parametrize(("marker", "unused"), [("-1", []), ("9", ["drop_truth"])])
def test_a_marker_that_no_cell_holds_is_said_to_have_no_effect(marker, unused):
    table = pd.read_csv(CASES / "two_labels.csv")
    table.loc[0, "rust"] = -1 if marker == "-1" else 1
    result = audit(table, "rust,dent", pred="rust_pred,dent_pred", drop_truth=marker)
    assert [one.option for one in result.unused_options] == unused
