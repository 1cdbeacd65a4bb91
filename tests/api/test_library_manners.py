"""A call leaves the process as it found it, and an editor knows its keywords."""

import csv
import gc
import inspect
import sys
import weakref

import cloudpickle
import numpy as np
import pytest

import reportgen
from reportgen.api.keywords import Keywords
from reportgen.metrics.predictions import Predictions
from reportgen.settings import Settings
from tests.support.commands import predictions


def state():
    return list(sys.path), csv.field_size_limit(), cloudpickle.list_registry_pickle_by_value()


@pytest.mark.parametrize("name", ["recipe", "misspelt"])
def test_paths_limits_and_pickling_are_put_back(folder, tmp_path_factory, name):
    code = tmp_path_factory.mktemp("code")
    (code / f"beside_{name}.py").write_text("from sklearn.linear_model import LogisticRegression as Model")
    (code / "models.py").write_text(f"from beside_{name} import Model\nrecipe = Model()")
    predictions().to_csv("data.csv", index=False)
    before = state()
    try:
        reportgen.audit(
            "data.csv", "outcome", estimator=f"{code}/models.py:{name}", features="risk", refits=2
        )
    except reportgen.InputError:
        assert name == "misspelt"
    assert state() == before


def test_no_cache_keeps_the_users_rows(monkeypatch):
    made, make = [], Predictions.__init__

    def watched(self, *arguments, **keywords):
        make(self, *arguments, **keywords)
        made.extend(weakref.ref(rows) for rows in (self, self.score) if rows is not None)

    monkeypatch.setattr(Predictions, "__init__", watched)
    report = reportgen.audit(predictions(), "outcome", score="risk")
    reportgen.interval("roc_auc", np.arange(100) % 2, np.linspace(0, 1, 100))
    gc.collect()
    assert report.rows and made and not [ref for ref in made if ref() is not None]


def test_every_option_is_a_typed_keyword():
    assert ["data", "truth", *Keywords.__annotations__] == list(Settings.model_fields)
    assert list(inspect.signature(reportgen.audit).parameters) == list(Settings.model_fields)


def test_a_message_gives_keywords_and_leaves_the_users_text():
    with pytest.raises(reportgen.InputError, match="set task='regression'"):
        reportgen.audit(truth=[0, 1] * 9, pred=[0, 1, 1] * 6, require="rmse<1")
    with pytest.raises(reportgen.InputError, match="'a --by b'"):
        reportgen.audit(predictions(), "a --by b", score="risk")
