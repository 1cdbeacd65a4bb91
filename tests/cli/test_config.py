import re
import runpy
import shutil
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.inputs.columns.given import named_specs
from reportgen.run.config import read_config
from reportgen.run.options import audit_settings
from reportgen.settings import Settings
from tests.support.commands import ROOT, installed, predictions

pytestmark = pytest.mark.usefixtures("folder")

BASE = 'truth = "outcome"\nscore = "risk"\nresamples = 200\n'
NEW_YEAR = {"SOURCE_DATE_EPOCH": "1767225600"}  # 2026-01-01


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


def test_paths_follow_the_file_and_the_date_and_flags_override(command, monkeypatch):
    monkeypatch.setenv(*next(iter(NEW_YEAR.items())))
    for part in "ab":
        write(f"job [1]/in/20251231-{part}.csv", predictions(ord(part)).to_csv(index=False))
    settings = 'data = "in/{date-1:%Y%m%d}-*.csv"\nout = "out/{date}/a.json"\nhistory = "runs"\nseed = 1\n'
    write("job [1]/audit.toml", BASE + settings + 'quiet = true\n[review]\nowner = "Ada"')
    done = command("run", "job [1]/audit.toml", "--seed", "2", "--no-quiet")
    assert done.status == 0 and done.out, done.err
    report = reportgen.load("job [1]/out/2026-01-01/a.json")
    assert (report.rows, report.provenance.seed, report.review.owner) == (800, 2, "Ada")
    assert len(list(Path("job [1]/runs").glob("*.json"))) == 1


def test_model_files_and_modules_follow_the_file(command):
    write("a=b/neighbour_of_config.py", "from sklearn.dummy import DummyClassifier as guess")
    write("a=b/own.py", "from sklearn.tree import DecisionTreeClassifier as Tree")
    specs = 'estimator = ["own.py:Tree", "n=neighbour_of_config:guess", "again=own.py:Tree"]'
    write(
        "a=b/audit.toml", f'data = "../data.csv"\ntruth = "outcome"\nfeatures = "risk"\nrefits = 3\n{specs}'
    )
    done = command("run", "a=b/audit.toml", "--out", "a.json", "--resamples", "50")
    assert done.status == 0, done.err
    assert [model.name for model in reportgen.load("a.json").models] == ["Tree", "n", "again"]


def test_recipes_are_built_from_classes():
    text = """
        [estimator.text]
        class = "sklearn.pipeline.Pipeline"
        steps = [
            ["words", {class = "sklearn.feature_extraction.text:TfidfVectorizer", ngram_range = [1, 2]}],
            ["fit", {class = "sklearn.svm:SVC", params = {C = 2, class_weight = {0 = 1, 1 = 5}}}],
        ]
        [estimator.own]
        class = "own.py:Tree"
        max_features = "None"
    """
    write("job/own.py", "from sklearn.ensemble import RandomForestClassifier as Tree")
    config = read_config(write("job/audit.toml", text))
    assert not config.mistakes
    parameters = config.options["estimator"]["text"].get_params()
    assert (parameters["words__ngram_range"], parameters["fit__C"]) == ((1, 2), 2)
    assert parameters["fit__class_weight"] == {0: 1, 1: 5}
    assert config.options["estimator"]["own"].max_features is None


def test_all_mistakes_in_the_file_come_at_once(command, no_audit):
    text = """
        data = "data.csv"
        target = "outcome"
        train-size = 5
        paper = "leter"
        out = 5
        require = ["auc > ", "no performance-dorp"]
        [estimator.a]
        class = "sklearn.tree:DecisionTreeClasifier"
        [estimator.b]
        max_depth = 1
        [estimator.c]
        class = "sklearn.tree:DecisionTreeClassifier"
        max_dept = 3
        history = "runs"
    """
    done = command("run", write("audit.toml", text))
    assert done.status == 2 and "11 mistakes" in done.err
    for words in ("truth", "train_size", "letter", "performance-drop", "DecisionTreeClassifier", "max_depth"):
        assert f"Did you mean '{words}'" in done.err
    assert "estimator.b has no class" in done.err and "Move it above" in done.err


