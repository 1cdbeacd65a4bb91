"""A chart stays legible in the user's own axes, however their figure is laid out."""

from itertools import pairwise

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import reportgen


@pytest.fixture(scope="module")
def report():
    return reportgen.audit(truth=[0, 1, 1, 0, 1] * 30, score=[0.2, 0.9, 0.6, 0.4, 0.3] * 30, resamples=100)


@pytest.mark.parametrize("layout", ["constrained", None])
@pytest.mark.parametrize(("size", "shape"), [((8, 6), (2, 2)), ((8, 3), (1, 2))])
def test_the_names_of_the_intervals_are_neither_cut_off_nor_overprinted(report, layout, size, shape):
    figure = Figure(figsize=size, layout=layout)
    report.figure("bootstrap", figure.subplots(*shape).flat[0])
    FigureCanvasAgg(figure).draw()
    boxes = [label.get_window_extent() for label in figure.axes[-1].get_yticklabels()]
    assert len(boxes) == 3 and all(box.x0 >= 0 for box in boxes)
    assert not any(upper.overlaps(lower) for upper, lower in pairwise(boxes))
