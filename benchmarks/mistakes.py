"""Does the list of mistakes find wrong labels? Run it as `python -m benchmarks.mistakes`."""

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

import reportgen
from benchmarks.markdown import filled, markdown
from benchmarks.study import DOCS

_RECIPES = {
    "logistic regression": LogisticRegression(max_iter=300),
    "5 nearest neighbours": KNeighborsClassifier(),
    "one tree": DecisionTreeClassifier(),
}


def share_found(recipe, seed, refits=30):
    """Returns the share of changed labels among as many of the worst rows."""
    pixels, digit = load_digits(return_X_y=True)
    rng = np.random.default_rng(seed)
    changed = rng.choice(len(digit), round(0.05 * len(digit)), replace=False)
    digit[changed] = (digit[changed] + rng.integers(1, 10, len(changed))) % 10
    worst = reportgen.mistakes(pixels / 16, digit, estimator=recipe, refits=refits, jobs=1, quiet=True)
    return np.isin(worst.index[: len(changed)], changed).mean()


def digits():
    for name, recipe in _RECIPES.items():
        shares = [share_found(recipe, seed) for seed in range(5)]
        yield {
            "recipe, with 30 refits": name,
            "mean": f"{np.mean(shares):.0%}",
            "lowest": f"{min(shares):.0%}",
        }


if __name__ == "__main__":
    print(table := markdown(pd.DataFrame(digits())))
    page = DOCS.parent / "mistakes.md"
    page.write_text(filled(page.read_text(encoding="utf-8"), {"digits": table}), encoding="utf-8")
