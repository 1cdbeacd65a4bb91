"""Rows that await their truth are read beside the others, and change nothing that is scored."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.inputs.assemble import read_dataset
from reportgen.settings import Settings

ROWS = 300
IS_PENDING = np.arange(ROWS) % 3 == 0


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    risk = rng.uniform(size=ROWS)
    animal = rng.choice(["cat", "dog", "hen"], ROWS)
    tags = rng.choice(['["a"]', '["a", "b"]', '["b", "c"]', "[]"], ROWS)
    return pd.DataFrame(
        {
            "ill": np.where(rng.uniform(size=ROWS) < risk, "yes", "no"),
            "risk": risk,
            "cost": risk + rng.normal(size=ROWS),
            "animal": animal,
            "guess": np.roll(animal, 1),
            "tags": tags,
            "guessed_tags": np.roll(tags, 1),
        }
    )


@pytest.mark.parametrize(
    "roles",
    [
        {"truth": "ill", "score": "risk"},
        {"truth": "cost", "pred": "risk"},
        {"truth": "animal", "pred": "guess"},
    ],
)
def test_pending_rows_keep_their_predictions_and_leave_the_scored_rows_alone(table, roles):
    truth = roles["truth"]
    waiting = read_dataset(Settings(data=table.assign(**{truth: table[truth].mask(IS_PENDING)}), **roles))
    without = read_dataset(Settings(data=table[~IS_PENDING], **roles))
    complete = read_dataset(Settings(data=table, **roles))

    assert waiting.rows.truth.tolist() == without.rows.truth.tolist()
    assert waiting.everyone.is_labelled.tolist() == (~IS_PENDING).tolist()
    assert waiting.everyone.truth[~IS_PENDING].tolist() == without.rows.truth.tolist()
    predicted = waiting.everyone.predictions[waiting.reviewed].pred
    assert predicted.tolist() == complete.rows.predictions[complete.reviewed].pred.tolist()


def test_a_label_that_only_pending_rows_are_given_is_a_class_of_both_sets(table):
    late = table.assign(animal=table.animal.mask(IS_PENDING), guess=table.guess.mask(IS_PENDING, "ant"))
    dataset = read_dataset(Settings(data=late, truth="animal", pred="guess"))
    classes = np.array(dataset.target.classes)
    assert classes.tolist() == ["ant", "cat", "dog", "hen"]
    assert classes[dataset.rows.truth].tolist() == table.animal[~IS_PENDING].tolist()
    assert classes[dataset.everyone.predictions["guess"].pred].tolist() == late.guess.tolist()


def test_a_multilabel_table_with_few_truths_is_read_beside_an_earlier_run(table):
    roles = {"truth": "tags", "pred": "guessed_tags"}
    earlier = reportgen.audit(table, resamples=20, **roles).result
    few = table.assign(tags=table.tags.where(table.index < 8))
    dataset = read_dataset(Settings(data=few, **roles), earlier)
    assert (len(dataset.rows), len(dataset.everyone)) == (8, ROWS)


def test_the_same_unlabelled_rows_in_another_order_are_stale(table, tmp_path):
    def codes(rows, period):
        report = reportgen.audit(rows, "ill", score="risk", history=tmp_path, period=period, resamples=20)
        return [finding.code for finding in report.findings]

    codes(table, "2026-01")
    february = pd.DataFrame({"risk": np.random.default_rng(1).uniform(size=ROWS)})
    assert "stale-data" not in codes(february, "2026-02")
    assert "stale-data" in codes(february[::-1], "2026-03")
    assert "stale-data" not in codes(1 - february, "2026-04")
