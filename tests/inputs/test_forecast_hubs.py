"""The files of forecast hubs, in the layouts of the hubverse and of the COVID-19 Forecast Hub."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.metrics import log_loss, mean_pinball_loss

import reportgen

LEVELS = [0.1, 0.5, 0.9]
WEEKS = pd.date_range("2023-10-07", periods=30, freq="7D").strftime("%Y-%m-%d")
MODELS = {"team-sharp": 1, "team-blunt": 3}
HUBVERSE = {
    "quantile": "output_type_id=value",
    "id": "location,target_end_date=date,horizon",
    "where": "output_type=quantile",
    "model_column": "file",
}


@pytest.fixture
def truths():
    index = pd.MultiIndex.from_product([WEEKS, ["01", "02", "06", "US"]], names=["date", "location"])
    return pd.DataFrame({"value": np.random.default_rng(0).normal(100, 9, len(index))}, index).reset_index()


@pytest.fixture
def forecasts(truths):
    """Six rounds with three horizons each, in the middle of a longer history."""
    rng = np.random.default_rng(1)
    parts = [
        truths[truths.date == WEEKS[start + horizon]].assign(model=name, start=WEEKS[start], horizon=horizon)
        for name in MODELS
        for start in range(18, 24)
        for horizon in (1, 2, 3)
    ]
    table = pd.concat(parts).rename(columns={"date": "target_end_date", "value": "truth"})
    table["spread"] = table.model.map(MODELS) * table.horizon
    table["centre"] = table.truth + table.spread * rng.normal(size=len(table))
    table = table.merge(pd.DataFrame({"level": LEVELS}), how="cross")
    return table.assign(value=table.centre + table.spread * norm.ppf(table.level))


def write_hub(folder, forecasts, layout):
    for (model, start), rows in forecasts.groupby(["model", "start"]):
        (folder / model).mkdir(exist_ok=True)
        layout(rows).to_csv(folder / model / f"{start}-{model}.csv", index=False, na_rep="NA")
    return f"{folder}/*/*.csv"


def hubverse(rows):
    quantiles = rows.assign(reference_date=rows.start, output_type="quantile", output_type_id=rows.level)
    peak = {"location": "US", "output_type": "pmf", "output_type_id": "large_increase", "value": 0.2}
    names = ["reference_date", "horizon", "location", "target_end_date", "output_type", "output_type_id"]
    return pd.concat([quantiles[[*names, "value"]], pd.DataFrame([peak])])


def covid_hub(rows):
    table = rows.assign(forecast_date=rows.start, target=rows.horizon.astype(str) + " wk ahead inc death")
    points = table[table.level == 0.5].assign(type="point", quantile=np.nan)
    table = pd.concat([table.assign(type="quantile", quantile=table.level), points])
    return table[["forecast_date", "target", "target_end_date", "location", "type", "quantile", "value"]]


def pinball(rows):
    return np.mean([mean_pinball_loss(g.truth, g.value, alpha=level) for level, g in rows.groupby("level")])


@pytest.mark.parametrize(
    ("layout", "options"),
    [
        (hubverse, {"by": "horizon", "time": "target_end_date"}),
        (
            covid_hub,
            {
                "quantile": "quantile=value",
                "id": "location,target_end_date=date,target",
                "where": "type=quantile",
            },
        ),
    ],
)
def test_several_horizons_and_a_longer_history(tmp_path, truths, forecasts, layout, options):
    files = write_hub(tmp_path, forecasts, layout)
    report = reportgen.audit(files, "value", truth_from=truths, resamples=200, **HUBVERSE | options)
    for name, rows in forecasts.groupby("model"):
        assert report.estimate("pinball", name).value == pytest.approx(pinball(rows))
    assert report.result.rows == 6 * 3 * 4
    assert report.result.data.unpredicted_share == 0


def test_forecasts_of_one_truth_are_resampled_together(read, tmp_path, truths, forecasts):
    dataset = read(write_hub(tmp_path, forecasts, hubverse), "value", truth_from=truths, **HUBVERSE)
    assert len(set(dataset.rows.cluster)) == 8 * 4
    assert any("after the last were left out (88)" in note for note in dataset.notes)


def test_a_truth_without_a_forecast_inside_the_period_is_a_missing_prediction(
    read, tmp_path, truths, forecasts
):
    kept = forecasts[forecasts.target_end_date != WEEKS[22]]
    dataset = read(write_hub(tmp_path, kept, hubverse), "value", truth_from=truths, by="horizon", **HUBVERSE)
    assert [(part.reason, part.rows) for part in dataset.left_out.dropped] == [("no prediction", 4)]
    assert dataset.left_out.unpredicted_share == pytest.approx(4 / 64)


def test_a_file_a_model_and_a_truth_without_a_forecast(read, tmp_path, forecasts):
    forecasts = forecasts[forecasts.horizon == 1].assign(key=lambda t: t.location + "/" + t.start)
    for name, rows in forecasts.groupby("model"):
        rows[["key", "level", "value"]].to_csv(tmp_path / f"{name}.csv", index=False)
    truths = pd.concat([forecasts[["key", "truth"]], pd.DataFrame({"key": ["other"], "truth": [5.0]})])
    dataset = read(
        f"{tmp_path}/*.csv", "truth", truth_from=truths, id="key", quantile="level=value", model_column="file"
    )
    assert len(dataset.rows) == 24 and [part.rows for part in dataset.left_out.dropped] == [1]


def test_messages_name_what_the_id_lacks(refusal, tmp_path, truths, forecasts):
    files = write_hub(tmp_path, forecasts, hubverse)

    def message(truths, **changes):
        return refusal(files, "value", truth_from=truths, **HUBVERSE | changes)

    assert "'horizon'" in message(truths, id="location,target_end_date=date")
    one_week = truths[truths.date == WEEKS[20]]
    assert "target_end_date=NAME" in message(one_week, id="location,target_end_date,horizon")


def test_an_id_with_two_truths_matters_only_if_it_has_a_prediction(read, refusal):
    truths = pd.DataFrame({"key": [*range(20), 19], "y": np.arange(21) / 3})
    predictions = pd.DataFrame({"key": range(20), "guess": np.arange(20) / 4})
    assert len(read(predictions[:19], "y", pred="guess", truth_from=truths, id="key").rows) == 19
    assert "the same case" in refusal(predictions, "y", pred="guess", truth_from=truths, id="key")


@pytest.mark.parametrize("names", [["prob1", "probtie", "prob2"], ["prob1", "prob2"]])
def test_one_hot_outcomes_named_after_their_probabilities(names):
    rng = np.random.default_rng(0)
    chances = rng.dirichlet(np.ones(len(names)), 200)
    outcomes = rng.multinomial(1, chances)
    truth = [f"{name}_outcome" for name in names]
    games = pd.DataFrame(np.c_[chances, outcomes], columns=[*names, *truth])
    positive = "prob1" if len(names) == 2 else None
    report = reportgen.audit(
        games, ",".join(truth), score=",".join(reversed(names)), positive=positive, resamples=200
    )
    assert report.estimate("log_loss").value == pytest.approx(log_loss(outcomes.argmax(axis=1), chances))


def test_an_ending_that_belongs_to_the_classes_is_kept(read):
    table = pd.DataFrame({"low_risk": [1, 0] * 10, "high_risk": [0, 1] * 10, "label": "low_risk"})
    target = read(table, "low_risk,high_risk", pred="label", positive="high_risk").target
    assert target.classes == ("low_risk", "high_risk")
