"""The manual's commands run, and its links lead somewhere."""

import re
import runpy
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.cli import cli
from tests.rates.portfolio import policies
from tests.support.commands import ROOT, predictions
from tests.support.evaluation_logs import write_harness, write_promptfoo

TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)

# A command that holds one of these words has only its options parsed.
ONLY_PARSED = {
    "new=booster.json": "needs a saved XGBoost model",
}
PLACEHOLDERS = {"DATA": "predictions.csv", "COL": "outcome", "DIR": "runs", "FILE": "again.html"}
MODELS = """
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

scores = FunctionTransformer(lambda table: table[["pd"]])
tree = make_pipeline(scores, DecisionTreeClassifier(max_depth=3))
forest = make_pipeline(scores, RandomForestClassifier(3, max_depth=3))
"""


def commands_of(page):
    """Each from `reportgen` to the end of its line: in code blocks, and then in running text."""
    text = re.sub(r"\\\n\s*", "", page.read_text(encoding="utf-8"))
    prose = FENCED.sub("", text)
    lines = [line for kind, block in FENCED.findall(text) if kind != "python" for line in block.splitlines()]
    lines += re.findall(r"^    (.*)", prose, re.MULTILINE)
    # Two words alone, such as `reportgen history`, only name a command.
    lines += re.findall(r"`(reportgen \w+ [^`]+)`", prose)
    found = (re.search(r"(?:^|\.venv/bin/)(reportgen [a-z-].*)", line) for line in lines)
    return [match[1] for match in found if match]


def recipes_for_other_tools():
    text = (ROOT / "docs/inputs.md").read_text(encoding="utf-8")
    table = text.split("## From other tools")[1].split("\n## ")[0]
    return dict(re.findall(r"^\| (.+?) \| `(.+)` \|$", table, re.MULTILINE))


def run_cheaply(command, line):
    line = line.replace("audit ...", "audit DATA --truth COL ...").replace("...", "--score risk")
    name, *words = (PLACEHOLDERS.get(word, word) for word in shlex.split(line, comments=True)[1:])
    words, printed_to = (words[:-2], words[-1]) if ">" in words else (words, None)
    if ONLY_PARSED.keys() & set(words):
        cli.commands[name].make_context(name, words)
        return None

    # As JSON, a history would give the portfolio and not its page.
    suffix = ".html" if name == "history" else "-report.json"
    words = [re.sub(r"\.(pdf|html)$", suffix, word) for word in words]
    if name in ("audit", "run"):
        words += ["--resamples", "100"] + ["--refits", "4", "--jobs", "1"] * ("--estimator" in words)
    if name in ("audit", "run", "render", "demo") and "--out" not in words:
        words += ["--out", "out.json"]
    done = command(name, *words)
    if printed_to:
        Path(printed_to).write_text(done.out, encoding="utf-8")
    return done


def table_of_every_column(seed=0, rows=120):
    rng, table = np.random.default_rng(seed), predictions(seed, rows)
    truth, risk, old = table.outcome, table.risk, table.old
    amount = 50 + 10 * risk + rng.normal(size=rows)
    return table.assign(
        **dict.fromkeys(["defaulted", "bad", "rust", "new", "exact_match", "y", "target", "label"], truth),
        **dict.fromkeys(["pd", "p_new", "p1", "p"], risk),
        **dict.fromkeys(["old_risk", "p_old", "p2"], old),
        **dict.fromkeys(["id", "doc_id", "patient", "rowIndex", "row_id"], np.arange(rows)),
        **dict.fromkeys(["grade", "subject"], table.region),
        **dict.fromkeys(["price", "sold"], amount),
        **{name: rng.integers(2, size=rows) for name in ("dent", "rust_pred", "dent_pred")},
        p_simple=rng.random(rows),
        sex=rng.choice(["F", "M"], rows),
        low=48 + 10 * risk,
        median=50 + 10 * risk,
        high=52 + 10 * risk,
    )


def database(monkeypatch, variable, table):
    monkeypatch.setenv(variable, "sqlite:///scores.db")
    with closing(sqlite3.connect("scores.db")) as connection:
        table.to_sql("scored", connection, index=False)


