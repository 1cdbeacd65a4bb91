"""Twelve weekly files of 2,000 rows, with accuracy falling from 0.90 to 0.85 in week nine.

python twelve_weeks.py FOLDER         runs audit.toml on each week there, then draws the history
python twelve_weeks.py --seeds 200    counts how often each week is flagged
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

ROWS = 2000
ACCURACY = [0.90] * 8 + [0.85] * 4
DROP_WEEK = 9
FIRST_MONDAY = datetime(2026, 1, 5, 6, tzinfo=UTC)


def week_of_predictions(accuracy, rng):
    churned = rng.random(ROWS) < 0.3
    predicted = churned == (rng.random(ROWS) < accuracy)
    plan = rng.choice(["basic", "plus", "family"], ROWS)
    return pd.DataFrame({"churned": churned.astype(int), "predicted": predicted.astype(int), "plan": plan})


def replay(folder):
    """Run the command as cron would have; returns each week's exit status."""
    (folder / "data").mkdir(parents=True)
    shutil.copy(Path(__file__).with_name("audit.toml"), folder)
    command, rng, statuses = [sys.executable, "-m", "reportgen"], np.random.default_rng(0), []
    for week, accuracy in enumerate(ACCURACY):
        monday = FIRST_MONDAY + timedelta(weeks=week)
        week_of_predictions(accuracy, rng).to_csv(folder / f"data/{monday:%G-W%V}.csv", index=False)
        clock = os.environ | {"SOURCE_DATE_EPOCH": str(int(monday.timestamp()))}
        statuses.append(subprocess.run([*command, "run", "--quiet"], cwd=folder, env=clock).returncode)
        print(f"week {week + 1:2}: exit status {statuses[-1]}", flush=True)
    subprocess.run([*command, "history", "history", "--out", "reports/index.html"], cwd=folder, check=True)
    return statuses


def flagged_weeks(seed):
    """The weeks that get `performance-drop`, with every metric on and the default headline."""
    rng, flagged = np.random.default_rng(seed), []
    with tempfile.TemporaryDirectory() as history:
        for week, accuracy in enumerate(ACCURACY, start=1):
            table = week_of_predictions(accuracy, rng)
            report = reportgen.audit(table, "churned", pred="predicted", history=history)
            if any(finding.code == "performance-drop" for finding in report.findings):
                flagged.append(week)
    return flagged


def alarm_rates(seeds):
    """The share of drops that were flagged, and of the quiet weeks between the first and the drop."""
    weeks = [week for seed in range(seeds) for week in flagged_weeks(seed)]
    return weeks.count(DROP_WEEK) / seeds, sum(week < DROP_WEEK for week in weeks) / (seeds * (DROP_WEEK - 2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("folder", nargs="?", type=Path, help="a new folder")
    choice.add_argument("--seeds", type=int)
    arguments = parser.parse_args()
    if arguments.seeds:
        print("Week nine flagged: {:.1%}. Quiet weeks flagged: {:.1%}.".format(*alarm_rates(arguments.seeds)))
    else:
        replay(arguments.folder)
