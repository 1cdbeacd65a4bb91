"""SAS and Stata count dates from 1960, and Stata attaches words to numbers."""

import numpy as np
import pandas as pd
import pytest

DAYS = pd.date_range("2024-01-05", periods=40, freq="2D")
SINCE_1960 = DAYS - pd.Timestamp("1960-01-01")


def write_xport(table, path, **formats):
    pytest.importorskip("pyreadstat").write_xport(table, path, file_format_version=5, variable_format=formats)
    return path


@pytest.mark.parametrize(
    ("form", "unit"),
    [("DATE9.", "D"), ("YYMMDD10.", "D"), ("IS8601DA.", "D"), ("DATETIME20.", "s"), (None, "D"), (None, "s")],
)
def test_sas_dates(read, visits, tmp_path, form, unit):
    table = visits.assign(day=SINCE_1960 / pd.Timedelta(1, unit))
    path = write_xport(table, tmp_path / "t.xpt", **({"day": form} if form else {}))
    assert list(read(path, "ill", score="risk", time="day").rows.time) == [day.timestamp() for day in DAYS]


def test_sas_dates_can_be_chosen_and_its_text_is_utf_8(read, visits, tmp_path):
    path = write_xport(visits.assign(day=SINCE_1960.days), tmp_path / "t.xpt", day="DATE9.")
    rows = read(path, "ill", score="risk", by="region", where="day=2024-02").rows
    assert len(rows) == (DAYS.month == 2).sum()
    assert "Zürich" in rows.by["region"].labels


@pytest.mark.parametrize("has_format", [True, False])
def test_stata_dates(read, visits, tmp_path, has_format):
    table = visits.assign(day=DAYS if has_format else SINCE_1960.days)
    table.to_stata(tmp_path / "t.dta", convert_dates={"day": "td"} if has_format else None)
    times = read(tmp_path / "t.dta", "ill", score="risk", time="day").rows.time
    assert list(times) == [day.timestamp() for day in DAYS]


def test_statas_value_labels_do_not_replace_its_numbers(read, tmp_path):
    table = pd.DataFrame({"mark": np.resize([1, 2, 3, 4, 5], 40), "guess": np.linspace(1, 5, 40)})
    labels = {"mark": {1: "poor", 2: "fair", 3: "fair", 5: "10"}}
    table.to_stata(tmp_path / "t.dta", value_labels=labels)
    assert list(read(tmp_path / "t.dta", "mark", pred="guess").rows.truth) == list(table.mark)


def test_a_labelled_truth_matches_predictions_in_numbers(read, visits, tmp_path):
    table = visits.assign(flag=(visits.risk > 0.5).astype(int))
    table.to_stata(tmp_path / "t.dta", value_labels={"ill": {0: "Well", 1: "Ill"}})
    rows = read(tmp_path / "t.dta", "ill", pred="flag").rows
    assert list(rows.truth) == list(table.ill) and list(rows.predictions["flag"].pred) == list(table.flag)


def test_files_that_code_a_column_differently_are_refused(refusal, visits, tmp_path):
    for name, words in (("a", ["north", "south"]), ("b", ["south", "west"])):
        visits.assign(region=pd.Categorical(words * 20)).to_stata(tmp_path / f"{name}.dta")
    assert "'north' in one file" in refusal(f"{tmp_path}/*.dta", "ill", score="risk", by="region")


def test_slices_are_named_by_value_labels_unless_only_some_numbers_have_one(read, visits, tmp_path):
    table = visits.assign(sex=[2, 1] * 20, age=[*range(20, 59), 99])
    table.to_stata(tmp_path / "t.dta", value_labels={"sex": {1: "male", 2: "female"}, "age": {99: "99+"}})
    slices = read(tmp_path / "t.dta", "ill", score="risk", by=["sex", "age"]).rows.by
    assert [slices["sex"].labels[code] for code in slices["sex"].codes[:2]] == ["female", "male"]
    assert len(slices["age"].labels) == 4


def test_a_truth_and_predictions_that_were_encoded_apart_are_refused(refusal, tmp_path):
    table = pd.DataFrame({"y": ["ant", "bee", "cat"] * 10, "guess": ["bee", "bee", "cat"] * 10})
    table.astype("category").to_stata(tmp_path / "t.dta")
    assert "same value labels" in refusal(tmp_path / "t.dta", "y", pred="guess")


@pytest.mark.parametrize("condition", ["sex=female", "sex=2", "sex!=male", "sex>male"])
def test_rows_are_chosen_by_a_value_label_or_by_its_number(read, visits, tmp_path, condition):
    visits.assign(sex=[2, 1] * 20).to_stata(
        tmp_path / "t.dta", value_labels={"sex": {1: "male", 2: "female"}}
    )
    assert list(read(tmp_path / "t.dta", "ill", score="risk", where=condition).rows.numbers) == [
        *range(1, 41, 2)
    ]
