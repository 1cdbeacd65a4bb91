"""Joined, long, chosen and counted tables give what the plain table gives."""

import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest

from reportgen import InputError, audit
from reportgen.inputs.shapes import counts


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    p = rng.beta(2, 2, 400).round(4)
    day = pd.date_range("2026-01-01", periods=400, freq="6h")
    return pd.DataFrame({"id": np.arange(400), "y": 1 * (rng.random(400) < p), "p": p, "day": day}).assign(
        region=np.resize(["north", "south"], 400)
    )


def rounded(report):
    return [round(e.value, 9) for e in report.estimates]


def figures(*arguments, **options):
    report = audit(*arguments, **{"resamples": 100} | options)
    return report.rows, rounded(report)


def test_the_truth_and_other_columns_come_from_a_second_table(table):
    truths = table[["id", "y", "region"]].sample(frac=1, random_state=0)
    joined = figures(table[["id", "p"]], "y", score="p", truth_from=truths, id="id", by="region")
    assert joined == figures(table, "y", score="p", by="region")
    assert figures(table[["p"]], "y", score="p", truth_from=table[["y"]]) == figures(table, "y", score="p")


def test_unmatched_ids_are_counted_and_missing_predictions_earn_no_pass(table):
    options = {"score": "p", "id": "id", "require": "roc_auc>0.55"}
    report = audit(table[["id", "p"]][100:], "y", truth_from=table[["id", "y"]][:390], **options)
    assert report.data.drop_reasons == {"no truth": 10, "no prediction": 100}
    assert (report.rows, report.verdict) == (290, "inconclusive")


def test_a_condition_on_the_truths_table_chooses_rows_of_both(table):
    options = {"score": "p", "id": "id", "where": "region=north"}
    report = audit(table[["id", "p"]], "y", truth_from=table[["id", "y", "region"]], **options)
    assert (report.rows, report.data.rows_not_chosen, report.data.dropped) == (200, 200, {})


def test_ids_that_conflict_or_never_match_are_refused(table):
    twice = pd.concat([table, table.assign(y=1 - table.y)])[["id", "y"]]
    for truths, words in ((twice, "same case"), (table.assign(id="k" + table.id.astype(str)), "No id of")):
        with pytest.raises(InputError, match=words):
            audit(table[["id", "p"]], "y", score="p", truth_from=truths, id="id")


def test_rows_that_share_an_id_are_repeats(table):
    report = audit(pd.concat([table, table.assign(p=table.p**2)]), "y", score="p", id="id")
    assert (report.data.cluster_choice, report.data.sampling.units) == ("repeats", 400)


def test_a_model_that_lacks_cases_is_named_on_page_one(table):
    long = pd.concat([table.assign(m="new"), table[50:].assign(m="old", p=table.p**2)[::-1]])
    report = audit(long, "y", score="p", model_column="m", id="id")
    wide = table[50:].assign(old=table.p**2)
    assert figures(wide, "y", score={"new": "p", "old": "old"}) == (350, rounded(report))
    assert "50 rows were left out (no prediction from “old”)" in " ".join(repr(report).split())
    with pytest.raises(InputError, match="id="):
        audit(long, "y", score="p", model_column="m")


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("region=NORTH", "region == 'north'"),
        ("region != north", "region != 'north'"),
        (["p>=0.3", "id<300"], "p >= 0.3 and id < 300"),
        ("day<=2026-02-01", "day < '2026-02-02'"),
        ("day>2026-02-01 06:00", "day > '2026-02-01 06:00'"),
    ],
)
@pytest.mark.parametrize("as_text", [True, False])
def test_where_keeps_the_rows_that_pandas_keeps(table, write, where, query, as_text):
    data = write(table.to_csv(index=False)) if as_text else table
    assert figures(data, "y", score="p", where=where) == figures(table.query(query), "y", score="p")


