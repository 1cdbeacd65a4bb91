"""Small tables as other tools write them. Each gives the right value through the command, or a stop."""

import shlex

import pytest

import reportgen
from tests.support.commands import ROOT

CASES = ROOT / "tests" / "cases" / "tables"
OWN_LABELS = "confidence.csv --truth lapsed --score m=prediction_score --pred m=prediction_label"
LOGITS = "logits.csv --truth label --score logit_0,logit_1,logit_2"
SALES = "--truth actual --pred forecast"


@pytest.fixture
def case(command):
    def run(line):
        words = [CASES / word if (CASES / word).is_file() else word for word in shlex.split(line)]
        return command("audit", *words, "--resamples", "100", "--out", "r.json")

    return run


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (OWN_LABELS, "--score-type confidence"),
        ("confidence.csv --truth lapsed --score prediction_score --pred prediction_label", "confidence"),
        ("pct.csv --truth y --score p --threshold 0.5", "--score-type percent"),
        (LOGITS, "--score-type logit"),
        ("score_m999.csv --truth y --score p", '--where "p!=-999"'),
        ("both_m999.csv --truth temp --pred pred", "marker"),
        ("ocr_case.csv --truth char --pred ocr", "--letter-case keep"),
        ("class_yes_no_none.csv --truth y --pred p", "--drop-truth None"),
        ("solution.csv --test submission.csv --truth cracked --pred cracked", "--truth-from"),
        ("submission.csv --truth-from solution.csv --truth cracked --pred cracked", "--id id"),
        ("blank_header.csv --truth y --score fit", "column_4"),
        ("list.parquet --truth label --pred probability", "--pred takes one column"),
        ("list.parquet --truth probability --pred label", "holds lists"),
    ],
)
def test_it_stops_and_names_the_option(case, line, words):
    done = case(line)
    assert done.status == 2 and words in done.err


@pytest.mark.parametrize(
    ("line", "figures"),
    [
        (f"{OWN_LABELS} --score-type confidence", {"roc_auc": 0.975484, "brier": 0.093548}),
        (f"{LOGITS} --score-type logit", {"roc_auc": 0.938202, "log_loss": 0.553087}),
        ('score_m999.csv --truth y --score p --where "p!=-999"', {"rows": 388}),
        ("ocr_case.csv --truth char --pred ocr --letter-case keep", {"accuracy": 0.541667}),
        ("ocr_case.csv --truth char --pred ocr --letter-case ignore", {"accuracy": 1}),
        ("class_yes_no_none.csv --truth y --pred p --task multiclass", {"accuracy": 0.826667}),
        (f"company_total.csv {SALES}", {"rows": 30, "rmse": 16.529005}),
        (f"names_max_min.csv {SALES}", {"rows": 30, "rmse": 1.595306}),
        ("class_total.csv --truth field --pred pred", {"accuracy": 0.99}),
        (f"total_first.csv {SALES}", {"rows": 40, "r2": -0.774967}),
        ("units_sold.csv --truth units_sold --pred forecast", {"mae": 1.2575}),
        (
            "submission.csv --truth-from solution.csv --id id --truth cracked --pred cracked",
            {"accuracy": 0.875, "recall": 0.888889},
        ),
        ("counts.csv --truth ill --pred flagged --count n", {"recall": 0.876596}),
        (
            "one_hot.csv --truth was_home,was_level,was_away --score p_home,p_level,p_away",
            {"accuracy": 0.866667, "brier": 0.346833},
        ),
        ("vector.jsonl --truth label --score probability", {"roc_auc": 0.904977}),
        ("vector.jsonl --truth label --score probability.values.1", {"roc_auc": 0.904977}),
        ("list.parquet --truth label --score probability", {"roc_auc": 0.904977}),
        ("samples_a.jsonl --truth doc.answer --pred filtered_resps", {"accuracy": 0.875}),
        ("weka.csv --truth actual --pred predicted --positive 2:faulty", {"accuracy": 0.833333}),
        ("blank_header.csv --truth column_4 --score fit", {"roc_auc": 0.941964}),
        ("predictions.arff --truth correct --score confidence.wet --positive wet", {"roc_auc": 0.895}),
        ("predictions.arff --truth correct --score confidence.wet", {"roc_auc": 0.895}),
        (
            "forecast.csv --truth-from observed.csv --id location,target_end_date --where output_type_id=0.5 "
            "--truth observation --pred value",
            {"rows": 12, "mae": 19.75},
        ),
    ],
)
def test_it_gives_the_right_value(case, line, figures):
    done = case(line)
    assert done.status == 0, done.err
    report = reportgen.load("r.json")
    found = {name: report.rows if name == "rows" else report.estimate(name).value for name in figures}
    assert found == pytest.approx(figures, abs=1e-6)


def test_counted_rows_have_wilsons_interval(case):
    case("counts.csv --truth ill --pred flagged --count n")
    assert reportgen.load("r.json").estimate("recall").ends == pytest.approx((0.8438, 0.9033), abs=1e-4)


def test_a_long_table_is_several_models(case):
    case("long.csv --truth measured --pred estimate --model-column entry --id item")
    found = [e.value for e in reportgen.load("r.json").estimates if e.metric == "rmse"]
    assert found == pytest.approx([0.359745, 0.841809, 2.207612], abs=1e-6)


def test_each_file_of_a_glob_can_be_a_model():
    files = CASES / "samples_*.jsonl"
    report = reportgen.audit(files, "target", pred="filtered_resps", model_column="file", id="doc_id")
    found = {e.model: e.value for e in report.estimates if e.metric == "accuracy"}
    assert found == pytest.approx({"samples_a": 0.875, "samples_b": 0.525})


def test_zoned_times_are_sliced_by_their_local_date(case):
    case("zoned.csv --truth y --score p --by month")
    labels = {e.slice.value for e in reportgen.load("r.json").estimates if e.slice}
    assert "2026-01-01" in labels and all(label.endswith("-01") for label in labels)


def test_a_totals_row_is_counted_in_the_summary(case):
    assert "1 row was left out (a totals row)" in " ".join(case(f"total_first.csv {SALES}").out.split())
