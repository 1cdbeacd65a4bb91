"""Slices, clusters and ids."""

import re

import numpy as np
import pandas as pd
import pytest

ROWS = 400
BASE = {"y": np.arange(ROWS) % 2, "p": np.linspace(0, 1, ROWS)}


@pytest.fixture
def slices(read):
    def slices(values):
        slicing = read(BASE | {"x": values}, "y", score="p", by="x").rows.by["x"]
        return pd.Series(slicing.labels)[slicing.codes].reset_index(drop=True)

    return slices


@pytest.mark.parametrize("kind", ["normal", "whole", "mostly zero", "tiny"])
def test_each_number_lies_in_the_range_that_its_slice_names(kind, slices):
    normal = np.random.default_rng(0).normal(size=ROWS)
    numbers = {
        "normal": normal,
        "whole": (40 + 10 * normal).round(),
        "mostly zero": np.maximum(normal - 1, 0),
        "tiny": 1e-7 * normal,
    }[kind]
    labels = slices(numbers)
    assert 2 <= labels.nunique() <= 4
    for number, label in zip(numbers, labels, strict=True):
        low = re.match(r"(\S+) (to|and)", label)
        high = re.search(r"under (\S+)", label)
        assert (float(low[1]) if low else -np.inf) <= number < (float(high[1]) if high else np.inf)


def test_spellings_are_merged_and_gaps_kept_apart(slices):
    values = ["North"] * 200 + ["north "] * 50 + ["NA"] * 100 + [None] * 30 + ["rare"] * 20
    assert slices(values).value_counts().to_dict() == {
        "North": 250,
        "NA": 100,
        "(missing)": 30,
        "rare": 20,
    }


@pytest.mark.parametrize("values", [[1, 2, 3], [f"{i:05d}" for i in range(20)]])
def test_few_numbers_and_zip_codes_are_not_binned(values, slices):
    assert set(slices(np.resize(values, ROWS))) == set(map(str, values))


def test_dates_are_sliced_by_period(slices):
    days = pd.date_range("2024-01-01", periods=ROWS, freq="12h")
    assert slices(days).tolist() == slices(days.astype(str)).tolist() == days.strftime("%Y-%m").tolist()


def test_an_id_cannot_make_slices(refusal):
    message = refusal(BASE | {"x": [f"case-{i}" for i in range(ROWS)]}, "y", score="p", by="x")
    assert "--cluster" in message
    assert "case-" not in message


@pytest.mark.parametrize("form", ["ward,bed", ["ward", "bed"]])
def test_a_cluster_of_several_columns_is_their_combination(form, read):
    table = pd.DataFrame(BASE | {"ward": np.arange(ROWS) % 7, "bed": np.resize(["a", "A", "b"], ROWS)})
    cluster = read(table, "y", score="p", cluster=form).rows.cluster
    assert cluster.tolist() == table.groupby(["ward", "bed"], sort=False).ngroup().tolist()


def test_any_column_that_repeats_is_offered_as_a_grouping_but_no_measurement(read):
    repeats = np.arange(ROWS) // 4
    table = BASE | {"row_id": np.arange(ROWS), "patientId": repeats, "paid": repeats, "dose": repeats / 8}
    groupings = read(table, "y", score="p").rows.groupings
    assert {name: found.codes.tolist() for name, found in groupings.items()} == dict.fromkeys(
        ("patientId", "paid"), repeats.tolist()
    )
    assert list(read(table, "y", score="p", cluster="paid").rows.groupings) == ["patientId"]