def test_chosen_rows_keep_their_numbers_and_the_report_states_the_choice(table):
    report = audit(table.assign(y=table.p + (table.id == 399)), "y", pred="p", where="id>=200")
    assert report.influence.rows[0].row == 400 and "“id>=200”" in repr(report)


@pytest.mark.parametrize(
    ("kind", "written"),
    [("percent", lambda p: 100 * p), ("logit", logit), ("probability", lambda p: p)],
)
def test_scores_on_another_scale(table, kind, written):
    scaled = figures(table.assign(p=written(table.p)), "y", score="p", score_type=kind, threshold=0.30005)
    assert scaled == figures(table, "y", score="p", threshold=0.30005)


def test_points_where_higher_is_safer(table):
    points = table.assign(p=600 - 50 * logit(table.p))
    options = {"score": "p", "metric": "roc_auc,recall"}
    assert figures(points, "y", score_type="reversed", threshold=600, **options) == figures(
        table, "y", **options
    )


@pytest.mark.parametrize("cell", ["{:}", "[{0[0]} {0[1]}]", "{{'0': {0[0]}, '1': {0[1]}}}"])
def test_vectors_written_as_text(table, write, cell):
    vectors = table.assign(p=[cell.format([round(1 - p, 4), p]) for p in table.p])
    assert figures(write(vectors.to_csv()), "y", score="p") == figures(table, "y", score="p", metric=[])


@pytest.mark.parametrize("name", ["t.feather", "t.dta", "folder"])
def test_formats_of_other_tools(table, tmp_path, name):
    path = tmp_path / name
    if name == "folder":
        table.to_parquet(path, partition_cols=["region"])
        (path / "_SUCCESS").touch()
    else:
        {"t.feather": table.to_feather, "t.dta": table.to_stata}[name](path)
    assert figures(path, "y", score="p", by="region") == figures(table, "y", score="p", by="region")


@pytest.mark.parametrize("place", [0, 17, 40])
@pytest.mark.parametrize("form", ["csv", "parquet", "jsonl", "xlsx"])
def test_a_total_goes_wherever_it_stands_and_a_firm_called_total_stays(visits, read, tmp_path, place, form):
    firms = visits[["region", "risk", "share"]].assign(region=["Total", *visits.region[1:]])
    total = pd.DataFrame([{"region": "National", "risk": firms.risk.sum(), "share": firms.share.sum()}])
    frame, path = pd.concat([firms[:place], total, firms[place:]], ignore_index=True), tmp_path / f"t.{form}"
    write = {"csv": frame.to_csv, "parquet": frame.to_parquet, "xlsx": frame.to_excel}.get(form)
    write(path, index=False) if write else frame.to_json(path, orient="records", lines=True)
    dataset = read(path, "risk", pred="share")
    assert dataset.rows.truth.tolist() == firms.risk.tolist() and [
        d.rows for d in dataset.left_out.dropped
    ] == [1]


