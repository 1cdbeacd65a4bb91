"""A model with known effects, and the topic's analysis without the rest of an audit."""

import numpy as np
import pandas as pd

from reportgen.analysis import importance
from reportgen.pipeline import read
from reportgen.settings import Settings


def line(table):
    return 2 * table["a"] + table["b"]


def rows_for_line(rows):
    rng = np.random.default_rng(rows)
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "unused"])
    return table.assign(y=line(table) + rng.normal(0, 0.5, rows))


def context_of(data, truth="y", **options):
    settings = Settings(data=data, truth=truth, **{"resamples": 400, "jobs": 1, "quiet": True} | options)
    return read(settings, [], None)[0]


def measured(data, truth="y", **options):
    return importance.measure(context_of(data, truth, **options))


def of(result, feature, model=None):
    return next(one for one in result.importance if feature in one.features and model in (None, one.model))
