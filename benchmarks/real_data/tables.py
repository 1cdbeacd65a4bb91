"""The study's results as the tables of docs/studies/real-data.md."""

import numpy as np
import pandas as pd

from benchmarks.markdown import filled, markdown, percent

LISTED_ABOVE = 0.05  # twice what a 95% interval allows on one side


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
    return markdown(pd.DataFrame(shown).reset_index())


def _cells(table):
    shares = {name.replace("_", " "): percent(table[name]) for name in ("false_pass", "other_side", "marked")}
    return markdown(table[["population", "tables", "rows", "metric"]].assign(**shares))


def with_tables(page, table):
    table = table.assign(
        tables=np.where(table["held_back"], "held back", "used to set constants"),
        metric=table["metric"] + np.where(table["paired"], ", paired", ""),
    )
    squared = table[table["metric"] == "rmse"]
    marked = squared.assign(marked=percent(squared["marked"])).pivot(
        index="population", columns="rows", values="marked"
    )
    return filled(
        page,
        {
            "sizes": _summary(table.sort_values(["held_back", "rows"]), ["tables", "rows"]),
            "metrics": _summary(table, ["metric"]),
            "over": _cells(table[table["false_pass"] > LISTED_ABOVE]),
            "other": _cells(table[table["other_side"] > LISTED_ABOVE]),
            "marked": markdown(marked.iloc[:, :3].dropna().rename(columns="{:,} rows".format).reset_index()),
        },
    )
