"""The study's results as the tables of docs/studies/coverage.md."""

import numpy as np
import pandas as pd

from benchmarks.markdown import filled, markdown, percent

MAIN_AT_ANY_SIZE = {
    "roc_auc",
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "specificity",
    "npv",
    "f1",
    "f1_macro",
    "mcc",
}


def _judged(table):
    """Return the cells with the coverage that counts as low, and whether each is one of the main cells."""
    rows, world = table["rows"], table["world"]
    is_long_tailed = world.str.contains("laplace|skewed")
    is_main = table["metric"].isin(MAIN_AT_ANY_SIZE) | (
        (rows >= 30) & ~world.str.contains("lognormal") & ~(is_long_tailed & (rows < 200))
    )
    adequate = np.where(table["design"].str.contains("autocorrelation"), 0.92, 0.93)
    return table.assign(
        is_main=is_main,
        floor=adequate - 2 * np.sqrt(adequate * (1 - adequate) / table["data_sets"]),
        width_ratio=table["auto_width"] / table["bca_width"].where(table["bca_width"] > 0),
        percentile_ratio=table["percentile_width"] / table["bca_width"].where(table["bca_width"] > 0),
    )


def _summary(table, key, title):
    groups = table.groupby(key, sort=False)
    shown = {"cells": groups.size()}
    for method in ("percentile", "bca", "auto"):
        shown[method] = percent(groups[method].mean()) + " (" + percent(groups[method].min()) + ")"
    shown["percentile width"] = groups["percentile_ratio"].median().map("{:.2f}".format)
    shown["auto width"] = groups["width_ratio"].median().map("{:.2f}".format)
    return markdown(pd.DataFrame(shown).rename_axis(title).reset_index())


def _cells(table, *more):
    cell = table["rows"].astype(str) + " rows; " + table["world"] + "; " + table["design"]
    cell = cell.where(table["question"] == "one model", table["question"] + "; " + cell)
    shown = {"cell": cell.str.removesuffix("; independent"), "metric": table["metric"]}
    shown |= {name: percent(table[name]) for name in ("percentile", "bca", "auto", "marked")}
    shown |= {name.replace("_", " and "): percent(table[name]) for name in more}
    return markdown(pd.DataFrame(shown | {"auto width": table["width_ratio"].map("{:.2f}".format)}))


def _false_differences(table):
    equal = table[table["question"].str.endswith(", equal")]
    called = (1 - equal[["percentile", "bca", "auto"]]).groupby(equal["question"], sort=False)
    shown = called.mean().apply(percent) + " (" + called.max().apply(percent) + ")"
    return markdown(shown.rename_axis("models").reset_index())


def with_tables(page, table):
    table = _judged(table)
    main = table[table["is_main"]]
    designs = {
        "independent": "independent rows",
        "panel": "panels",
        "cluster": "clusters",
        "autoc": "time",
        "weights": "weights",
    }
    kind = main["design"].str.extract(f"({'|'.join(designs)})")[0].map(designs)
    covering = table[table["auto"] >= 0.93]
    tables = {
        "metrics": _summary(main, "metric", "metric"),
        "designs": _summary(main, kind + np.where(main["question"] == "one model", "", ", paired"), "design"),
        "short": _cells(main[main["auto"] < main["floor"]]),
        "tails": _cells(table[~table["is_main"] & (table["auto"] < table["floor"])], "missed_unmarked"),
        "marked": _cells(covering[covering["marked"] >= 0.1]),
        "wide": _cells(
            table[(table["rows"] >= 200) & (table["bca"] >= 0.93) & (table["width_ratio"] > 1.15)]
        ),
        "equal": _false_differences(table),
    }
    return filled(page, tables)
