"""Each kind of chart, read back from matplotlib's objects and compared with the result."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from scipy.special import expit
from sklearn.ensemble import AdaBoostRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import reportgen
from reportgen.render.charts.images import figure_of
from reportgen.render.history_page import trends_of
from reportgen.render.sections.intervals import why_they_differ
from reportgen.result.base import Interval
from tests.render.made_up import interval, small

QUICK = {"resamples": 200, "jobs": 1, "quiet": True}


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    odds = rng.normal(-0.5, 1.5, 900)
    return pd.DataFrame(
        {
            "y": (rng.random(900) < expit(odds)).astype(int),
            "new": expit(odds),
            "old": expit(odds + rng.normal(0, 2, 900)),
            "points": odds + rng.normal(0, 4, 900),
            "day": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.arange(900) // 6, "D"),
        }
    )


@pytest.fixture(scope="module")
def scores(table):
    return reportgen.audit(table, "y", score=["new", "old", "points"], time="day", **QUICK)


@pytest.fixture(scope="module")
def recipes():
    rng = np.random.default_rng(0)
    x = rng.normal(size=400)
    data = pd.DataFrame({"x": x, "price": x + np.sin(3 * x) + rng.normal(0, 0.3, 400)})
    estimators = {"boost": AdaBoostRegressor(n_estimators=4, random_state=0), "line": Ridge()}
    return reportgen.audit(data, "price", estimator=estimators, refits=6, train_size=[60, 120], **QUICK)


def shown(ax, points):
    """Return the data that a reader takes the points for, from where they stand and from the ticks' text."""
    read = []
    for axis, pixels in zip((ax.xaxis, ax.yaxis), ax.transData.transform(points).T, strict=True):
        ticks = axis.get_majorticklocs()
        places = ax.transData.transform(np.c_[ticks, ticks])[:, int(axis is ax.yaxis)]
        values = [number_in(label.get_text()) for label in axis.get_majorticklabels()]
        slope, intercept = np.polyfit(places, values, 1)
        assert slope > 0, "Larger numbers lie to the right, and higher up."
        read.append(intercept + slope * pixels)
    return np.transpose(read)


def number_in(text):
    return float(text.rstrip("%").replace("−", "-").replace(",", "")) / (100 if "%" in text else 1)


def line_in(ax, label):
    (line,) = [line for line in ax.lines if line.get_label().startswith(label)]
    return line


def assert_draws(ax, line, curve):
    assert shown(ax, line.get_xydata()) == pytest.approx(np.c_[curve.x, curve.y], abs=1e-6)


def assert_band(ax, band, x, low, high):
    corners = {tuple(corner) for corner in band.get_paths()[0].vertices}
    assert corners == {*zip(x, low, strict=True), *zip(x, high, strict=True)}
    assert band.axes is ax and not ax.yaxis_inverted()


def assert_histogram(ax, histogram):
    counts, edges, baseline = ax.patches[0].get_data()
    assert (list(counts), list(edges), baseline) == (histogram.counts, histogram.edges, 0)
    assert ax.get_ylim()[0] == 0 and ax.get_ylim()[1] >= max(counts) and not ax.xaxis_inverted()


def shares_in(edges, values):
    """The outer bins are open."""
    return np.histogram(values.clip(edges[0], edges[-1]), edges)[0] / len(values)


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def rows_of(ax):
    """Return each named row's height."""
    return {label.get_text(): label.get_position()[1] for label in ax.get_yticklabels()}


def test_rivals_share_the_roc_chart_and_each_curve_has_its_models_area(scores, table):
    (ax,) = scores.figure("roc").axes
    roc = scores.classification.roc
    assert_draws(ax, line_in(ax, "new"), roc)
    assert_band(ax, ax.collections[0], roc.x, roc.low, roc.high)
    for model in ("new", "old", "points"):
        line, area = line_in(ax, model), roc_auc_score(table.y, table[model])
        x, y = shown(ax, line.get_xydata()).T
        assert np.trapezoid(y, x) == pytest.approx(area, abs=0.003)
        assert float(line.get_label().split()[-1]) == pytest.approx(area, abs=0.005)
    assert len({line.get_color() for line in ax.lines}) == 4


def test_precision_and_recall(scores, table):
    (ax,) = scores.figure("precision_recall").axes
    assert_draws(ax, line_in(ax, "new"), scores.classification.precision_recall)
    assert line_in(ax, "guessing").get_ydata() == pytest.approx([table.y.mean()] * 2)


