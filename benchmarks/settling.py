"""How much evidence does a pass need? `python -m benchmarks.settling [--scale 1]`.

It writes the tables of docs/studies/settling.md.
"""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri, softmax
from scipy.stats import rankdata
from scipy.stats import t as student
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score
from sklearn.tree import DecisionTreeRegressor

import reportgen
from benchmarks.real_data.populations import SOURCES, rows_of
from benchmarks.study import audit, main, repeated


def risks(rng, rows, mean=-1.0, spread=1.2):
    """Return a table with exact probabilities, and columns that have nothing to do with the errors."""
    risk = expit(rng.normal(mean, spread, rows))
    columns = {"site": rng.choice(list("abcd"), rows), "sex": rng.choice(["f", "m"], rows)}
    return pd.DataFrame({"y": rng.random(rows) < risk, "p": risk, "day": np.arange(rows), **columns})


def of_risks(rng, rows, **options):
    return audit(risks(rng, rows), "y", score="p", metric="roc_auc", resamples=200, **options)


def of_rare_events(rng, rows):
    return audit(risks(rng, rows, -3, 1), "y", score="p", metric="roc_auc", resamples=200)


def of_weighted_rows(rng, rows):
    return of_risks(rng, rows, weight=rng.lognormal(0, 0.6, rows))


