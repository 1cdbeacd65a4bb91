"""An error names an option as its reader would write it: as a flag in the shell, as a keyword in Python."""

import ast
import pickle
import re
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.errors import InputError, flag, spelled
from reportgen.settings import Settings
from tests.support.commands import ROOT


@pytest.mark.parametrize(
    ("mention", "in_the_shell", "in_python"),
    [
        (flag("task", "regression"), "--task regression", "task='regression'"),
        (flag("train_size"), "--train-size", "train_size="),
        (flag("holdout", 0.25), "--holdout 0.25", "holdout=0.25"),
        (flag("truth", "COL"), "--truth COL", "truth=COL"),
        (flag("positive", "'in arrears'"), "--positive 'in arrears'", "positive='in arrears'"),
        (flag("cost", "fn=5,fp=1"), "--cost fn=5,fp=1", "cost='fn=5,fp=1'"),
    ],
)
def test_an_option_has_two_spellings(mention, in_the_shell, in_python):
    error = pickle.loads(pickle.dumps(InputError(f"Set {mention}.")))  # as from a worker process
    assert str(error) == f"Set {in_the_shell}."
    assert spelled(error.template, Settings.model_fields) == f"Set {in_python}."


def test_a_users_text_that_looks_like_a_flag_stays_as_it_is(tmp_path):
    table = pd.DataFrame({"y": [0, 1] * 20, "p": [0.2, 0.7] * 20})
    with pytest.raises(InputError, match=r"sales--by-region\. Check templates=\."):
        reportgen.audit(table, "y", score="p", templates=tmp_path / "sales--by-region")


def test_an_error_inside_another_still_names_keywords():
    with pytest.raises(InputError, match=r"(?s)2 mistakes.*truth=COL.*history= is a URL"):
        reportgen.audit(score=[0.1, 0.9], history=Path("s3://bucket/runs"))


def texts_raised_in(file):
    nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
    # An undecided or skipped check's reason goes into the report, and no caller meets it as an error.
    errors = (
        n
        for n in nodes
        if isinstance(n, ast.Raise) and not re.match(r"raise (Undecided|CannotCheck)\(", ast.unparse(n))
    )
    raised = (part for error in errors for part in ast.walk(error))
    return [part.value for part in raised if isinstance(part, ast.Constant) and isinstance(part.value, str)]


def test_no_error_that_python_can_meet_spells_out_a_flag():
    spelt_out = [
        f"{file.name}: --{name}"
        for file in ROOT.glob("reportgen/**/*.py")
        if file.parent.name != "cli"
        for text in texts_raised_in(file)
        for name in re.findall(r"--([a-z-]+)", text)
        if name.replace("-", "_") in Settings.model_fields
    ]
    assert spelt_out == [], "Name each with errors.flag."


@pytest.mark.parametrize(
    ("option", "misspelt", "meant"), [("task", "regresion", "regression"), ("method", "bac", "bca")]
)
def test_a_misspelt_choice_gets_the_nearest_one(option, misspelt, meant):
    with pytest.raises(InputError, match=f"Did you mean '{meant}'"):
        reportgen.audit(truth=[0, 1], pred=[0, 1], **{option: misspelt})