def test_the_bootstrap_chart_marks_each_interval_in_its_own_row(scores):
    ax, strip = scores.figure("bootstrap").axes
    estimate = scores.estimate(scores.headline.name)
    assert_histogram(ax, estimate.histogram)
    assert list(line_in(ax, "estimate").get_xdata()) == [estimate.value] * 2
    by_height = {line.get_ydata()[0]: tuple(line.get_xdata()) for line in strip.lines}
    assert {name: by_height[height] for name, height in rows_of(strip).items()} == {
        "percentile": estimate.percentile,
        "BCa": estimate.bca,
        "reported": estimate.ends,
    }
    assert strip.get_xlim() == ax.get_xlim()


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"method": "bca", "low": 0.7, "high": 0.88}, "is BCa's"),
        ({"method": "percentile", "low": 0.72, "high": 0.89}, "is the percentile one"),
        ({"method": "bca", "low": 0.6, "high": 0.95}, "also allows for what resampling"),
        ({"method": "bca", "low": 0.7, "high": 0.95, "allowance": "a long tail"}, "errors larger"),
        ({"method": "wilson", "low": 0.69, "high": 0.88}, "another method (Wilson)"),
        ({}, "no interval is reported"),
    ],
)
def test_the_sentence_on_the_intervals_follows_from_their_ends(fields, said):
    sentence = why_they_differ(Interval(value=0.8, percentile=(0.72, 0.89), bca=(0.7, 0.88), **fields), "95%")
    assert "moves an end by 0.020" in sentence and said in sentence


def test_calibration_has_the_spread_of_the_risks_beneath_it(scores, table):
    ax, strip = scores.figure("calibration").axes
    record = scores.calibration
    assert strip.get_position().y1 <= ax.get_position().y0 and strip.get_xlim() == ax.get_xlim()
    assert ax.get_xscale() == ax.get_yscale() == "linear" and not ax.yaxis_inverted()
    for label, curve in (
        ("new", record.smooth),
        ("groups", record.reliability),
        ("old", record.rivals["old"]),
    ):
        assert line_in(ax, label).get_xydata().T.tolist() == [curve.x, curve.y]
    heights, edges, _baseline = strip.patches[0].get_data()
    assert heights * np.diff(edges) == pytest.approx(shares_in(edges, table.new))


def test_the_events_stand_above_the_line_and_the_others_below(scores, table):
    (ax,) = scores.figure("scores_by_outcome").axes
    for patch, outcome, sign in zip(ax.patches, (1, 0), (1, -1), strict=True):
        heights, edges, _baseline = patch.get_data()
        risks = table.new[table.y == outcome]
        assert sign * heights * np.diff(edges) == pytest.approx(shares_in(edges, risks))
    assert not ax.yaxis_inverted() and legend_of(ax) == ["“y” cases", "other rows"]


@pytest.mark.parametrize(("share_at_high_risk", "scale"), [(0, "log"), (0.35, "linear")])
def test_calibration_is_logarithmic_only_where_the_events_risks_are_low_too(share_at_high_risk, scale):
    rng = np.random.default_rng(0)
    risk = expit(rng.normal(-4, 1, 3000) + 7 * (rng.random(3000) < share_at_high_risk))
    assert np.median(risk) < 0.1
    report = reportgen.audit(truth=rng.random(3000) < risk, score=risk, **QUICK)
    assert {ax.get_xscale() for ax in report.figure("calibration").axes} == {scale}


def test_the_curves_over_the_threshold(scores):
    record = scores.thresholds
    charts = {
        "thresholds": {name: getattr(record, name) for name in ("recall", "precision", "specificity")},
        "net_benefit": {
            "new": record.net_benefit,
            "old": record.rivals["old"],
            "act on all": record.treat_all,
        },
    }
    for name, curves in charts.items():
        (ax,) = scores.figure(name).axes
        for label, curve in curves.items():
            points = shown(ax, line_in(ax, label).get_xydata())
            assert len(points) > 10
            assert points == pytest.approx(np.c_[curve.x, curve.y][: len(points)], abs=1e-6)
    tint = ax.patches[0]
    assert tint.get_x() == record.useful_range[0] and tint.get_label() == "beats both"


def test_the_timeline(scores):
    (ax,) = scores.figure("timeline").axes
    periods = scores.timeline.periods
    assert list(line_in(ax, "each period").get_ydata()) == [period.value for period in periods]
    assert_band(ax, ax.collections[0], range(len(periods)), *zip(*(p.ends for p in periods), strict=True))
    assert all(periods[int(t.get_position()[0])].label == t.get_text() for t in ax.get_xticklabels())


def test_the_spread_of_the_predictions(scores, table):
    (ax,) = scores.figure("predictions").axes
    x, share = shown(ax, ax.lines[0].get_xydata()).T
    assert share == pytest.approx([(table.new <= value).mean() for value in x], abs=0.02)


def test_the_histograms_of_a_regression(recipes):
    study, pair = recipes.stability.recipes[1], recipes.stability.comparisons[0]
    histograms = {
        "residuals": recipes.residuals.histogram,
        "true_values": recipes.data.truth_histogram,
        "refit_scores_2": recipes.refit(recipes.headline.name, "line").histogram,
        "instability_2": study.instability,
        "refit_difference": pair.histogram,
    }
    for name, histogram in histograms.items():
        assert_histogram(recipes.figure(name).axes[0], histogram)
    assert "in units of “price”" in recipes.figure("residuals").axes[0].get_xlabel().replace("\n", " ")


def test_the_lines_of_a_regression(recipes):
    (boosting,) = recipes.boosting
    for name, label, curve in (
        ("residuals_by_prediction", "mean", recipes.residuals.mean_by_prediction),
        ("residuals_by_prediction", "median", recipes.residuals.spread_by_prediction),
        ("boosting_score", "boost", boosting.score),
        ("boosting_error", "boost", boosting.round_error),
        ("boosting_weight", "boost", boosting.round_weight),
    ):
        (ax,) = recipes.figure(name).axes
        assert_draws(ax, line_in(ax, label), curve)


