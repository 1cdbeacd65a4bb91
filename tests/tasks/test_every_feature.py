"""Slices, weights, clusters, rivals, requirements, history and the formats, in each of these tasks."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import reportgen
from tests.render.reading import Page

pytestmark = pytest.mark.usefixtures("folder")
ROWS = 600


def items(rng, noise):
    ease = rng.normal(1.5, 1, ROWS)
    return {"item_score": {name: 1 * (ease - own > rng.normal(size=ROWS)) for name, own in noise.items()}}


def labels(rng, noise):
    has = rng.random((ROWS, 3)) < 0.3
    return {
        "truth": has,
        "score": {
            name: expit(2 * has - 1 + rng.normal(0, 0.6 + own, has.shape)) for name, own in noise.items()
        },
    }


def quantiles(rng, noise):
    centre = rng.normal(0, 3, ROWS)
    middles = {name: centre + rng.normal(0, own, ROWS) for name, own in noise.items()}
    models = {name: {0.1: own - 1.28, 0.5: own, 0.9: own + 1.28} for name, own in middles.items()}
    return {"truth": centre + rng.normal(size=ROWS), "quantile": models}


@pytest.mark.parametrize(
    ("world", "rule"), [(items, "mean_score > old"), (labels, "f1_micro > old"), (quantiles, "pinball < old")]
)
def test_all_together(world, rule, command):
    def run(seed, noise):
        rng = np.random.default_rng(seed)
        table = pd.DataFrame(
            {
                "part": rng.choice(list("ab"), ROWS),
                "w": rng.uniform(1, 2, ROWS),
                "site": np.arange(ROWS) // 3,
                "day": np.arange(ROWS) // 6,
                "fold": np.arange(ROWS) % 5,
            }
        )
        options = {
            "by": "part",
            "weight": "w",
            "cluster": "site",
            "time": "day",
            "watch": "part",
            "history": "runs",
        }
        options |= {} if world is items else {"search": "part,fold"}
        return reportgen.audit(
            table, **world(rng, {"new": noise, "old": 1.5, "older": 2}), require=rule, **options
        )

    first, second = run(0, 0), run(1, 1.5)
    assert first.verdict == "pass" and first.slice_gaps and first.ranking[0].model == "new"
    assert "performance-drop" in [finding.code for finding in second.findings]
    second.save("r.html", "r.md", "r.xml", "r.json")
    assert reportgen.load("r.json").result == second.result
    assert command("history", "runs", "--out", "h.html").status == 0
    assert Page(Path("r.html").read_text(encoding="utf-8")).all("section")
    assert not re.search(r"class|true case|flag", Path("r.md").read_text(encoding="utf-8"))
