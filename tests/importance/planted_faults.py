"""An audit with the fault that the rule on directions looks for."""

import numpy as np
import pandas as pd

import reportgen


def dipping(table):
    """Rises with x, but falls from 0.6 to 0.7."""
    return table["x"] - 3 * (table["x"] - 0.6).clip(0, 0.1) + 0.2 * table["z"]


def a_dip_over_a_tenth_of_the_rows(**options):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.random(1000), "z": rng.random(1000)})
    table["y"] = dipping(table) + rng.normal(0, 0.1, 1000)
    return reportgen.audit(table, "y", model=dipping, **{"monotone": "x=up", "resamples": 400} | options)


FAULTS = {"wrong-direction": a_dip_over_a_tenth_of_the_rows}