def test_the_curves_over_the_training_rows(recipes):
    (ax,) = recipes.figure("learning_curve").axes
    for one in recipes.more_data:
        assert line_in(ax, one.model).get_xydata().T.tolist() == [one.curve.x, one.curve.y]
    (other,) = recipes.figure("bias_variance_by_rows").axes
    points = recipes.stability.recipes[0].curves[0].points
    for label, field in (("total", "total"), ("bias", "bias"), ("variance", "net_variance")):
        assert list(line_in(other, label).get_ydata()) == [getattr(point, field) for point in points]
    assert not ax.yaxis_inverted() and not other.yaxis_inverted()


def test_bias_and_variance(recipes):
    bars, movement = recipes.figure("bias_variance").axes
    biases, variances = bars.containers
    assert legend_of(bars) == [biases.get_label(), variances.get_label()]
    for parts in recipes.decompositions:
        height = rows_of(bars)[parts.model]
        bias, variance = (
            next(bar for bar in row if bar.get_center()[1] == pytest.approx(height))
            for row in bars.containers
        )
        assert (bias.get_x(), bias.get_width()) == pytest.approx((0, parts.bias))
        assert (variance.get_x(), variance.get_bbox().x1) == pytest.approx((parts.bias, parts.total))
    for study in recipes.stability.recipes:
        edges, counts = study.instability.edges, study.instability.counts
        beyond = [(edge, sum(counts[place:]) / sum(counts)) for place, edge in enumerate(edges)][1:-1]
        drawn = shown(movement, line_in(movement, study.model).get_xydata())
        assert drawn == pytest.approx(np.array(beyond), abs=1e-6)


def test_error_overlap(recipes):
    cells, vote = recipes.figure("error_overlap").axes
    overlap = next(one for one in recipes.error_overlap if one.model == "boost")
    labels, mesh = overlap.matrix.labels, cells.collections[0]
    assert list(rows_of(cells)) == labels
    written = {text.get_position(): float(text.get_text()) for text in cells.texts}
    below_diagonal = {(column, row) for row in range(len(labels)) for column in range(row)}
    assert set(written) == below_diagonal
    for column, row in below_diagonal:
        true = pytest.approx(overlap.matrix.values[row][column], abs=0.005)
        assert written[column, row] == true and mesh.get_array()[row, column] == true
    lightness = [sum(mesh.to_rgba(value)[:3]) for value in (0.1, 0.3, 0.5, 0.7, 0.9)]
    assert lightness == sorted(set(lightness), reverse=True)
    assert_draws(vote, line_in(vote, "unweighted mean"), overlap.error_by_size)
    assert_draws(vote, line_in(vote, "if independent"), overlap.independent_by_size)


def test_two_models_cannot_vote_and_show_how_often_they_fail_together(table):
    report = reportgen.audit(table, "y", score=["new", "old"], **QUICK)
    (ax,) = report.figure("error_overlap").axes
    assert ax.yaxis_inverted() and list(rows_of(ax).values()) == [0, 1, 2]  # the first row is the top one
    new, old = ((table[model] >= 0.5) != table.y for model in ("new", "old"))
    assert dict(zip(rows_of(ax), (bar.get_width() for bar in ax.patches), strict=True)) == pytest.approx(
        {
            "each, on average": (new.mean() + old.mean()) / 2,
            "both at once": (new & old).mean(),
            "both, if independent": new.mean() * old.mean(),
        }
    )


def test_the_history():
    def run(value, **fields):
        estimates = [interval(value, value - 0.02, value + 0.02, model="new", metric="roc_auc", n=500)]
        return small(estimates=estimates, **fields), {}, False

    (chart,) = trends_of([run(0.9), run(0.8, verdict="fail", review={"model_version": "2"})]).charts()
    (ax,) = figure_of(chart, None).axes
    assert ax.lines[0].get_xydata().tolist() == [[0, 0.9], [1, 0.8]] and not ax.yaxis_inverted()
    assert line_in(ax, "failed").get_xydata().tolist() == [[1, 0.8]]
    assert list(line_in(ax, "v2").get_xdata()) == [1, 1]


@pytest.mark.parametrize("name", ["bootstrap", "roc", "calibration", "bias_variance", "error_overlap"])
def test_a_figure_has_its_title_and_nothing_is_cut_off_or_covers_the_data(scores, recipes, name):
    figure = (recipes if name in recipes.figures else scores).figure(name)
    FigureCanvasAgg(figure).draw()
    whole = figure.get_tightbbox().transformed(figure.dpi_scale_trans)
    assert figure.get_suptitle() and all(
        figure.bbox.padded(1).contains(*corner) for corner in whole.corners()
    )
    legends = [ax.get_legend().get_window_extent() for ax in figure.axes if ax.get_legend()]
    assert legends and not any(box.overlaps(ax.bbox) for box in legends for ax in figure.axes)
