"""Names for coded classes, and samples that lack some of the classes that have scores."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

import reportgen
from reportgen import InputError

NAMES = ["owl", "cat", "dog", "ant"]  # not in sorted order


def scored(classes, width=4, rows=120):
    rng = np.random.default_rng(0)
    truth = rng.choice(classes, rows)
    return truth, softmax(rng.normal(size=(rows, width)) + 3 * np.eye(width)[truth], axis=1)


def audit(*data, **options):
    return reportgen.audit(*data, **{"resamples": 20, "metric": "accuracy", **options})


def labels_of(report):
    return [counted.label for counted in report.data.classes]


@pytest.mark.parametrize(
    "names",
    [
        NAMES,
        "owl,cat,dog,ant",
        "3=ant,0=owl,1=cat,2=dog",
        dict(enumerate(NAMES)),
        dict(zip(NAMES, range(4), strict=True)),
    ],
)
def test_names_in_any_form_rename_the_codes(names):
    truth, score = scored(range(4))
    report = audit(truth=truth, score=score, class_names=names)
    assert [(c.label, c.n) for c in report.data.classes] == list(zip(NAMES, np.bincount(truth), strict=True))


def test_names_give_the_order_of_columns_for_a_truth_in_words():
    truth, score = scored([0, 1, 3])
    report = audit(truth=np.array(NAMES)[truth], score=score, class_names=NAMES)
    assert report.estimate("accuracy").value == pytest.approx((score.argmax(axis=1) == truth).mean())


def test_a_list_names_classes_that_count_from_one():
    truth, score = scored(range(4))
    assert labels_of(audit(truth=truth + 1, score=score, class_names=NAMES)) == NAMES


@pytest.mark.parametrize("positive", ["owl", 0])
def test_the_positive_class_may_be_a_name_or_a_code(positive):
    report = audit(
        truth=[0, 1] * 50, pred=[0, 1, 1, 1] * 25, class_names=NAMES[:2], positive=positive, metric="recall"
    )
    assert (report.data.positive, report.estimate("recall").value) == ("owl", 0.5)


def test_models_and_recipes_keep_their_codes():
    truth, features = scored(range(4))
    models = {
        "model": {"fitted": LogisticRegression().fit(features, truth)},
        "estimator": LogisticRegression(),
    }
    plain, named = (audit(features, truth, **models, refits=2, jobs=1, class_names=x) for x in (None, NAMES))
    assert labels_of(named) == NAMES and named.estimates == plain.estimates


def test_rows_without_a_truth_are_read_with_the_earlier_codes(tmp_path):
    truth, score = scored(range(4))
    options = {"pred": "pred", "class_names": NAMES, "history": tmp_path}
    audit(pd.DataFrame({"y": truth, "pred": score.argmax(axis=1)}), "y", **options)
    assert labels_of(audit(pd.DataFrame({"y": np.nan, "pred": truth[:100]}), "y", **options)) == NAMES


def test_several_labels_a_row_get_the_names():
    truth = np.random.default_rng(0).integers(2, size=(60, 4))
    report = reportgen.audit(truth=truth, score=0.1 + 0.8 * truth, class_names=NAMES, resamples=20)
    assert sorted(report.data.labels) == sorted(NAMES)


@pytest.mark.parametrize("names", [NAMES[:3], {"x": "cat"}, "cat,,dog", 5, {0: "1"}])
def test_names_that_do_not_fit_are_refused(names):
    truth, score = scored(range(4))
    with pytest.raises(InputError, match="class_names="):
        audit(truth=truth, score=score, class_names=names)


@pytest.mark.parametrize("classes", [[0, 1, 2, 3], [1, 2, 4], [0, 3]])
def test_a_sample_may_lack_classes(classes):
    truth, score = scored(classes, width=5)
    expected = log_loss(truth, score, labels=range(5))
    assert audit(truth=truth, score=score, metric="log_loss").estimates[0].value == pytest.approx(expected)
    assert reportgen.interval("log_loss", truth, score, resamples=20).value == pytest.approx(expected)


def test_a_function_may_score_classes_that_the_sample_lacks():
    truth, score = scored([0, 1, 2])
    expected = pytest.approx((score.argmax(axis=1) == truth).mean())
    assert audit(score, truth, model=lambda x: x).estimates[0].value == expected
    in_words = audit(score, np.array(NAMES)[truth], model=lambda x: x, class_names=NAMES)
    assert in_words.estimates[0].value == expected


def test_a_sample_that_may_count_from_one_is_not_misread():
    truth, score = scored([0, 1, 2], width=5)
    with pytest.raises(InputError, match="count from 1"):
        audit(truth=truth + 1, score=score)


def test_images_are_features_like_any_other():
    rng = np.random.default_rng(0)
    images, truth = rng.random((60, 2, 30, 30)), np.arange(60) % 2
    test = np.concatenate([images[:20], rng.random((20, 2, 30, 30))])
    report = audit(images, truth, test=(test, truth[:40]), model=lambda x: x.mean(axis=(1, 2, 3)))
    assert report.leakage.shared_rows.identical.value == 0.5


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("place", [0, 3])
def test_a_class_is_dropped_by_its_name_or_its_code(first, place):
    truth, _score = scored(range(4))
    left = [(name, (truth == at).sum()) for at, name in enumerate(NAMES) if at != place]
    for label in (NAMES[place], first + place):
        report = audit(truth=truth + first, pred=truth + first, class_names=NAMES, drop_truth=label)
        assert [(c.label, c.n) for c in report.data.classes] == left
