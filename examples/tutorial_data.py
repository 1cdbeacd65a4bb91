"""Write the made-up loans of docs/tutorial.md to the folder `loans`: python examples/tutorial_data.py

There is a file for each of four months. The model is sound in the first three. In April one of its inputs
breaks, and its predictions are mostly noise.
"""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 2000
SHARE_OF_SIGNAL = {"2026-01": 1.0, "2026-02": 1.0, "2026-03": 1.0, "2026-04": 0.5}


def month_of_loans(rng: np.random.Generator, share_of_signal: float) -> pd.DataFrame:
    danger = rng.normal(size=ROWS)

    def risk(share: float) -> np.ndarray:
        seen = share * danger + np.sqrt(1 - share**2) * rng.normal(size=ROWS)
        return 1 / (1 + np.exp(1.5 - 1.6 * seen))

    return pd.DataFrame(
        {
            "defaulted": (rng.random(ROWS) < risk(1.0)).astype(int),
            "risk": risk(share_of_signal).round(4),
            "old_risk": risk(0.85).round(4),
            "region": rng.choice(["north", "south", "west"], ROWS),
        }
    )


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    Path("loans").mkdir(exist_ok=True)
    for month, share in SHARE_OF_SIGNAL.items():
        month_of_loans(rng, share).to_csv(f"loans/{month}.csv", index=False)
        print(f"loans/{month}.csv")
