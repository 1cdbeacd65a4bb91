import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from reportgen.errors import InputError
from reportgen.inputs.models.metrics import check_metrics
from reportgen.metrics.predictions import Predictions

Y, P = np.array([0, 1, 1, 0, 1]), np.array([0.2, 0.4, 0.9, 0.6, 0.7])
LABELS = Predictions("binary", Y, (P > 0.5).astype(int), n_classes=2)
PROBABILITIES = Predictions("binary", Y, LABELS.pred, P, 2, is_probability=True)
RANKING = Predictions("binary", Y, None, 10 * P, 2)
NUMBERS = Predictions("regression", Y * 1.0, P)


def names(model, asked=(), required=(), **others):
    return [metric.name for metric in check_metrics(asked, required, {"m": model, **others})]


def test_by_default_all_that_the_input_allows_with_the_headline_first():
    assert names(RANKING) == ["roc_auc", "average_precision"]
    assert names(NUMBERS) == ["rmse", "mae", "r2", "mean_error", "median_absolute_error"]
    assert (names(PROBABILITIES)[0], len(names(PROBABILITIES))) == ("roc_auc", 12)
    assert (names(LABELS)[0], len(names(LABELS))) == ("balanced_accuracy", 8)
    assert names(LABELS, other=PROBABILITIES)[0] == "balanced_accuracy"


def test_requirements_add_their_metrics():
    assert names(PROBABILITIES, ["F1", "log-loss,f1"], ["recall", "f1"]) == ["f1", "log_loss", "recall"]


@pytest.mark.parametrize(
    ("model", "asked", "required", "message"),
    [
        (LABELS, ["acuracy"], [], "Did you mean 'accuracy'"),
        (LABELS, [], ["auc"], "Did you mean 'roc_auc'"),
        (RANKING, ["brier"], [], "only a ranking"),
        (NUMBERS, [], ["recall"], "not a metric for a regression task"),
        (LABELS, [], ["rmse"], "--task regression"),
        (LABELS, [3], [], "cannot be a int"),
        (LABELS, [lambda y, p: [1, 2]], [], "one number"),
        (LABELS, [lambda y, p: 1, lambda y, p: 2], [], "Two metrics"),
    ],
)
def test_refusals(model, asked, required, message):
    with pytest.raises(InputError, match=message):
        names(model, asked, required)


def test_a_function_gets_scores_or_else_labels():
    asked = [roc_auc_score, "sklearn.metrics:f1_score", {"recall": lambda y, p: p.max()}]
    values = {m.name: m.value(PROBABILITIES) for m in check_metrics(asked, [], {"m": PROBABILITIES})}
    assert values == {
        "roc_auc_score": pytest.approx(roc_auc_score(Y, P), abs=1e-15),
        "f1_score": f1_score(Y, P > 0.5),
        "own_recall": 0.9,
    }
