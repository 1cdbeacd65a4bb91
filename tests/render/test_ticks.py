"""Ticks, titles and notes in axes of any size, and the ticks of a histogram's open bars."""

import pickle
from itertools import pairwise

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.ensemble import RandomForestClassifier

import reportgen

QUICK = {"resamples": 200, "jobs": 1, "quiet": True}
MAIN_CHARTS = ("bootstrap", "bias_variance", "error_overlap")


@pytest.fixture(scope="module")
def forest():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(300, 3))
    truth = features[:, 0] + rng.normal(size=300) > 0
    return reportgen.audit(
        features, truth, estimator={"woods": RandomForestClassifier(12)}, refits=3, **QUICK
    )


@pytest.mark.parametrize(("grid", "inches"), [((1, 3), (13.3, 5)), ((2, 2), (10, 7.5)), ((3, 1), (6, 10))])
def test_nothing_collides_in_the_users_axes(forest, grid, inches):
    figure = Figure(figsize=inches, layout="constrained")
    given = figure.subplots(*grid).ravel()
    for name, ax in zip(MAIN_CHARTS, given, strict=False):
        forest.figure(name, ax=ax)
    FigureCanvasAgg(figure).draw()
    for ax in figure.axes:
        for labels in (ax.get_xticklabels(), ax.get_yticklabels()):
            boxes = [label.get_window_extent().padded(-1.5) for label in labels]
            assert not any(first.overlaps(second) for first, second in pairwise(boxes))
        assert all(note.get_window_extent().x1 <= ax.bbox.x1 for note in ax.texts)
    assert "woods" in given[2].get_title() and "Bias and variance" in given[1].get_title()


def test_a_figure_can_be_pickled(forest):
    figure = forest.figure("error_overlap")
    texts = [[label.get_text() for label in ax.get_xticklabels()] for ax in figure.axes]
    copy = pickle.loads(pickle.dumps(figure))
    assert [[label.get_text() for label in ax.get_xticklabels()] for ax in copy.axes] == texts


@pytest.mark.parametrize("scale", [0.013, 1, 700])
def test_the_ticks_of_open_bars_say_which_rows_they_hold(scale):
    rng = np.random.default_rng(0)
    truth, errors = scale * rng.standard_t(3, (2, 2000))
    report = reportgen.audit(truth=truth, pred=truth + errors, **QUICK)
    for name, values in (("residuals", errors), ("true_values", truth)):
        (ax,) = report.figure(name).axes
        first, *_others, last = (
            label.get_text().replace("−", "-").replace(",", "") for label in ax.get_xticklabels()
        )
        counts = ax.patches[0].get_data().values
        assert counts[0] == np.sum(values < float(first.removeprefix("< ")))
        assert counts[-1] == np.sum(values >= float(last.removeprefix("≥ ")))
