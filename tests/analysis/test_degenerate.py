"""Whatever checked input looks like, the analyses give a result: no NaN, no warning, no crash."""

import numpy as np
import pytest
from scipy.special import softmax

from reportgen import InputError
from reportgen.result.audit import Result
from reportgen.result.base import Curve, Interval, Record
from tests.support.audits import audit

pytestmark = pytest.mark.filterwarnings("error")


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def binary(rng, rows):
    truth = np.r_[0, 1, rng.random(rows - 2) < pick(rng, 0, 0.5, 1)].astype(int)

    def score():
        noise = rng.random(rows)
        constant = np.full(rows, pick(rng, 0.0, 0.5, 1.0, 7.0))
        extreme = pick(rng, 1e-300 * noise, 1 - 1e-15 * noise, 1e100 * (noise - 0.5))
        return pick(rng, noise, noise.round(), constant, extreme, 1.0 * truth, 1.0 - truth, 0.1 + 0.8 * truth)

    models = (
        {"score": {"a": score(), "b": score()}},
        {"score": score()},
        {"pred": pick(rng, truth, 0 * truth)},
    )
    return {"truth": truth, "task": "binary", **pick(rng, *models)}


def multiclass(rng, rows):
    truth = np.r_[0, 1, rng.integers(3, size=rows - 2)]
    scores = softmax(rng.normal(size=(rows, 3)), axis=1), np.eye(3)[truth], np.full((rows, 3), 1 / 3)
    models = {"score": pick(rng, *scores), "classes": [0, 1, 2]}, {"pred": rng.integers(3, size=rows)}
    return {"truth": truth, "task": "multiclass", **pick(rng, *models)}


def regression(rng, rows):
    scale = pick(rng, 1, 1, 1e-30, 1e30)
    truth = scale * pick(rng, rng.normal(size=rows), np.arange(rows, dtype=float), 1e9 + rng.random(rows))

    def pred():
        spike = np.r_[1e9 * scale, np.zeros(rows - 1)]
        return pick(rng, truth, truth + scale, np.zeros(rows), truth + spike, scale * rng.normal(size=rows))

    return {"truth": truth, "task": "regression", "pred": pick(rng, pred(), {"a": pred(), "b": pred()})}


def design(rng, rows):
    def codes():
        return pick(rng, np.arange(rows), np.zeros(rows, dtype=int), rng.integers(3, size=rows))

    options = {
        "by": {"group": np.array([f"g{code}" for code in codes()])},
        "cluster": codes(),
        "time": codes(),
        "weight": pick(rng, rng.random(rows) + 0.01, 10.0 ** rng.integers(-9, 9, rows)),
        "method": pick(rng, "bca", "percentile"),
        "confidence": pick(rng, 0.5, 0.999),
    }
    return {name: value for name, value in options.items() if rng.random() < 0.35}


def records_in(value):
    if isinstance(value, Record):
        yield value
        value = [field for _, field in value]
    if isinstance(value, list):
        for item in value:
            yield from records_in(item)


def assert_sound(result):
    assert Result.model_validate_json(result.model_dump_json()) == result  # NaN would come back as None
    for record in records_in(result):
        if isinstance(record, Interval):
            assert record.low <= record.value <= record.high if record.ends else record.reason
        if isinstance(record, Curve):
            assert len(record.x) == len(record.y)
            assert record.low is None or np.all(np.diff([record.low, record.y, record.high], axis=0) >= 0)


def random_case(world, seed):
    rng = np.random.default_rng(seed)
    rows = int(pick(rng, 2, 3, rng.integers(4, 11), 40))
    return world(rng, rows) | design(rng, rows) | {"resamples": 50}


@pytest.mark.parametrize("world", [binary, multiclass, regression])
def test_tiny_and_degenerate_data_give_a_sound_result(world):
    audited = 0
    for seed in range(60):
        try:
            result = audit(**random_case(world, seed))
        except InputError:
            continue
        assert_sound(result)
        audited += 1
    assert audited >= 30
