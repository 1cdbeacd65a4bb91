"""Draws what a user might bring: a task, a table with or without faults, options, and perhaps a past.

A situation holds the facts in their plainest form, one row a case. A new option joins `_draw_options`.
"""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn.linear_model import LinearRegression, LogisticRegression

TASKS = ("probabilities", "labels", "classes", "numbers", "marks", "tags", "quantiles")
_RECIPES = {
    "probabilities": LogisticRegression(),
    "classes": LogisticRegression(),
    "numbers": LinearRegression(),
}
LONE_CATEGORY = "Zanzibar"
LONE_NUMBER = 91_357.0
"""Each stands in a single row of every table, so neither may appear in a report."""


@dataclass
class Situation:
    task: str
    table: pd.DataFrame
    truth: list[str]
    """The columns of the truth: none for marks, and several for tags."""
    role: str
    """The option that names the predictions."""
    models: dict[str, list[str]]
    """Each model's columns. The first is under review."""
    columns: dict[str, str]
    """The other options that name a column."""
    options: dict
    """Those that name none."""
    earlier: list[pd.DataFrame] = field(default_factory=list)
    """The tables of earlier runs, oldest first."""
    is_reference: bool = False
    """The one earlier table is given as the reference, and not through a history."""

    def __repr__(self):
        past = "a reference" if self.is_reference else f"{len(self.earlier)} earlier runs"
        told = (f"{len(self.table)} rows of {self.task}", list(self.models), self.columns, self.options, past)
        return ", ".join(map(str, told))


@dataclass
class Population:
    """How the rows come about. Today's and the earlier ones differ only in `noise` and `shift`."""

    rows: int
    decimals: int
    """Of the signal. Coarse predictions make many rows alike, which counts can then group."""
    groups: int
    group_effect: float
    bias: float
    weak_slice: bool
    gaps: float
    noise: float = 0.0
    shift: float = 0.0


def draw_situation(seed):
    rng = np.random.default_rng([24, seed])
    task = TASKS[seed % len(TASKS)]
    population = Population(
        rows=int(rng.choice([40, 300, 1200, 4000], p=[0.1, 0.3, 0.35, 0.25])),
        decimals=int(rng.choice([0, 1, 3])),
        groups=int(rng.choice([0, 0, 12, 60])),
        group_effect=float(rng.choice([0, 0.8])),
        bias=float(rng.choice([0, 0, 0.15, 0.8])),
        weak_slice=rng.random() < 0.25,
        gaps=float(rng.choice([0, 0, 0, 0.02])),
    )
    past = rng.choice(["none", "reference", "history"], p=[0.5, 0.25, 0.25])
    earlier_runs = {"none": 0, "reference": 1, "history": int(rng.integers(1, 3))}[past]
    earlier = [_draw_table(rng, task, population) for _ in range(earlier_runs)]
    population.noise, population.shift = float(rng.choice([0, 0, 1.5])), float(rng.choice([0, 0, 1.0]))
    table = _draw_table(rng, task, population)

    names = ["new", "old"] if rng.random() < 0.4 else ["new"]
    models = {name: [column for column in table if column.startswith(name)] for name in names}
    truth = [column for column in table if column.startswith("truth")]
    columns, options = _draw_options(rng, task, population, has_past=bool(earlier), has_rival=len(names) > 1)
    if "exposure" in columns:  # the predictions become rates
        table, *earlier = (one.assign(truth=one.truth * one.years) for one in (table, *earlier))
    used = [*truth, *(column for own in models.values() for column in own), *columns.values()]
    used = list(dict.fromkeys(used + ["group"] * bool(population.groups)))
    role = {"probabilities": "score", "classes": "score", "marks": "item_score", "quantiles": "quantile"}
    return Situation(
        task,
        table[used],
        truth,
        role.get(task, "pred"),
        models,
        columns,
        options,
        [one[used] for one in earlier],
        is_reference=past == "reference",
    )


def _draw_options(rng, task, population, has_past, has_rival):
    """Returns the options that name a column, and the others."""
    columns, options = {}, {"resamples": 400}

    def sometimes(chance):
        return rng.random() < chance

    if sometimes(0.5):
        columns["by"] = "region"
    if population.groups and sometimes(0.5):
        columns["cluster"] = "group"
    if sometimes(0.2):
        columns["weight"] = "weight"
    if sometimes(0.15):
        columns["time"] = "day"
    if has_past and sometimes(0.6):
        columns["watch"] = str(rng.choice(["income", "region"]))
    if task != "marks" and sometimes(0.15):
        columns["search"] = "income"
    if sometimes(0.15):
        columns["where"] = "channel"
    if task in ("probabilities", "labels") and sometimes(0.2):
        columns["protected"], options["favourable"] = "sex", "unflagged"
    if task in ("probabilities", "labels") and sometimes(0.2):
        options["cost"] = "fn=5,fp=1"
    if task == "probabilities" and sometimes(0.3):
        options["threshold"] = 0.3
    if task in _RECIPES and sometimes(0.15):
        columns["features"] = "input"
        options |= {"estimator": {"recipe": _RECIPES[task]}, "refits": 10, "jobs": 1}
        options["review"] = str(rng.choice(["new", "recipe"]))
    if sometimes(0.1):
        options["method"] = "bca"
    if sometimes(0.1):
        options["confidence"] = 0.9
    if task in ("probabilities", "labels") and sometimes(0.15):
        options["class_names"] = "0=kept,1=lost" if task == "probabilities" else "no=kept,yes=lost"
    if task == "probabilities" and sometimes(0.4):
        columns["grade"] = "rating"
    if sometimes(0.2):
        options["mistakes"] = "mistakes.csv"
    if task in ("probabilities", "labels") and "estimator" not in options and sometimes(0.3):
        columns["follow_up"], options["horizon"] = "years", 3
    if task == "numbers" and "search" not in columns and sometimes(0.4):
        columns["exposure"] = "years"
    if "estimator" in options and task != "classes" and sometimes(0.6):
        columns["monotone"] = "input"
    if "estimator" in options and sometimes(0.3):
        options["explain"] = int(rng.choice([0, 1]))
    if has_rival and "estimator" not in options and sometimes(0.25):
        options["runs"] = "new=new,old"
    if task == "marks" and not has_rival and sometimes(0.5):
        columns["checked"] = "people"
    if task == "marks" and not has_rival and sometimes(0.5):
        columns["measure"] = "input"
    if "mistakes" in options:  # it takes no draw of its own, which would move every later one
        options["comment"] = "conclusion" if has_past else "slices"
    if "confidence" in options or "cost" in options:  # nor does this
        options["standard"] = ["tripod", "ai-act"]
    return columns, options