def write_forecast_hub(table):
    dates = pd.Timestamp("2024-01-06") + pd.to_timedelta(table.id // 10 * 7, "D")
    truths = pd.DataFrame({"date": dates, "location": table.id % 10, "value": table.sold})
    truths.to_csv("target-hospital-admissions.csv", index=False)
    task = {"horizon": 1, "target": "wk inc flu hosp", "output_type": "quantile"}
    rows = truths.rename(columns={"date": "target_end_date"}).assign(**task)
    levels = [rows.assign(output_type_id=x, value=table[name]) for x, name in ((0.1, "low"), (0.9, "high"))]
    Path("model-output/team-a").mkdir(parents=True)
    pd.concat(levels).to_csv("model-output/team-a/2023-12-30-team-a.csv", index=False)


@pytest.fixture
def files(command, monkeypatch):
    """What the manual's commands name, outside the tutorial."""
    table, other = table_of_every_column(), table_of_every_column(seed=1)
    for name, columns in {
        "predictions.csv": "outcome risk old_risk region patient",
        "train.csv": "price risk old",
        "test.csv": "outcome p_new p_old p_simple",
        "loans.csv": "defaulted bad pd grade sex",
        "march.csv": "defaulted risk region",
        "marks.csv": "new old subject",
        "cars.csv": "rust dent rust_pred dent_pred",
        "sales.csv": "sold low median high",
    }.items():
        table[columns.split()].to_csv(name, index=False)
    policies(120).to_csv("policies.csv", index=False)
    other[["defaulted", "risk", "region"]].to_csv("development.csv", index=False)
    followed = table.assign(status=table.outcome, years=table.id % 9 + 1)
    followed[["status", "years", "risk", "sex"]].to_csv("patients.csv", index=False)
    days = pd.date_range("2026-01-02", periods=len(table), freq="12h")
    table[["outcome", "risk"]].assign(day=days).to_csv("log.csv", index=False)
    folds = [table.assign(repeat=repeat, fold=(table.id // (repeat + 1)) % 3) for repeat in range(2)]
    pd.concat(folds)[["outcome", "p1", "p2", "fold", "repeat", "patient"]].to_csv("folds.csv", index=False)
    for name, marks in (("a", table), ("b", other)):
        marks[["doc_id", "exact_match"]].to_json(f"samples_{name}.jsonl", orient="records", lines=True)
    tags = {
        name: [["news"] * a + ["sport"] * b for a, b in table[columns].to_numpy()]
        for name, columns in (("tags", ["rust", "dent"]), ("predicted_tags", ["rust_pred", "dent_pred"]))
    }
    pd.DataFrame(tags).to_json("posts.jsonl", orient="records", lines=True)
    write_forecast_hub(table)
    write_promptfoo("results.json", {"a": table.outcome, "b": other.outcome})
    write_harness("results", {"a": table.outcome, "b": other.outcome})
    seeds = {f"{net}{seed}": table.risk**seed for net in ("wide", "deep") for seed in (1, 2)}
    long = [table[["outcome", "id"]].assign(run=run, p=risk) for run, risk in seeds.items()]
    pd.concat(long).to_csv("seeds.csv", index=False)
    marks = {"faithfulness": "risk", "recall": "old", "seconds": "price", "judge": "outcome"}
    answers = pd.DataFrame({name: table[column] for name, column in marks.items()})
    answers.assign(people=table.outcome[:50]).to_csv("answers.csv", index=False)
    Path("models.py").write_text(MODELS)
    Path("opinion.md").write_text("Approved.")
    Path("audit.toml").write_text('data = "predictions.csv"\ntruth = "outcome"\nscore = "risk"\n')
    database(monkeypatch, "DATABASE_URL", table[["outcome", "risk"]])
    stored = {"history": "runs", "out": ["result.json", "audit.json"]}
    reportgen.audit("development.csv", "defaulted", score="risk", resamples=100, **stored)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != TUTORIAL and commands_of(page)], ids=lambda page: page.name
)
def test_the_commands_of_a_page_run(page, command, files):
    for line in commands_of(page):
        if "--database-env" in line:
            pytest.importorskip("sqlalchemy")
        done = run_cheaply(command, line)
        assert done is None or done.status in (0, 3, 4), f"{line}\n{done.err}"


@pytest.mark.parametrize("tool", recipes_for_other_tools())
def test_the_command_for_another_tool_runs(tool, command, monkeypatch):
    table = table_of_every_column()
    risk, is_flagged = table.risk, table.risk >= 0.5
    truth, label = (np.where(values, "yes", "no") for values in (table.outcome, is_flagged))
    columns = {
        "PyCaret": {
            "y": table.y,
            "prediction_label": 1 * is_flagged,
            "prediction_score": abs(risk - 0.5) + 0.5,
        },
        "caret": {"obs": np.char.title(truth), "Yes": risk, "rowIndex": table.id, "mtry": 2},
        "tidymodels": {"class": truth, ".pred_yes": risk, ".pred_class": label},
        "Weka": {
            "actual": np.where(table.outcome, "2:yes", "1:no"),
            "predicted": np.where(is_flagged, "2:yes", "1:no"),
        },
    }
    if tool in columns:
        pd.DataFrame(columns[tool]).to_csv(recipes_for_other_tools()[tool].split()[0], index=False)
    elif tool == "Kaggle":
        table[["id", "target"]].to_csv("solution.csv", index=False)
        table[["id"]].assign(target=risk).to_csv("submission.csv", index=False)
    elif tool == "Spark":
        table[["label"]].assign(probability=[[1 - p, p] for p in risk]).to_parquet("predictions.parquet")
    elif tool == "OpenML":
        head = ["@relation run", "@attribute row_id numeric", "@attribute correct {no,yes}"]
        rows = [f"{n},{t},{p}" for n, t, p in zip(table.id, truth, risk, strict=True)]
        lines = [*head, "@attribute confidence.yes numeric", "@data", *rows]
        Path("predictions.arff").write_text("\n".join(lines))
    else:
        pytest.importorskip("sqlalchemy")
        database(monkeypatch, "URL", table[["y", "p"]].round(1))
    done = run_cheaply(command, f"reportgen audit {recipes_for_other_tools()[tool]}")
    assert done.status == 0, done.err


@pytest.mark.slow
def test_the_tutorial_goes_as_it_says(command, monkeypatch):
    text = TUTORIAL.read_text(encoding="utf-8")
    (script,) = re.findall(r"^python (\S+)$", text, re.MULTILINE)
    runpy.run_path(str(ROOT / script), run_name="__main__")
    (settings,) = (block for kind, block in FENCED.findall(text) if kind == "toml")
    Path("audit.toml").write_text(settings)
    *typed, scheduled = commands_of(TUTORIAL)
    for line in typed:
        claim = re.search(r"# exits (\d)", line)
        done = run_cheaply(command, line)
        assert done.status == (int(claim[1]) if claim else 0), f"{line}\n{done.err}"
        if "2026-04" in line:
            # The ends of an interval move with the number of resamples.
            quoted = re.findall(r"^FAIL: [^(\n]+", text, re.MULTILINE)
            assert quoted
            assert all(words in done.out + done.err for words in quoted), done.out + done.err

    # On the third of May, cron's line finds April's file.
    monkeypatch.setenv("SOURCE_DATE_EPOCH", str(int(pd.Timestamp("2026-05-03T06:00Z").timestamp())))
    assert run_cheaply(command, scheduled).status == 3
    assert reportgen.load("out.json").review.period == "2026-04"


def test_each_command_that_is_only_parsed_is_still_in_the_manual():
    words = {word for page in PAGES for line in commands_of(page) for word in line.split()}
    assert ONLY_PARSED.keys() <= words


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    names = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{name}-{n}" if (n := names[:place].count(name)) else name for place, name in enumerate(names)}


def test_every_relative_link_and_anchor_resolves():
    broken = []
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        text = FENCED.sub("", page.read_text(encoding="utf-8"))
        for link in re.findall(r'(?:\]\(|src=")(?!\w+:)([^)"\s]+)', text):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert not broken
