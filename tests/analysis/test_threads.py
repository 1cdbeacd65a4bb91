"""Models are scored, and watched columns compared, side by side when the rows are many."""

import threading

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.metrics.sorted_rows import SortedRows


@pytest.fixture
def table(monkeypatch):
    monkeypatch.setattr("reportgen.stats.threads._ROWS_FOR_THREADS", 0)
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


def test_threads_change_nothing_about_watched_columns(table):
    table = table.assign(kind=np.resize(list("abc"), 2500), w=table.w.astype(str))
    options = {"score": "p1", "watch": "w,p2,kind", "reference": table[1200:], "resamples": 100}
    alone, together = (reportgen.audit(table[:1200], "y", jobs=jobs, **options).result for jobs in (1, 3))
    compared = {"drift", "profile", "column_summaries", "findings"}
    assert len(alone.drift) == 4 and alone.profile.strata
    assert alone.model_dump(include=compared) == together.model_dump(include=compared)


def test_each_model_is_sorted_once(table, monkeypatch):
    sorted_scores, sort = [], SortedRows.of
    monkeypatch.setattr(SortedRows, "of", lambda y, score: sorted_scores.append(score) or sort(y, score))
    scores = [f"p{k}" for k in range(1, 7)]
    reportgen.audit(table, "y", score=scores, metric="roc_auc", jobs=1, resamples=100)
    times = [sum(np.array_equal(score, table[name]) for score in sorted_scores) for name in scores]
    assert times == [1] * 6


def test_a_users_function_is_called_from_one_thread(table):
    threads = set()

    def gap(y_true, y_score):
        threads.add(threading.get_ident())
        return np.mean(np.abs(y_true - y_score))

    metric = reportgen.Metric(gap, needs="scores", better="lower")
    reportgen.audit(table[:300], "y", score=["p1", "p2", "p3"], metric=metric, jobs=2, resamples=50)
    assert threads == {threading.get_ident()}