@pytest.mark.parametrize(
    ("content", "words"), [(None, "reportgen init"), (b"truth = y", "line 1"), (b"a = '\xe9'", "UTF-8")]
)
def test_a_file_that_cannot_be_read(command, content, words):
    if content:
        Path("audit.toml").write_bytes(content)
    done = command("run")
    assert done.status == 2 and words in done.err


def test_a_dated_query_against_sqlite(command, monkeypatch):
    monkeypatch.setenv(*next(iter(NEW_YEAR.items())))
    monkeypatch.setenv("DATABASE_URL", "sqlite:///p.db")
    with closing(sqlite3.connect("p.db")) as database:
        predictions().assign(day=["2025-12-31", "2026-01-01"] * 200).to_sql("predictions", database)
    manual = (ROOT / "docs/scheduling.md").read_text()
    write("audit.toml", re.search(r"```toml\n(database_env.*?)```", manual, re.DOTALL)[1])
    assert command("run", "--out", "a.json").status == 0
    assert reportgen.load("a.json").rows == 200


@pytest.mark.slow
def test_the_same_input_and_epoch_give_the_same_bytes_anywhere():
    outputs = ["a.html", "a.pdf", "a.json", "a.md"]
    for place, jobs in (("one", "1"), ("two", "2")):
        write(f"{place}/audit.toml", f'{BASE}data = "data.csv"\nhistory = "runs"\nout = {outputs}')
        shutil.copy("data.csv", place)
        environment = NEW_YEAR | {"PYTHONHASHSEED": jobs, "TZ": f"UTC+{jobs}"}
        done = installed("run", Path(place, "audit.toml").absolute(), "--jobs", jobs, env=environment)
        assert done.returncode == 0, done.stderr
    for name in [*outputs, "runs/000001-20260101T000000Z.json"]:
        is_same = Path("one", name).read_bytes() == Path("two", name).read_bytes()
        assert is_same, name


def test_every_file_in_the_manual_and_the_examples_is_valid():
    texts = re.findall(r"```toml\n(.*?)```", (ROOT / "docs/scheduling.md").read_text(), re.DOTALL)
    for text in [*texts, (ROOT / "examples/scheduled/audit.toml").read_text()]:
        config = read_config(write("audit.toml", text))
        assert audit_settings(config.options, config.mistakes).truth


def test_the_example_gate_passes(folder):
    gate = runpy.run_path(ROOT / "examples/scheduled/test_model_gate.py")
    gate["test_the_candidate_may_replace_the_current_model"](folder)
    assert Path("audit.html").exists()


def tables():
    rng = np.random.default_rng(0)
    y, p = rng.normal(size=90), rng.dirichlet([1, 1, 1], 90)
    pets = np.array(["cat", "dog", "fox"])
    by_class = {f"p_{pet}": p[:, i] for i, pet in enumerate(pets)}
    yield predictions()[["old", "outcome", "risk"]], {"score": "risk"}
    yield pd.DataFrame({"age": y * 9, "outcome": y, "forecast": y + p[:, 0]}), {"pred": "forecast"}
    yield pd.DataFrame({"outcome": rng.choice(pets, 90), **by_class}), {"score": "p_cat,p_dog,p_fox"}
    yield pd.DataFrame({"outcome": rng.choice(pets, 90), 'a "b"\\': pets[p.argmax(1)]}), {"pred": 'a "b"\\'}


@pytest.mark.parametrize(("table", "guess"), list(tables()))
def test_init_writes_a_file_that_runs(command, table, guess):
    table.to_csv("t.csv", index=False)
    text = command("init", "t.csv", "--truth", "outcome", "--resamples", "50").out
    given = {"data": "t.csv", "truth": "outcome", "resamples": 50, "out": ["audit.html"]}
    assert tomllib.loads(text) == given | guess
    done = command("run", write("audit.toml", text), "--out", "a.json")
    assert done.status == 0, done.err