def of_repeated_cases(rng, rows):
    table = risks(rng, rows // 3).rename_axis("case").reset_index()
    return audit(pd.concat([table] * 3), "y", score="p", metric="roc_auc", cluster="case", resamples=200)


def of_three_classes(rng, rows):
    score = softmax(rng.normal(0, 1.5, (rows, 3)), axis=1)
    truth = (rng.random((rows, 1)) > score.cumsum(axis=1)).sum(axis=1)
    return audit(truth=truth, score=score, classes=[0, 1, 2], metric="accuracy", resamples=200)


def of_sites(rng, rows):
    return of_risks(rng, rows, by="site")


def of_sexes(rng, rows):
    return of_risks(rng, rows, protected="sex", favourable="unflagged")


def of_days(rng, rows):
    return of_risks(rng, rows, time="day")


def of_a_weak_score(rng, rows):
    return audit(risks(rng, rows, 0, 0.3), "y", score="p", metric="roc_auc", resamples=200)


def of_numbers(rng, rows):
    pred = rng.normal(0, 2, rows)
    return audit(truth=pred + rng.normal(size=rows), pred=pred, metric="mae", resamples=200)


def of_ranges(rng, rows):
    centre = rng.normal(0, 2, rows)
    table = pd.DataFrame({"y": centre + rng.normal(size=rows)})
    table = table.assign(low=centre + ndtri(0.05), high=centre + ndtri(0.95))
    return audit(table, "y", quantile={0.05: "low", 0.95: "high"}, resamples=200)


CASES = (
    ("miscalibrated", "risks", of_risks, 300),
    ("miscalibrated", "risks", of_risks, 1000),
    ("miscalibrated", "rare events", of_rare_events, 1000),
    ("miscalibrated", "weighted rows", of_weighted_rows, 1000),
    ("miscalibrated", "each case three times", of_repeated_cases, 1500),
    ("miscalibrated", "three classes", of_three_classes, 1000),
    ("weak-slice", "four sites", of_sites, 1000),
    ("slice-miscalibrated", "four sites", of_sites, 500),
    ("group-disparity", "two groups", of_sexes, 1000),
    ("performance-shift", "risks", of_days, 1000),
    ("inverted-score", "an AUC of 0.58", of_a_weak_score, 100),
    ("systematic-error", "normal errors", of_numbers, 40),
    ("undercovering-range", "90% ranges", of_ranges, 100),
)
MOST_ROWS = 200_000


def check_of(result, code):
    return next(check for check in result.checks if check.code == code)


class Trial:
    """One audit, and where its check is undecided a fresh one with the rows that it asks for."""

    def __init__(self, code, make):
        self.code, self.make, self.__name__ = code, make, f"{code} {make.__name__}"

    def __call__(self, rng, rows):
        first = check_of(self.make(rng, rows), self.code)
        asked = first.rows_to_settle
        then = check_of(self.make(rng, min(asked, MOST_ROWS)), self.code).status if asked else None
        return {
            "undecided": first.status == "undecided",
            "asked": asked,
            "passes": then and then == "passed",
            "fires": then and then == "fired",
        }


def settling(scale):
    for code, data, make, rows in CASES:
        runs = repeated(Trial(code, make), round(60 * scale), rows)
        yield {
            "check": code,
            "data": data,
            "rows": f"{rows:,}",
            "undecided": f"{runs['undecided'].mean():.0%}",
            "with a number": f"{runs['asked'].count() / runs['undecided'].sum():.0%}",
            "rows asked for": f"{runs['asked'].median():,.0f}",
            "then passes": f"{runs['passes'].mean():.0%}",
            "then fires": f"{runs['fires'].mean():.0%}",
        }


def delong_z(truth, first, second):
    """Return the z of DeLong's test for the difference of two AUCs on the same rows."""
    variance = 0
    for own in (truth, ~truth):
        first_place, second_place = (
            (rankdata(score)[own] - rankdata(score[own])) / (~own).sum() for score in (first, second)
        )
        variance += np.var(first_place - second_place, ddof=1) / own.sum()
    return (roc_auc_score(truth, first) - roc_auc_score(truth, second)) / np.sqrt(variance)


def against_old(rng, rows, old_noise, others):
    """The other models are as good as the new one, so that they too compete for the ranking."""
    truth = rng.random(rows) < 0.3
    signal = 1.4 * truth + rng.normal(size=rows)
    noises = {"new": 0.6, "old": old_noise} | {f"other{place}": 0.6 for place in range(others)}
    scores = {name: signal + rng.normal(0, noise, rows) for name, noise in noises.items()}
    result = audit(truth=truth, score=scores, metric="roc_auc", require="roc_auc > old", resamples=1000)
    return {
        "passes": result.verdict == "pass",
        "DeLong": delong_z(truth, scores["new"], scores["old"]) > 1.96,
        "left out": not next(ranked for ranked in result.ranking if ranked.model == "new").could_be_best,
    }


def rivals(scale):
    for rows, old_noise, others in ((1000, 0.9, 0), (1000, 0.9, 4), (200, 1.2, 4), (1000, 0.6, 4)):
        runs = repeated(against_old, round(200 * scale), rows, old_noise, others).mean()
        yield {
            "rows": f"{rows:,}",
            "old is": "worse" if old_noise > 0.6 else "as good",
            "models": others + 2,
            "passes": f"{runs['passes']:.1%}",
            "DeLong's test": f"{runs['DeLong']:.1%}",
            "new is ruled out as the best": f"{runs['left out']:.1%}",
        }


def cross_validated(features, truth, recipe, folds, rng, metric):
    """Return the score's interval with --fold and without, and the corrected t's margin over the folds."""
    fold, pred = rng.permutation(len(truth)) % folds, np.empty(len(truth))
    for scored in (fold == number for number in range(folds)):
        pred[scored] = recipe.fit(features[~scored], truth[~scored]).predict(features[scored])
    given = {"score": pred} if metric == "roc_auc" else {"pred": pred}
    result = audit(truth=truth, fold=fold, metric=metric, resamples=300, **given)
    of_rows = reportgen.interval(metric, truth, pred, resamples=300, jobs=1)
    spread = np.std(np.array(result.folds.scores[0].values, dtype=float), ddof=1)
    margin = student.ppf(0.975, folds - 1) * spread * np.sqrt(1 / folds + 1 / (folds - 1))
    ours = result.estimate(metric)
    return ours.value, *of_rows.ends, ours.value - margin, ours.value + margin, *ours.ends


def folds(scale):
    """No constant was set on these tables. The truth is the mean score over all the samples."""
    recipes = {"linear": Ridge(), "tree": DecisionTreeRegressor(min_samples_leaf=5, random_state=0)}
    for name, count in (("hotel rates", 5), ("wages", 10), ("customer churn", 5), ("deaths", 10)):
        source = next(source for source in SOURCES if source.name == name)
        features, truth, _cluster = rows_of(source)
        metric = "mae" if source.task == "regression" else "roc_auc"
        for kind, recipe in recipes.items():
            rng = np.random.default_rng(0)
            samples = (rng.choice(len(truth), 400, replace=False) for _audit in range(round(100 * scale)))
            values, *ends = np.transpose(
                [cross_validated(features[rows], truth[rows], recipe, count, rng, metric) for rows in samples]
            )
            row = {"table": name, "metric": metric, "recipe": kind, "folds": count}
            for method, low, high in zip(
                ("rows", "corrected t", "reported"), ends[::2], ends[1::2], strict=True
            ):
                covers = np.mean((low <= values.mean()) & (values.mean() <= high))
                row[method] = f"{covers:.0%} ({np.median((high - low) / (ends[1] - ends[0])):.2f})"
            yield row


if __name__ == "__main__":
    main("settling.md", settling, rivals, folds)
