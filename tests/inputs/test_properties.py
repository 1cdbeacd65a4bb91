"""Whatever the input, the readers give a result or an InputError. REPORTGEN_FUZZ multiplies the cases."""

import gzip
import io
import os
import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from reportgen import interval
from reportgen.errors import InputError
from reportgen.inputs.models.specs import Loader
from reportgen.verdict.requirements import parse_requirement

pytestmark = pytest.mark.filterwarnings("error", "ignore:.*were left out")

SCALE = int(os.environ.get("REPORTGEN_FUZZ", "1"))
PIECES = [
    *',;\t "\n\r\0=%.-:/{}[]*é\ufeff',
    *["", "NA", "nan", "inf", "1e999", "1,234", "Total", "ill", "risk", "0", "1", "2", "yes", "9" * 30],
    *["31/02/2024", "2024-13-01", "0001-01-01", "\x1b[0m", "١٢"],
]
NAMES = ["ill", "risk", "day", "region", "patient", "share", "ill,risk", "risk,share", "a=risk", "=", ",", ""]


def garbled(text, rng, pieces=PIECES):
    for _ in range(rng.randint(0, 4)):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(pieces) + text[start + rng.choice([0, 0, 1, 4, 30, 5000]) :]
    return text


def some_options(rng, choices):
    options = {"truth": "ill", rng.choice(["score", "pred"]): "risk"}
    usual = {
        "by": "region",
        "cluster": "patient",
        "time": "day",
        "weight": "share",
        "estimator": DummyClassifier(),
    }
    options |= {name: value for name, value in usual.items() if rng.random() < 0.4}
    for name in rng.sample(
        [*options, "by", "time", "pred", "positive", "classes", "features"], rng.randint(0, 2)
    ):
        options[name] = rng.choice(choices)
    return options | {"task": rng.choice([None, None, None, "binary", "multiclass", "regression"])}


def is_sound(dataset):
    numbers = [dataset.rows.truth, dataset.rows.weight, dataset.rows.time]
    numbers += [values for model in dataset.rows.predictions.values() for values in (model.pred, model.score)]
    return all(len(v) == len(dataset.rows) and np.isfinite(v).all() for v in numbers if v is not None)


@pytest.mark.slow
def test_garbled_text(visits, read, write):
    rng, results = random.Random(0), 0
    texts = [visits.to_csv(sep=sep) for sep in ",; "] + [visits.to_json(orient="records", lines=True)]
    for _ in range(200 * SCALE):
        with suppress(InputError):
            assert is_sound(read(write(garbled(rng.choice(texts), rng)), **some_options(rng, NAMES)))
            results += 1
    assert results > 10


def test_garbled_bytes(visits, read, write):
    rng = random.Random(0)
    visits.to_excel(book := io.BytesIO())
    files = [book.getvalue(), visits.to_parquet(), gzip.compress(visits.to_csv().encode())]
    for _ in range(60 * SCALE):
        content = bytearray(rng.choice(files))
        content[rng.randrange(len(content))] = rng.randrange(256)
        with suppress(InputError):
            assert is_sound(read(write(bytes(content)), "ill", score="risk", by="region", time="day"))


def odd_values(visits):
    rows = len(visits)
    columns = [visits[name] for name in visits] + [visits.risk.to_numpy(), visits.ill.tolist()]
    cells = [
        None,
        np.nan,
        np.inf,
        "x",
        b"x",
        b"\xff",
        1j,
        [1],
        {},
        (1, 2),
        10**30,
        pd.NA,
        pd.Timestamp(0),
        True,
    ]
    columns += [[cell] * rows for cell in cells] + [[cell, *visits.ill[1:]] for cell in cells]
    columns += [np.ones((rows, 2)) / 2, np.ones((rows, 0)), np.ones((rows, 2, 2)), visits, visits.index]
    columns += [pd.cut(visits.risk, 3), pd.to_datetime(visits.day), pd.to_timedelta(visits.risk, "D")]
    return [*columns, [], {}, {"a": []}, 0, 0.5, object(), {1, 2}, range(rows), np.float64(1), [[]], [None]]


def test_odd_objects(visits, read):
    rng, choices = random.Random(0), odd_values(visits)
    for _ in range(200 * SCALE):
        data = visits if rng.random() < 0.8 else rng.choice(choices)
        with suppress(InputError):
            assert is_sound(read(data, **some_options(rng, choices + NAMES)))


def test_odd_arguments_of_interval(visits):
    rng, choices = random.Random(0), odd_values(visits)
    for _ in range(150 * SCALE):
        metric = rng.choice(["roc_auc", "accuracy", "f1_macro", "brier", "rmse", "mape", lambda y, p: len(y)])
        arrays = [rng.choice([values, values, rng.choice(choices)]) for values in (visits.ill, visits.risk)]
        name = rng.choice(["against", "cluster", "time", "weight", "positive", "classes"])
        with suppress(InputError):
            ci = interval(metric, *arrays, resamples=20, **{name: rng.choice([None, rng.choice(choices)])})
            assert ci.low is None or ci.low <= ci.value <= ci.high


def test_garbled_specs(tmp_path, monkeypatch, write):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("broken.py", "broken.skops", "broken.pkl"):
        write("this is ( not right", name)
    rng = random.Random(0)
    specs = ["sklearn.dummy:DummyClassifier", "broken.py:x", "broken:x", "broken.skops", "broken.pkl"]
    for _ in range(300 * SCALE):
        with suppress(InputError):
            assert hasattr(Loader(allow_pickle=True).estimator(garbled(rng.choice(specs), rng)), "predict")


def test_garbled_requirements():
    rng = random.Random(0)
    rules = ["roc_auc>=0.8", "recall >= old - 0.01", "no critical findings", "f1 > 0.5 in every slice"]
    for _ in range(500 * SCALE):
        with suppress(InputError):
            assert parse_requirement(garbled(rng.choice(rules), rng, [*PIECES, ">", "<=", "previous"]))
