"""Log a stored audit to MLflow: each score with its interval, the verdict, and the reports.

    reportgen audit predictions.csv --truth outcome --score risk --out audit.json --out audit.html
    python log_to_mlflow.py audit.json audit.html

MLFLOW_TRACKING_URI says where to. Only MLflow is needed, since the result is plain JSON.
"""

import json
import sys
from pathlib import Path

import mlflow

stored, *reports = sys.argv[1:]
result = json.loads(Path(stored).read_text(encoding="utf-8"))
with mlflow.start_run(run_name=result["review"]["period"]):
    for estimate in result["estimates"]:
        if estimate["model"] == result["reviewed"] and not estimate["slice"]:
            name = estimate["metric"]
            figures = {
                name: estimate["value"],
                f"{name}_low": estimate["low"],
                f"{name}_high": estimate["high"],
            }
            mlflow.log_metrics({key: value for key, value in figures.items() if value is not None})
    findings = ", ".join(finding["code"] for finding in result["findings"])
    mlflow.set_tags({"verdict": result["verdict"], "findings": findings})
    for file in (stored, *reports):
        mlflow.log_artifact(file)
