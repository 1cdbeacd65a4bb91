"""The study's results as the tables of docs/studies/real-data.md."""

import numpy as np
import pandas as pd

from benchmarks.markdown import filled, markdown, percent

LISTED_ABOVE = 0.05  # twice what a 95% interval allows on one side
ROLES = ["used to set constants", "held back", "new"]
LONG_TAILED = 10  # the kurtosis of the errors about zero; that of normal errors is 3


def _times(ratios):
    return ratios.map("{:.1f}".format).mask(ratios > 100, "over 100").mask(np.isinf(ratios), "no pass")


def _summary(table, keys):
    groups = table.groupby(keys, sort=False)
    shown = {
        "cells": groups.size(),
        "cells over 5%": groups["false_pass"].agg(lambda s: (s > LISTED_ABOVE).sum()),
    }
    for name in ("false_pass", "other_side", "marked"):
        shown[name.replace("_", " ")] = (
            percent(groups[name].mean()) + " (" + percent(groups[name].max()) + ")"
        )
    shown["covered"] = percent(groups["covered"].mean()) + " (" + percent(groups["covered"].min()) + ")"
    shown["standard's false pass"] = percent(groups["standard_false_pass"].mean())
    needed = groups["rows_needed"]
    shown["rows needed"] = _times(needed.median()) + " (" + _times(needed.max()) + ")"
    return markdown(pd.DataFrame(shown).reset_index())


def _cells(table):
    shares = {name.replace("_", " "): percent(table[name]) for name in ("false_pass", "other_side", "marked")}
    shares["standard's false pass"] = percent(table["standard_false_pass"])
    return markdown(table[["population", "tables", "rows", "metric"]].assign(**shares))


def _long_tails(table):
    """Return a summary of the regression metrics on populations whose errors have a long tail."""
    groups = table[table["kurtosis"] > LONG_TAILED].groupby(["metric", "tables"], sort=False)
    shown = {
        "cells": groups.size(),
        "false pass": percent(groups["false_pass"].mean()),
        "standard's false pass": percent(groups["standard_false_pass"].mean()),
        "marked": percent(groups["marked"].mean()),
        "rows needed": _times(groups["rows_needed"].median()),
        "to pass half the time": _times(groups["rows_needed_for_half"].median()),
    }
    metrics = ["rmse", "r2", "rmse, paired", "mae"]
    return markdown(pd.DataFrame(shown).loc[metrics].reset_index())


def _rmse_by_population(table):
    """Return each population's false passes and rows needed for RMSE, with a column for each size."""
    rmse = table[table["metric"] == "rmse"]
    rmse = rmse.assign(cell=percent(rmse["false_pass"]) + "; " + _times(rmse["rows_needed"]))
    wide = rmse.pivot(index=["tables", "kurtosis", "population"], columns="rows", values="cell")
    wide = (
        wide.iloc[:, :3].dropna().rename(columns="{:,} rows".format).sort_index(ascending=[False, True, True])
    )
    wide = wide.reset_index().round({"kurtosis": 0}).astype({"kurtosis": int})
    return markdown(wide[["population", *wide.columns.drop("population")]])


def with_tables(page, table):
    table = table.assign(metric=table["metric"] + np.where(table["paired"], ", paired", ""))
    by_role = table.assign(role=table["tables"].map(ROLES.index)).sort_values(["role", "rows"])
    is_new = table["tables"] == "new"
    return filled(
        page,
        {
            "sizes": _summary(by_role, ["tables", "rows"]),
            "metrics": _summary(table[~is_new], ["metric"]),
            "new": _summary(table[is_new].sort_values("metric"), ["metric"]),
            "tails": _long_tails(by_role),
            "rmse": _rmse_by_population(table),
            "over": _cells(table[table["false_pass"] > LISTED_ABOVE]),
            "other": _cells(table[table["other_side"] > LISTED_ABOVE]),
        },
    )
