"""How rows are put into the units that a resample draws."""

import numpy as np
from scipy.signal import lfilter

from reportgen import interval
from reportgen.stats.resampling.design import block_length, make_design


def stays_together(design, key):
    return len(set(zip(key, design.codes, strict=True))) == len(set(key))


def test_blocks_grow_with_the_autocorrelation():
    noise = np.random.default_rng(0).normal(size=20_000)
    lengths = [block_length(lfilter([1], [1, -rho], noise)) for rho in (0, 0.4, 0.8)]
    assert lengths[0] < 8 < lengths[1] < lengths[2]
    by_theory = 1.5 * (2 * 0.8 / (1 - 0.8**2)) ** (2 / 3) * 20_000 ** (1 / 3)
    assert 0.75 < lengths[2] / by_theory < 1.33


def test_rows_with_one_timestamp_stay_together_and_blocks_run_in_order():
    rng = np.random.default_rng(1)
    time = rng.integers(300, size=2000).astype(float)
    design = make_design(2000, time=time, watch=[np.sin(time / 9) + rng.normal(size=2000)])
    assert design.block_length > 1
    assert stays_together(design, time)
    assert (np.diff(design.codes[np.argsort(time)]) >= 0).all()


def test_short_lived_clusters_go_whole_into_blocks_of_time():
    rng = np.random.default_rng(2)
    cluster = np.arange(2000) // 5
    time = cluster + 3 * rng.random(2000)
    design = make_design(2000, cluster=cluster, time=time, watch=[np.sin(time / 9) + rng.normal(size=2000)])
    assert design.unit == "time blocks"
    assert design.units < 100
    assert stays_together(design, cluster)


def test_a_panel_is_resampled_the_way_its_errors_go_together():
    rng = np.random.default_rng(3)
    shop, week = np.divmod(np.arange(40 * 50), 50)
    for key, unit in ((shop, "clusters"), (week, "time blocks")):
        errors = rng.normal(size=50)[key] + rng.normal(size=2000)
        design = make_design(2000, cluster=shop, time=week.astype(float), watch=[errors])
        assert design.unit == unit
        assert stays_together(design, key)


def test_a_slow_drift_under_noise_gets_long_blocks():
    rng = np.random.default_rng(5)
    drifts = 0.3 * lfilter([np.sqrt(1 - 0.97**2)], [1, -0.97], rng.normal(size=(20, 2000)))
    assert np.median([block_length(drift + rng.normal(size=2000)) for drift in drifts]) > 80
    assert np.median([block_length(rng.normal(size=2000)) for _ in drifts]) < 5


def test_a_panel_with_errors_shared_both_ways_adds_both_variances():
    rng = np.random.default_rng(6)
    shop, week = np.divmod(np.arange(60 * 60), 60)
    widths = []
    for _ in range(20):
        errors = rng.normal(size=60)[shop] + rng.normal(size=60)[week] + rng.normal(size=3600)
        found = interval(
            "mean_error", 0 * errors + shop, errors + shop, cluster=shop, time=week, resamples=400
        )
        widths.append(found.high - found.low)
    assert 1 <= np.median(widths) / (2 * 1.96 * np.sqrt(2 / 60 + 1 / 3600)) < 1.3


def test_faultless_clusters_count_as_one_row_each():
    truth = np.arange(240) % 2
    assert interval("accuracy", truth, truth, cluster=np.arange(240) // 20).low < 0.025 ** (1 / 12) + 0.02


def test_copies_of_a_row_in_one_cluster_add_no_precision():
    rng = np.random.default_rng(4)
    truth, pred = rng.normal(size=(2, 400))
    once = interval("mae", truth, pred)
    copied = interval("mae", truth.repeat(5), pred.repeat(5), cluster=np.arange(400).repeat(5))
    assert np.allclose(once.ends, copied.ends)