def test_init_shows_every_option_as_valid_toml_and_no_guess_where_unsure(command):
    predictions().rename(columns={"risk": "new"}).to_csv("t.csv", index=False)
    text = command("init", "t.csv", "--truth", "outcome").out.partition("# A recipe can also")[0]
    assert "score" not in tomllib.loads(text) and "No column looks like a prediction" in text
    assert set(tomllib.loads(re.sub(r"(?m)^# (\w+ = )", r"\1", text))) == set(Settings.model_fields)


def test_an_own_metric_follows_the_file_and_can_be_required(command):
    write("job/own.py", "def meanGap(truth, score):\n    return abs(truth - score).mean()")
    settings = (
        'data = "../data.csv"\nmetric = ["own.py:meanGap"]\nrequire = ["meanGap < 0.1", "ROC AUC > 0.5"]'
    )
    assert command("run", write("job/audit.toml", BASE + settings), "--out", "a.json").status == 3
    report = reportgen.load("a.json")
    assert [requirement.verdict for requirement in report.requirements] == ["fail", "pass"]
    assert report.provenance.settings["metric"] == ["own.py:meanGap"]


@pytest.mark.parametrize("positive", ["cat", "dog"])
def test_init_proposes_the_score_of_the_positive_class(command, positive):
    table = predictions().rename(columns={"risk": "p_dog", "old": "p_cat"})
    table.assign(outcome=table.outcome.map(["cat", "dog"].__getitem__)).to_csv("t.csv", index=False)
    text = command("init", "t.csv", "--truth", "outcome", "--positive", positive).out
    assert tomllib.loads(text)["score"] == f"p_{positive}"


@pytest.mark.parametrize("name", ["data", "test", "out", "history", "logo", "templates", "model"])
@pytest.mark.posix
def test_a_path_that_cannot_be_is_bad_input(command, name):
    Path("loop").symlink_to("loop")
    for value in ['"a\\u0000.md"', '"loop/a.md"', f'"{"x" * 5000}.md"', "5", "[[5]]", "2026-01-01"]:
        data = "" if name == "data" else 'data = "data.csv"\n'
        done = command("run", write("audit.toml", f"{BASE}{data}{name} = {value}"))
        assert done.status == 2, done.err


def test_a_tilde_that_is_no_home_is_part_of_the_name(command):
    assert command("run", write("audit.toml", BASE + 'data = "data.csv"\nout = "~$a.md"')).status == 0
    assert Path("~$a.md").exists() and command("run", "--data", "~$data.csv").status == 2


def test_spellings_that_have_one_meaning():
    lines = 'method = "BCa"\npaper = "Letter"\njobs = -1\nmodel_version = 3\nwaive = ["few-rows=A pilot."]'
    settings = audit_settings(read_config(write("audit.toml", BASE + lines)).options)
    assert (settings.method, settings.paper, settings.jobs) == ("bca", "letter", None)
    assert (settings.model_version, settings.waive) == ("3", {"few-rows": "A pilot."})


def test_a_version_that_would_lose_a_digit_needs_quotes():
    with pytest.raises(reportgen.InputError, match="in quotes"):
        audit_settings(read_config(write("audit.toml", BASE + "model_version = 1.10")).options)


def test_recipes_as_a_list_of_named_tables():
    tree = '[[estimator]]\nname = "{}"\nclass = "sklearn.tree.DecisionTreeClassifier"\n{}\n'
    tables = tree.format("stump", "max_depth = 1") + tree.format("deep", "parameters = {max_depth = 9}")
    recipes = named_specs(read_config(write("audit.toml", tables)).options["estimator"])
    assert [(name, recipe.max_depth) for name, recipe in recipes] == [("stump", 1), ("deep", 9)]
