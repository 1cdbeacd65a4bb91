"""An error names an option as its reader would write it: as a flag in the shell, as a keyword in Python."""

import pickle

import pandas as pd
import pytest

import reportgen
from reportgen.errors import InputError, flag, spelled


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
    assert spelled(error.template, reportgen.settings.Settings.model_fields) == f"Set {in_python}."


def test_a_users_text_that_looks_like_a_flag_stays_as_it_is(tmp_path):
    table = pd.DataFrame({"y": [0, 1] * 20, "p": [0.2, 0.7] * 20})
    with pytest.raises(InputError, match=r"sales--by-region\. Check templates=\."):
        reportgen.audit(table, "y", score="p", templates=tmp_path / "sales--by-region")


def test_an_error_inside_another_still_names_keywords():
    with pytest.raises(InputError, match=r"(?s)2 mistakes.*truth=COL.*history= is a URL"):
        reportgen.audit(score=[0.1, 0.9], history="s3://bucket/runs")
