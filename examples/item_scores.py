"""Four code models on 164 problems, with ten samples each. The marks are simulated.

python examples/item_scores.py report.pdf
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit

import reportgen

rng = np.random.default_rng(0)
problems = pd.DataFrame({"problem": range(164), "topic": rng.choice(["strings", "lists", "maths"], 164)})
ease = rng.normal(0, 2.5, 164)
skills = {"large": (1.9, 0), "tuned": (1.2, 2), "base": (0.8, 0), "small": (-0.5, 0)}
logs = []
for model, (skill, at_maths) in skills.items():
    chance = expit(ease + skill + at_maths * (problems.topic == "maths") + rng.normal(0, 1.5, 164))
    logs += [problems.assign(model=model, passed=rng.random(164) < chance) for _sample in range(10)]

report = reportgen.audit(
    pd.concat(logs, ignore_index=True),
    item_score="passed",
    model_column="model",
    review="large",
    id="problem",
    by="topic",
    require="mean_score > base",
    title="Four code models",
)
print(report)
report.save(*sys.argv[1:] or ["item_scores.html"])
