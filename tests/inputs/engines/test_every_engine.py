"""What each engine must do alike. The plain audit of the same rows, or pandas, says what is right."""

import numpy as np
import pytest

import reportgen
from reportgen.inputs.engines.conditions import choose
from reportgen.inputs.engines.lazy_table import LazyTable
from reportgen.inputs.engines.sampling import draw
from reportgen.inputs.options import FormatOptions
from reportgen.inputs.readers.sources import read_table
from reportgen.inputs.readers.table import Wanted
from reportgen.inputs.shapes.where import Condition
from tests.inputs.engines.support import BINARY, NUMBERS, limits, loans, values_of


def test_a_small_frame_gives_the_plain_audit(on_engine):
    table = loans(300).rename(columns={"p": 'p.of "late"', "region": "Region name"})
    options = BINARY | {"score": 'p.of "late"', "where": "region NAME!=isles"}
    plain, lazy = reportgen.audit(table, **options), reportgen.audit(on_engine(table), **options)
    assert (lazy.data, lazy.estimates) == (plain.data, plain.estimates)


def test_counts_give_the_plain_estimates(on_engine):
    table = loans(6000)
    table.loc[:19, "p"] = np.nan
    table.loc[20:49, "y"] = np.nan
    table.loc[50:99, "region"] = None
    table.loc[100:139, "p"] = np.tile([0, 1e-12, 1 - 1e-12, 1, 0.3, 0.3 - 1e-12, 0.3 + 1e-12, 1e-200], 5)
    options = BINARY | {"by": "region", "threshold": 0.3, "where": "day<2024-03"}
    plain = reportgen.audit(table, **options)
    with limits():
        counted = reportgen.audit(on_engine(table), **options)
    assert (counted.data.reduction.method, counted.data.reduction.is_rounded) == ("counts", True)
    assert values_of(counted) == pytest.approx(values_of(plain), abs=2e-5)
    assert counted.classification.confusion == plain.classification.confusion
    for name in ("rows_read", "rows_not_chosen", "dropped", "classes"):
        assert getattr(counted.data, name) == getattr(plain.data, name)


def test_a_sample_keeps_a_small_slice_and_weighs_it_back(on_engine):
    table = loans(12_000)
    with limits(lines=2000):
        sampled = reportgen.audit(on_engine(table), by="region", metric="mae", **NUMBERS)
    errors, is_small = (table.amount - table.guess).abs(), table.region == "isles"
    small = next(one for one in sampled.estimates if one.slice and one.slice.value == "isles")
    assert (small.n, small.value) == (is_small.sum(), pytest.approx(errors[is_small].mean()))
    # Without the weights, the small slice's large errors would put it two widths higher.
    score = sampled.score("mae")
    assert abs(score.value - errors.mean()) < score.high - score.low
    assert sampled.rows == sampled.data.reduction.drawn < 1400


def test_clusters_are_drawn_whole_and_by_the_seed(on_engine):
    table = loans(9000)[["region"]].assign(customer=[f"c{row // 3}" for row in range(9000)])
    lazy = LazyTable.of_frame(on_engine(table), FormatOptions())
    with limits():
        first, again, other = (draw(lazy, [0, 1], [0], [], [1], seed) for seed in (1, 1, 2))
    assert first.rows.equals(again.rows) and not first.rows.equals(other.rows)
    assert set(first.rows.c1.value_counts()) == {3}
    assert set(table.customer[table.region == "isles"]) < set(first.rows.c1)
    assert first.weights.groupby(first.rows.c1).nunique().max() == 1
    assert first.weights.sum() == pytest.approx(9000, rel=0.2)


def test_equal_rows_are_drawn_one_by_one(on_engine):
    lazy = LazyTable.of_frame(on_engine(loans(9000)[["y"]]), FormatOptions())
    with limits():
        first, again = (draw(lazy, [0], [], [], [], seed=1).rows for _ in range(2))
    assert first.equals(again) and len(first) == pytest.approx(1000, abs=130)


CONDITIONS = (
    *("region=NORTH", "region!=south", "region=", "region!=", "p>=0.5", "p!=0.5", "p=", "y=yes", "code=007"),
    *(
        "day=2024-02",
        "day>2024-02-10",
        "day<=2024-01-20 12:00",
        "day!=2024-Q2",
        "written=2024-02",
        "late=true",
    ),
)


def test_conditions_choose_the_rows_that_they_do_in_memory(on_engine):
    table = loans(200).assign(code=["007", "7"] * 100, row=range(200))
    table = table.assign(written=table.day.astype(str), late=table.y == 1)
    table.loc[:9, ["p", "region", "day"]] = None
    table.loc[10:19, "p"] = 0.5
    lazy = LazyTable.of_frame(on_engine(table), FormatOptions())
    in_memory = read_table(table, Wanted(everything=True), FormatOptions())
    for text in CONDITIONS:
        kept = lazy.fetch(choose(lazy, [text], (), ()).table.frame)[f"c{table.columns.get_loc('row')}"]
        assert sorted(kept) == np.flatnonzero(Condition.of(text).holds(in_memory)).tolist(), text


def test_sites_that_only_all_the_rows_tell_apart_still_withhold_a_pass(on_engine, monkeypatch):
    monkeypatch.setattr("reportgen.inputs.engines.reduce.PILOT_ROWS", 200)
    table = loans(3000)[["y", "p"]].assign(site=np.arange(3000) // 250)
    table.loc[table.site % 4 == 3, "y"] = 1 - table.y
    low = reportgen.audit(table, **BINARY).score("roc_auc").low
    with limits():
        counted = reportgen.audit(on_engine(table), require=f"roc_auc>={low - 0.02:.3f}", **BINARY)
    assert (counted.data.reduction.method, counted.verdict) == ("counts", "inconclusive")
    assert "new values of “site”" in counted.requirements[0].explanation