def test_long_ids_from_sql_stay_apart_beside_a_null(read, tmp_path, monkeypatch):
    rows = [(None if i == 39 else 2**60 + i // 2, None if i == 39 else i % 2, i / 40) for i in range(40)]
    with sqlite3.connect(tmp_path / "d.db") as database:
        database.execute("CREATE TABLE t (id, y, p)").executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    database.close()
    monkeypatch.setenv("URL", f"sqlite:///{tmp_path}/d.db")
    dataset = read(None, "y", score="p", cluster="id", database_env="URL", query="SELECT * FROM t")
    assert len(set(dataset.rows.cluster)) == 20


@pytest.mark.parametrize(
    ("no", "yes"), [("否", "是"), ("假", "真"), ("Nein", "Ja"), ("non", "oui"), ("No", "Sí")]
)
def test_yes_in_other_languages_is_the_positive_class(table, read, no, yes):
    assert read(table.assign(y=np.where(table.y, yes, no)), "y", score="p").target.classes == (no, yes)


def grouped(task, rows):
    rng = np.random.default_rng(0)
    x, region = rng.normal(size=rows).round(1), rng.choice(["n", "s"], rows)
    y = (
        1 * (rng.random(rows) < expit(x - 2))
        if task == "classes"
        else (x + rng.normal(size=rows)).round() + 0.5
    )
    table = pd.DataFrame({"y": y, "p": expit(x - 2) if task == "classes" else x, "region": region})
    return table.value_counts().reset_index(name="n"), {"score" if task == "classes" else "pred": "p"}


@pytest.mark.parametrize("task", ["classes", "numbers"])
@pytest.mark.parametrize("is_large", [False, True])
def test_counts_equal_repeated_rows(monkeypatch, task, is_large):
    table, options = grouped(task, 200_000 if is_large else 3000)
    monkeypatch.setattr(counts, "MOST_REPEATED", 100_000)
    options |= {"by": "region", "threshold": 0.2 if task == "classes" else None}
    counted = audit(table, "y", count="n", **options)
    repeated = audit(table.loc[table.index.repeat(table.n)].drop(columns="n"), "y", cluster="none", **options)
    assert (counted.rows, counted.data.classes) == (repeated.rows, repeated.data.classes)
    assert counted.data.sampling.effective_rows == pytest.approx(repeated.rows)
    for own, theirs in zip(
        counted.estimates + counted.slice_gaps, repeated.estimates + repeated.slice_gaps, strict=True
    ):
        assert (own.n, own.value) == (theirs.n, pytest.approx(theirs.value))
        assert own.ends == pytest.approx(theirs.ends, abs=1e-9 + 0.1 * is_large * (theirs.high - theirs.low))
    assert [check.status for check in counted.checks if check.code != "influential-rows"] == [
        check.status for check in repeated.checks if check.code != "influential-rows"
    ]


def test_a_billion_rows_with_a_rare_cell():
    table = pd.DataFrame({"y": [1, 1, 0, 0], "said": [1, 0, 1, 0], "n": [40_000, 12, 3_000_000, 10**9]})
    report = audit(table, "y", pred="said", count="n")
    assert report.rows == table.n.sum() and report.classification.confusion.counts == [
        [10**9, 3_000_000],
        [12, 40_000],
    ]
    for metric, hits, trials in (("recall", 40_000, 40_012), ("precision", 40_000, 3_040_000)):
        assert report.estimate(metric).ends == pytest.approx(
            binomtest(hits, trials).proportion_ci(method="wilson")
        )
    with pytest.raises(InputError, match="needs the rows themselves"):
        audit(table, "y", pred="said", count="n", metric=lambda y, labels: labels.mean())


def test_spellings_of_a_model_and_of_a_date_do_not_part_rows(table):
    days = pd.Series(pd.date_range("2026-01-01", periods=400))
    long = pd.concat([table.assign(m=["NEW", *["new"] * 399], day=days), table.assign(m="old", day=days)])
    truths = pd.DataFrame({"day": days.dt.strftime("%d %b %Y"), "y": table.y})
    options = {"score": "p", "model_column": "m", "id": "day", "truth_from": truths}
    report = audit(long.drop(columns="y"), "y", **options)
    assert ([model.name for model in report.models], report.rows) == (["new", "old"], 400)


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("day=2026-02", "day.dt.month == 2"),
        ("day<=February 2026", "day.dt.month <= 2"),
        ("day>2026-W05", "day >= '2026-02-02'"),
        ("day>=20260301", "day.dt.month >= 3"),
        ("day<2027", "id >= 0"),
        ("day<>2026-02", "day.dt.month != 2"),
        ("share<=30%", "id % 10 <= 3"),
        ("share>0.1", "id % 10 > 1"),
    ],
)
def test_a_conditions_value_is_read_as_its_column_is(table, where, query):
    table["share"] = (table.id % 10 / 10).astype(np.float32)
    assert audit(table, "y", score="p", where=where, resamples=20).rows == len(table.query(query))


