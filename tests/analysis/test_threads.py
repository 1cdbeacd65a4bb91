"""Models are scored side by side when the rows are many."""

import threading

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.comparison import on_rows


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr(on_rows, "_ROWS_FOR_THREADS", 0)
    rng = np.random.default_rng(0)
    risk = rng.random(2500)
    scores = {f"p{k}": (risk + rng.random(2500) * (1 + k % 3)) / (2 + k % 3) for k in range(1, 7)}
    return pd.DataFrame({"y": rng.random(2500) < risk, **scores, "w": rng.random(2500)})


@pytest.mark.parametrize("options", [{"language": "zh"}, {"weight": "w"}])
def test_threads_change_no_figure_and_no_word(table, options):
    scores = [name for name in table if name.startswith("p")]
    alone, together = (
        reportgen.audit(table, "y", score=scores, jobs=jobs, resamples=200, **options).result
        for jobs in (1, 3)
    )
    assert not all(one.could_be_best for one in alone.ranking)
    assert alone.model_dump(exclude={"provenance"}) == together.model_dump(exclude={"provenance"})


def test_a_users_function_is_called_from_one_thread(table):
    threads = set()

    def gap(y_true, y_score):
        threads.add(threading.get_ident())
        return np.mean(np.abs(y_true - y_score))

    metric = reportgen.Metric(gap, needs="scores", better="lower")
    reportgen.audit(table[:300], "y", score=["p1", "p2", "p3"], metric=metric, jobs=2, resamples=50)
    assert threads == {threading.get_ident()}
