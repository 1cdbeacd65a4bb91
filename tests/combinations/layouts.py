"""The ways in which the same facts can be laid out for an audit.

Each layout takes a situation, one of its tables and a folder. It returns the keywords of `audit` that say
where everything is, with the table itself under `data`.
"""

import uuid
from contextlib import nullcontext
from unittest import mock

import duckdb
import pandas as pd

import reportgen

OTHER_NAMES = (
    {"group": "customer", "region": "hospital", "income": "patient_id", "day": "fold", "weight": "w"},
    {"group": "患者", "region": "Gebiet", "income": "store", "sex": "user", "channel": "id"},
    {"group": "site", "region": "customer_id", "income": "x1", "day": "t", "truth": "Y"},
)


def _keywords(situation, name_of=lambda column: column):
    def joined(columns):
        return ",".join(map(name_of, columns))

    if situation.role == "quantile":
        models = {
            name: {0.1: name_of(low), 0.9: name_of(high)} for name, (low, high) in situation.models.items()
        }
    else:
        models = {name: joined(columns) for name, columns in situation.models.items()}
    keywords = {option: name_of(column) for option, column in situation.columns.items()}
    if "where" in keywords:
        keywords["where"] += "!=test"
    if "monotone" in keywords:
        keywords["monotone"] += "=up"
    return {"truth": joined(situation.truth) or None, situation.role: models, **keywords}


def _with_ids(table):
    """Each table's cases are its own, so no two runs share an id."""
    run = pd.util.hash_pandas_object(table).sum() % 10**6
    return table.assign(case=[f"{run}-{row}" for row in range(len(table))])


def rows(situation, table, folder):
    return {"data": table, **_keywords(situation)}


def another_order(situation, table, folder):
    return {"data": table.sample(frac=1, random_state=1)[table.columns[::-1]], **_keywords(situation)}


def other_names(situation, table, folder):
    names = OTHER_NAMES[len(repr(situation.columns)) % len(OTHER_NAMES)]
    return {"data": table.rename(columns=names), **_keywords(situation, lambda name: names.get(name, name))}


def text_file(situation, table, folder):
    file = folder / f"{uuid.uuid4().hex}.csv"
    table.to_csv(file, sep=";", index=False)
    return {"data": file, **_keywords(situation)}


def counts(situation, table, folder):
    counted = table.value_counts(dropna=False, sort=False).reset_index(name="n")
    return {"data": counted, "count": "n", **_keywords(situation)}


def large_counts(situation, table, folder):
    """As `counts`, but `audit_in` has them carried as weights, as those of millions of rows are."""
    return counts(situation, table, folder)


def on_an_engine(situation, table, folder):
    """`audit_in` has DuckDB count the rows, as it does those of a large table."""
    return {"data": duckdb.connect().from_df(table), **_keywords(situation)}


def two_files(situation, table, folder):
    table = _with_ids(table)
    truths = table[["case", *situation.truth]].sample(frac=1, random_state=2)
    return {"data": table.drop(columns=situation.truth), "truth_from": truths, "id": "case"} | _keywords(
        situation
    )


def long_table(situation, table, folder):
    names = {own: name for name, (own,) in situation.models.items()}
    table = _with_ids(table)
    long = table.melt([c for c in table if c not in names], var_name="system", value_name="output")
    shape = {"data": long.replace({"system": names}), "model_column": "system", "id": "case"}
    return _keywords(situation) | shape | {situation.role: "output", "review": "new"}


def layouts_for(situation):
    """Returns those that can hold the situation, other than `rows`."""
    if "estimator" in situation.options:  # another order would hold out other rows
        return [other_names, text_file]
    layouts = [another_order, other_names, text_file, counts, large_counts, on_an_engine]
    # A reference is one table, which holds its own truth.
    if situation.truth and not situation.is_reference:
        layouts.append(two_files)
    if all(len(columns) == 1 for columns in situation.models.values()):
        layouts.append(long_table)
    return layouts


def audit_in(layout, situation, folder, **options):
    """Returns today's report, after the earlier runs, all laid out in the same way."""
    options = situation.options | {"quiet": True} | options
    if "mistakes" in options:
        options["mistakes"] = folder / options["mistakes"]
    if "comment" in options:
        (folder / "opinion.md").write_text("I have read it.")
        options["comment"] = {options["comment"]: folder / "opinion.md"}
    as_weights = mock.patch.multiple("reportgen.inputs.shapes.counts", MOST_REPEATED=0, _MOST_COPIES_IN_ALL=0)
    as_large = mock.patch("reportgen.inputs.limits.MOST_COLLECTED", 0)
    with {large_counts: as_weights, on_an_engine: as_large}.get(layout, nullcontext()):
        if situation.is_reference:
            options["reference"] = layout(situation, situation.earlier[0], folder)["data"]
        elif situation.earlier:
            options["history"] = folder / uuid.uuid4().hex
            for table in situation.earlier:
                reportgen.audit(**layout(situation, table, folder), **options | {"require": None})
        return reportgen.audit(**layout(situation, situation.table, folder), **options)
