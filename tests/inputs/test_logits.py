"""Logits give the figures of their softmax, or a question, wherever they come from."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import accuracy_score, log_loss

from reportgen import InputError, interval

RNG = np.random.default_rng(0)
LOGITS = RNG.normal(0, 2, (300, 3))
CLASS = (LOGITS + RNG.gumbel(size=LOGITS.shape)).argmax(axis=1)
LOGITS += RNG.normal(0, 5, (300, 1))  # which changes no probability, but does change each column's order
ODDS = LOGITS[:, 1] - LOGITS[:, 0]
EVENT = (RNG.random(300) < expit(ODDS)).astype(int)
SHAPES = {
    "one column": (EVENT, ODDS, expit(ODDS)),
    "two columns": (EVENT, LOGITS[:, :2], expit(ODDS)),
    "three columns": (CLASS, LOGITS, softmax(LOGITS, axis=1)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_an_interval_takes_logits(shape):
    truth, logits, expected = SHAPES[shape]
    labels = expected >= 0.5 if expected.ndim == 1 else expected.argmax(axis=1)
    for name, value in (("log_loss", log_loss(truth, expected)), ("accuracy", accuracy_score(truth, labels))):
        assert interval(name, truth, logits, score_type="logit", resamples=200).value == pytest.approx(value)


def test_a_plain_function_cannot_take_a_score_type():
    with pytest.raises(InputError, match="named metric"):
        interval(np.mean, ODDS, score_type="logit")
