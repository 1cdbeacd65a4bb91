import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

import reportgen

pytestmark = pytest.mark.usefixtures("folder")
LABELS = np.array(["cat", "dog", "hot dog", "owl"])
RNG = np.random.default_rng(0)
HAS = RNG.random((400, 4)) < [0.5, 0.3, 0.2, 0.05]
SCORE = expit(2 * HAS - 1.5 + RNG.normal(size=HAS.shape))
GIVEN = SCORE >= 0.5


def expected(weight=None):
    return {
        "f1_micro": f1_score(HAS, GIVEN, average="micro", sample_weight=weight),
        "f1_macro": f1_score(HAS, GIVEN, average="macro", sample_weight=weight),
        "subset_accuracy": accuracy_score(HAS, GIVEN, sample_weight=weight),
    }


def values(report):
    return {one.metric: one.value for one in report.estimates}


def test_the_case(case):
    result = case("multilabel.csv --truth rust,dent --pred rust_pred,dent_pred").result
    assert [(one.label, round(one.f1.value, 6)) for one in result.per_label] == [
        ("rust", 0.727273),
        ("dent", 0.827586),
    ]


@pytest.mark.parametrize("weight", [None, RNG.random(400) + 0.1])
def test_values_equal_scikit_learns(weight):
    report = reportgen.audit(truth=HAS, score=SCORE, weight=weight)
    assert values(report) == pytest.approx(
        expected(weight) | {"roc_auc": roc_auc_score(HAS, SCORE, sample_weight=weight)}
    )


@pytest.mark.parametrize(
    "cell",
    [
        lambda row: LABELS[row].tolist(),
        lambda row: str(LABELS[row].tolist()[::-1]),
        lambda row: "|".join(LABELS[row]),
        lambda row: ", ".join(LABELS[row]),
        lambda row: (1 * row).tolist(),
        lambda row: str(LABELS[row]),
        lambda row: str(tuple(LABELS[row].tolist())),
        lambda row: str(set(LABELS[row].tolist())),
        lambda row: str(list(LABELS[row])),
        lambda row: "{" + ",".join(f'"{x}"' if " " in x else x for x in LABELS[row]) + "}",
        lambda row: (
            "c(" + ", ".join(f'"{x}"' for x in LABELS[row]) + ")"
            if row.sum() > 1
            else "".join(LABELS[row]) or "character(0)"
        ),
        lambda row: "|".join(LABELS[row]) or "(no genres listed)",
        lambda row: " ".join(x.replace(" ", "_") for x in LABELS[row]),
        lambda row: str(1 * row),
    ],
    ids=[
        "lists",
        "lists as text",
        "bars",
        "commas",
        "vectors",
        "numpy",
        "tuples",
        "sets",
        "numpy strings",
        "postgres",
        "r",
        "placeholder",
        "spaces",
        "numpy vectors",
    ],
)
def test_every_spelling_gives_the_same(cell):
    table = pd.DataFrame({"tags": map(cell, HAS), "said": map(cell, GIVEN), "post": range(400)})
    table.to_csv("t.csv", index=False)
    for data in (table, "t.csv"):
        assert values(reportgen.audit(data, "tags", pred="said")) == pytest.approx(expected())


def test_columns_are_matched_by_name_before_position():
    table = pd.DataFrame(1 * HAS, columns=LABELS).join(
        pd.DataFrame(1 * GIVEN, columns=LABELS).add_prefix("p_")
    )
    report = reportgen.audit(table, ",".join(LABELS), pred=",".join("p_" + label for label in LABELS[::-1]))
    assert values(report) == pytest.approx(expected())


def test_classes_with_commas_in_their_names_stay_classes():
    names = np.array(["Sports, Outdoors", "Home, Garden", "Home, Kitchen", "Books", "Toys"])
    truth = RNG.integers(0, 5, 200)
    assert reportgen.audit(truth=names[truth], pred=names[np.maximum(truth, 1)]).task == "multiclass"


def test_interval_takes_tables():
    for name, value in expected().items():
        assert reportgen.interval(name, HAS, GIVEN).value == pytest.approx(value)
    assert reportgen.interval("roc_auc", HAS, SCORE, against=SCORE[::-1]).low > 0.3


def test_lines_of_separators_alone_are_not_dropped_in_silence():
    pd.DataFrame(
        {"tags": ["|".join(LABELS[row]) for row in HAS], "said": ["|".join(LABELS[row]) for row in GIVEN]}
    ).to_csv("t.csv", index=False)
    with pytest.raises(reportgen.InputError, match="may be rows without labels"):
        reportgen.audit("t.csv", "tags", pred="said")


def test_shortened_names_are_matched_too():
    truth = pd.DataFrame(HAS, columns=["action", "drama", "documentary", "romance"])
    given = pd.DataFrame(GIVEN, columns=["p_acti", "p_dram", "p_docu", "p_roma"]).sort_index(axis=1)
    assert values(reportgen.audit(truth=truth, pred=given)) == pytest.approx(expected())


@pytest.mark.parametrize("spelling", ["dog.", "ｄｏｇ", "Dog"])
def test_another_spelling_is_the_same_label(spelling):
    truth, said = ([LABELS[row].tolist() for row in side] for side in (HAS, GIVEN))
    truth[:50] = [[spelling if label == "dog" else label for label in row] for row in truth[:50]]
    table = pd.DataFrame({"tags": truth, "said": said})
    assert values(reportgen.audit(table, "tags", pred="said")) == pytest.approx(expected())


def test_labels_that_differ_in_signs_stay_apart_and_a_stray_one_is_pointed_out():
    truth = [np.array(["c", "c++", "c#", "go"])[row].tolist() for row in HAS]
    report = reportgen.audit(
        pd.DataFrame({"tags": truth, "said": [["eel"], *truth[1:]]}), "tags", pred="said"
    )
    assert len(report.per_label) == 5 and "macro F1: “(not a class)”" in " ".join(str(report).split())
