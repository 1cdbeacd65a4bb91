"""Made-up tables and models of many shapes, for timing."""

import numpy as np
import pandas as pd
from scipy.special import expit, softmax


def binary(rows, models=1, decimals=6):
    rng = np.random.default_rng(rows)
    truth, shared = (rng.random(rows) < 0.3).astype(int), rng.normal(size=rows)
    names = ["score", *(f"score{k}" for k in range(1, models))]
    noisy = (1.5 * (truth - 0.5) + 0.8 * shared + 0.6 * rng.normal(size=rows) for _ in names)
    scores = {name: expit(1.5 * raw - 0.85).round(decimals) for name, raw in zip(names, noisy, strict=True)}
    return pd.DataFrame({"truth": truth, **scores})


def labels(rows, classes):
    rng = np.random.default_rng(rows)
    truth = rng.integers(classes, size=rows)
    pred = np.where(rng.random(rows) < 0.8, truth, rng.integers(classes, size=rows))
    names = np.array([f"class{k}" for k in range(classes)])
    return pd.DataFrame({"truth": names[truth], "pred": names[pred]})


def probabilities(rows, classes):
    rng = np.random.default_rng(rows)
    truth, raw = rng.integers(classes, size=rows), rng.normal(size=(rows, classes))
    raw[np.arange(rows), truth] += 2
    names = np.array([f"class{k}" for k in range(classes)])
    return pd.DataFrame(softmax(2 * raw, axis=1).round(6), columns=names).assign(truth=names[truth])


def regression(rows):
    rng = np.random.default_rng(rows)
    pred = rng.normal(50, 10, rows)
    return pd.DataFrame({"truth": pred + rng.normal(0, 5, rows), "pred": pred}).round(4)


def with_context(table):
    """Adds a region of 50, a patient of about ten rows, a date and a weight."""
    rng, rows = np.random.default_rng(1), len(table)
    return table.assign(
        region=np.array([f"region {k}" for k in range(50)])[rng.integers(50, size=rows)],
        patient=rng.integers(rows // 10, size=rows),
        day=pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(rng.integers(700 * 24, size=rows)), "h"),
        weight=rng.lognormal(0, 0.5, rows).round(3),
    )


def wide(rows):
    filler = np.random.default_rng(2).integers(1000, size=(rows, 498), dtype=np.int16)
    return pd.concat([pd.DataFrame(filler).add_prefix("x"), binary(rows)], axis=1)


def training(rows):
    rng = np.random.default_rng(rows)
    features = pd.DataFrame(rng.normal(size=(rows, 6)).round(4)).add_prefix("x")
    return features.assign(
        truth=(features["x0"] + features["x1"] ** 2 + rng.normal(size=rows) > 1).astype(int)
    )


def forest():
    from sklearn.ensemble import RandomForestClassifier

    table = training(1500)
    return RandomForestClassifier(500, max_depth=8, random_state=0).fit(
        table.drop(columns="truth"), table["truth"]
    )


def logistic():
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression()


def expected_cost(truth, score):
    return np.mean(np.where(truth == 1, 5 * (score < 0.5), score >= 0.5))


def customers(rows):
    """Predictions beside an id, twelve measurements and eight categories."""
    rng, table = np.random.default_rng([rows, 3]), binary(rows)
    amounts = {f"amount{k}": rng.lognormal(3, 1, rows).round(2) for k in range(12)}
    kinds = {f"kind{k}": np.char.add("k", rng.integers(2 + 3 * k, size=rows).astype(str)) for k in range(8)}
    return table.assign(id=np.char.add("c", rng.permutation(rows).astype(str)), **amounts, **kinds)


def folds(rows):
    """Three models under five folds, repeated twice."""
    case = np.arange(rows) % (rows // 2)
    table = binary(rows // 2, 3).iloc[case].reset_index(drop=True)
    repeat = np.arange(rows) // (rows // 2)
    return table.assign(id=case, repeat=repeat, fold=case // (1 + 4 * repeat) % 5)


def long(rows):
    return binary(rows // 5, 5).reset_index(names="id").melt(["id", "truth"], var_name="name", value_name="p")


def counted(rows):
    return binary(rows).assign(n=np.random.default_rng(4).geometric(0.02, rows))


def marks(rows):
    """Five systems, each with four samples of each item."""
    rng, levels = np.random.default_rng(rows), [list("abcde"), range(rows // 20), range(4)]
    table = pd.MultiIndex.from_product(levels, names=["system", "item", "turn"]).to_frame(index=False)
    return table.assign(mark=1 * (rng.random(rows) < expit(rng.normal(0, 2, rows // 20)[table["item"]])))


def tags(rows):
    """Twenty labels, written as a|b."""
    rng, names = np.random.default_rng(rows), np.array([f"tag{k}" for k in range(20)])
    truth = rng.random((rows, 20)) < np.linspace(0.02, 0.3, 20)
    truth[np.arange(rows), rng.integers(20, size=rows)] = True
    sides = {"truth": truth, "pred": truth ^ (rng.random((rows, 20)) < 0.05)}
    return pd.DataFrame({name: ["|".join(names[row]) for row in side] for name, side in sides.items()})


def quantiles(rows):
    table = regression(rows)
    return table.assign(low=table["pred"] - 6.4, high=table["pred"] + 6.4).round(4)


def patients(rows):
    """A five-year risk, with follow-up that ends at random for about a third."""
    rng = np.random.default_rng(rows)
    hazard = rng.lognormal(-3, 0.8, rows)
    event, lost = rng.exponential(1 / hazard), rng.uniform(0, 12, rows)
    columns = {
        "truth": 1 * (event < lost),
        "years": np.minimum(event, lost),
        "score": 1 - np.exp(-5 * hazard),
    }
    return pd.DataFrame(columns).round(5)


def policies(rows):
    rng = np.random.default_rng(rows)
    years, rate = rng.uniform(0.05, 1, rows).round(3), rng.lognormal(-1.5, 0.6, rows).round(5)
    return pd.DataFrame({"truth": rng.poisson(years * rate), "years": years, "pred": rate})


def graded(rows):
    table = binary(rows)
    return table.assign(grade=np.array(list("ABCDEFGHIJ"))[(table["score"] * 9.99).astype(int)])


def judged(rows):
    """A judge's marks, of which people have checked a tenth."""
    rng = np.random.default_rng(rows)
    people = rng.random(rows) < 0.7
    judge = people ^ (rng.random(rows) < 0.1)
    return pd.DataFrame({"judge": 1 * judge, "people": np.where(np.arange(rows) % 10, np.nan, people)})


def features(rows):
    """Thirty inputs, of which the truth depends on three."""
    rng = np.random.default_rng(rows)
    table = pd.DataFrame(rng.normal(size=(rows, 30)).round(4)).add_prefix("x")
    signal = table["x0"] + table["x1"] * table["x2"]
    return table.assign(truth=(signal + rng.normal(size=rows) > 0).astype(int))


def booster():
    from sklearn.ensemble import HistGradientBoostingClassifier

    table = features(2000)
    return HistGradientBoostingClassifier(random_state=0).fit(table.drop(columns="truth"), table["truth"])


def wrapped_auc(truth, score):
    from sklearn.metrics import roc_auc_score

    return roc_auc_score(truth, score)