def test_a_value_that_reads_two_ways_or_is_a_list_is_refused(table):
    table["balance"] = 10 * table.id
    for where, words in (("balance>=1,000", "two ways"), ("region!=north,east", "one value")):
        with pytest.raises(InputError, match=words):
            audit(table, "y", score="p", where=where)
    assert audit(table, "y", score="p", where="balance>=1,000", decimal=".").rows == 300


@pytest.mark.parametrize(("value", "warns"), [("nroth", True), ("north", False), ("abroad", False)])
def test_a_misspelt_value_to_leave_out_is_pointed_out(table, caplog, value, warns):
    audit(table, "y", score="p", where=f"region!={value}", resamples=20)
    assert caplog.text.count("leaves out no row. Did you mean 'north'?") == warns
    assert ("leaves out no row" in caplog.text) == warns


@pytest.mark.parametrize(("cell", "where"), [(-999, "p!=-999"), (np.nan, "p>=0"), (-1, "p>=0")])
def test_a_condition_does_not_hide_missing_predictions(table, cell, where):
    table.loc[(table.y == 1) & (table.p < 0.5), "p"] = cell
    report = audit(table, "y", score="p", where=where, require="roc_auc>0.7")
    assert (report.verdict, list(report.data.drop_reasons)) == ("inconclusive", ["no prediction"])


def test_a_condition_on_the_predictions_table_leaves_no_prediction_missing(table):
    report = audit(
        table.drop(columns="y"), "y", score="p", id="id", truth_from=table[["id", "y"]], where="region=north"
    )
    assert (report.rows, report.data.rows_not_chosen, report.data.dropped) == (200, 200, {})


def test_ids_padded_on_one_side_are_refused(table):
    truths = table[["y"]].assign(id=table.id.map("{:03}".format))
    with pytest.raises(InputError, match="spell them alike"):
        audit(table[["id", "p"]], "y", score="p", id="id", truth_from=truths)


def test_percent_signs_are_not_scaled_twice(table):
    signed = table.assign(p=(100 * table.p).map("{:.2f}%".format))
    assert figures(signed, "y", score="p", score_type="percent") == figures(table, "y", score="p")


def test_a_total_of_parts_that_were_then_rounded(read, write):
    rows = "".join(f"car {i},{15 + i % 9},{14 + i % 11}\n" for i in range(32))
    total = f"Total,{sum(15 + i % 9 for i in range(32)) + 3},{sum(14 + i % 11 for i in range(32)) - 2}"
    assert len(read(write(f"name,y,p\n{rows}{total}"), "y", pred="p", task="regression").rows) == 32


def test_a_sas_transport_file_has_true_zeros():
    rng = np.random.default_rng(0)  # as the file was made
    p = rng.random(60)
    from_arrays = figures(truth=rng.random(60) < p, score=p)
    assert figures(Path(__file__).with_name("scores.xpt"), "y", score="p") == from_arrays


@pytest.mark.parametrize("most_repeated", [10**6, 0])
def test_a_row_that_carries_the_error_is_found_among_counted_rows(monkeypatch, most_repeated):
    monkeypatch.setattr("reportgen.inputs.shapes.counts.MOST_REPEATED", most_repeated)
    counted = pd.DataFrame(
        {"y": [1.5, 2.5, 3.5, 900], "p": [1, 2.7, 3.1, 2], "n": [40_000, 30_000, 30_000, 1]}
    )
    as_counts = audit(counted, "y", pred="p", count="n").influence
    as_rows = audit(counted.loc[counted.index.repeat(counted.n)], "y", pred="p").influence
    assert [one.row for one in as_counts.rows] == [4]
    assert as_counts.value_without == pytest.approx(as_rows.value_without)
    assert as_counts.variance_share == pytest.approx(as_rows.variance_share, rel=1e-3)
