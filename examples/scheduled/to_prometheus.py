"""Prints a portfolio as Prometheus metrics, for the textfile collector of node_exporter.

reportgen history runs/* --out portfolio.json
python to_prometheus.py portfolio.json > models.tmp && mv models.tmp /var/lib/node_exporter/models.prom
"""

import json
import sys
from datetime import datetime
from pathlib import Path

GAUGES = {
    "failed": lambda model: model["verdict"] == "fail",
    "inconclusive": lambda model: model["verdict"] == "inconclusive",
    "overdue": lambda model: model["overdue"],
    "unreadable": lambda model: model["problem"] is not None,
    "runs": lambda model: model["runs"],  # stays at 1 if a job loses its history between runs
    "open_warnings": lambda model: len(model["warnings"]),
    "score": lambda model: model["scores"][-1]["value"] if model["scores"] else None,
}


def quoted(text):
    """Returns a label's value with the three escapes of Prometheus's text format."""
    return '"' + (text or "").replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


portfolio = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
for name, value_of in GAUGES.items():
    print(f"# TYPE reportgen_{name} gauge")
    for model in portfolio["models"]:
        if (value := value_of(model)) is not None:
            labels = f"model={quoted(model['name'])},owner={quoted(model['owner'])}"
            print(f"reportgen_{name}{{{labels}}} {float(value)}")

# Alert on the age of this too, since a portfolio that is no longer made shows no model as overdue.
print("# TYPE reportgen_portfolio_timestamp_seconds gauge")
print("reportgen_portfolio_timestamp_seconds", datetime.fromisoformat(portfolio["created"]).timestamp())