def _draw_table(rng, task, population):
    n = population.rows
    region = rng.choice(["north", "south", "west"], n, p=[0.5, 0.3, 0.2]).astype(object)
    region[0] = LONE_CATEGORY
    group = rng.integers(0, max(population.groups, 1), n)
    table = pd.DataFrame(
        {
            "region": region,
            "group": [f"g{number}" for number in group],
            "weight": rng.choice([1.0, 2.0, 5.0], n),
            "day": np.sort(rng.integers(0, 40, n)),
            "income": np.r_[LONE_NUMBER, (10 * rng.normal(5 + population.shift, 1, n - 1)).round(-1)],
            "channel": rng.choice(["web", "test"], n, p=[0.9, 0.1]),
            "sex": rng.choice(["f", "m"], n),
        }
    )
    table["years"] = 1 + np.arange(n) % 4
    signal = rng.normal(0, 1.3, (n, 3))
    noise = np.where(population.weak_slice & (region == "west"), 3.0, population.noise)[:, None]
    of_group = rng.normal(0, population.group_effect * bool(population.groups), (group.max() + 1, 3))[group]
    seen = {
        "new": signal + population.bias + of_group + noise * rng.normal(size=(n, 3)),
        "old": signal + 0.8 * rng.normal(size=(n, 3)),
    }
    seen = {name: values.round(population.decimals) for name, values in seen.items()}
    table = table.assign(input=signal[:, 0].round(population.decimals), **_OUTCOMES[task](rng, signal, seen))
    table["rating"] = np.array(list("ABCD"))[np.searchsorted([-1, 0, 1.5], seen["new"][:, 0])]
    if population.gaps and task != "tags":
        is_gap = rng.random(n) < population.gaps
        for column in (column for column in table if column.startswith("new")):
            table[column] = table[column].mask(is_gap)
    return table


def _happens(rng, log_odds):
    return (rng.random(log_odds.shape) < expit(log_odds)).astype(int)


def _probabilities(rng, signal, seen):
    risks = {name: expit(values[:, 0] - 1).round(6) for name, values in seen.items()}
    return {"truth": _happens(rng, signal[:, 0] - 1), **risks}


def _labels(rng, signal, seen):
    labels = {name: np.where(values[:, 0] > 0, "yes", "no") for name, values in seen.items()}
    return {"truth": np.where(_happens(rng, 2 * signal[:, 0]), "yes", "no"), **labels}


def _classes(rng, signal, seen):
    truth = np.array(["ant", "bee", "cat"])[(signal + rng.gumbel(size=signal.shape)).argmax(axis=1)]
    chances = {
        f"{name}_{label}": softmax(values, axis=1)[:, place]
        for name, values in seen.items()
        for place, label in enumerate(["ant", "bee", "cat"])
    }
    return {"truth": truth, **chances}


def _amounts(rng, signal):
    return (20.25 + signal[:, 0] + rng.normal(size=len(signal))).round(0) + 0.5


def _numbers(rng, signal, seen):
    return {"truth": _amounts(rng, signal), **{name: 20.75 + values[:, 0] for name, values in seen.items()}}


def _marks(rng, signal, seen):
    errors = {name: np.abs(values[:, 0] - signal[:, 0]) for name, values in seen.items()}
    marks = {name: _happens(rng, 1.5 + signal[:, 1] - error) for name, error in errors.items()}
    people = marks["new"] * (signal[:, 2] > -1.5)
    return {**marks, "people": np.where(np.arange(len(people)) % 3, np.nan, people)}


def _tags(rng, signal, seen):
    columns = {
        "truth": _happens(rng, 2 * signal),
        **{name: 1 * (values > 0) for name, values in seen.items()},
    }
    return {
        f"{name}_{tag}": values[:, place]
        for name, values in columns.items()
        for place, tag in enumerate(["rust", "dent", "leak"])
    }


def _quantiles(rng, signal, seen):
    bounds = {
        f"{name}_{side}": 20.75 + values[:, 0] + margin
        for name, values in seen.items()
        for side, margin in (("low", -1.35), ("high", 1.35))
    }
    return {"truth": _amounts(rng, signal), **bounds}


_OUTCOMES = {
    "probabilities": _probabilities,
    "labels": _labels,
    "classes": _classes,
    "numbers": _numbers,
    "marks": _marks,
    "tags": _tags,
    "quantiles": _quantiles,
}
