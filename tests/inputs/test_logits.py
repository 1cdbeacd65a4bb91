"""Logits give the figures of their softmax, or a question, wherever they come from."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, log_loss, roc_auc_score

from reportgen import InputError, audit, interval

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


def as_given(rows):
    return rows


def only(dataset):
    (predictions,) = dataset.rows.predictions.values()
    return predictions


@pytest.mark.parametrize("shape", SHAPES)
def test_logits_from_a_function_or_in_columns_give_their_softmax(shape, read):
    truth, logits, expected = SHAPES[shape]
    of_function = read(logits.reshape(300, -1), truth, model=as_given, score_type="logit")
    for output in map(only, (of_function, read(truth=truth, score=logits, score_type="logit"))):
        assert output.is_probability
        np.testing.assert_allclose(output.score, expected)


@pytest.mark.parametrize("shape", ["two columns", "three columns"])
def test_several_columns_that_are_not_probabilities_raise_a_question(shape, refusal):
    truth, logits, _ = SHAPES[shape]
    assert "--score-type logit" in refusal(truth=truth, score=logits)
    assert "--score-type logit" in refusal(logits, truth, model=as_given)
    with pytest.raises(InputError, match="score_type"):
        interval("roc_auc", truth, logits)


def test_a_ranking_in_two_columns_is_their_difference(read):
    output = only(read(LOGITS[:, :2], EVENT, model=as_given, score_type="rank"))
    assert not output.is_probability
    np.testing.assert_allclose(output.score, ODDS)


@pytest.mark.parametrize(
    ("kind", "given", "threshold"),
    [("percent", 100 * expit(ODDS), 50), ("reversed", 600 - 20 * ODDS, 600), ("rank", expit(ODDS), 0.5)],
)
def test_every_score_type_reads_a_function_as_it_reads_a_column(kind, given, threshold, read):
    options = {"score_type": kind, "threshold": threshold}
    ours = only(read(given[:, None], EVENT, model=as_given, **options))
    column = only(read(truth=EVENT, score=given, **options))
    assert (ours.is_probability, ours.threshold) == (column.is_probability, column.threshold)
    np.testing.assert_allclose(ours.score, column.score)
    np.testing.assert_array_equal(ours.pred, ODDS >= 0)


@pytest.mark.parametrize("truth", [EVENT, CLASS])
def test_the_margins_of_a_model_or_its_method_can_be_logits(truth, read):
    model = LogisticRegression().fit(LOGITS, truth)
    expected = model.predict_proba(LOGITS)
    expected = expected[:, 1] if truth is EVENT else expected
    assert not only(read(LOGITS, truth, model=model.decision_function)).is_probability
    np.testing.assert_allclose(
        only(read(LOGITS, truth, model=model.decision_function, score_type="logit")).score, expected
    )
    ridge = RidgeClassifier().fit(LOGITS, truth)
    margins = ridge.decision_function(LOGITS)
    np.testing.assert_allclose(
        only(read(LOGITS, truth, model=ridge, score_type="logit")).score,
        expit(margins) if truth is EVENT else softmax(margins, axis=1),
    )


def test_probabilities_never_get_a_second_softmax(read, refusal):
    probabilities, model = softmax(LOGITS, axis=1), LogisticRegression().fit(LOGITS, CLASS)
    assert "look like probabilities" in refusal(truth=CLASS, score=probabilities, score_type="logit")
    assert "look like probabilities" in refusal(probabilities, CLASS, model=as_given, score_type="logit")
    assert "does not fit" in refusal(LOGITS, CLASS, model=model, score_type="logit")


def test_a_function_of_probabilities_stays_so_beside_a_column_of_points():
    report = audit(
        expit(ODDS)[:, None],
        EVENT,
        score={"card": 600 - ODDS},
        model=as_given,
        score_type="reversed",
        resamples=200,
    )
    aucs = [one.value for one in report.estimates if one.metric == "roc_auc"]
    assert aucs == pytest.approx([roc_auc_score(EVENT, ODDS)] * 2)


def test_with_several_labels_a_row_each_logit_stands_alone(read):
    output = only(read(truth=1 * (LOGITS > 1), score=LOGITS, score_type="logit", task="multilabel"))
    np.testing.assert_allclose(output.score, expit(LOGITS))
    np.testing.assert_array_equal(output.parts["given"], LOGITS >= 0)
