"""Ten networks differ only in their seed. How good is their recipe, and do they make different mistakes?

python examples/ten_networks.py ecg_1dAVb_ten_seeds.csv

The file holds `y_true` and one column of scores for each network (Ribeiro et al. 2020).
"""

import sys

import pandas as pd

import reportgen


def audit(path):
    table = pd.read_csv(path)
    networks = [column for column in table if table[column].dtype == float]
    return reportgen.audit(table, "y_true", score=networks, runs={"network": networks}, threshold=0.124)


if __name__ == "__main__":
    report = audit(sys.argv[1])
    print(report)
    (overlap,) = report.error_overlap
    print(f"{len(overlap.members)} networks are worth {overlap.effective_members:.1f} independent ones.")
    for name, value in overlap.diversity.items():
        print(f"  {name}: {value:.6g}")
    report.save("ten_networks.html")
