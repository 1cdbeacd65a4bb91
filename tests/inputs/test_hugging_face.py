"""Datasets and pipelines give what their libraries give. The model is fetched from huggingface.co."""

import numpy as np
import pytest
from sklearn.metrics import log_loss

import reportgen
from reportgen import InputError

pytestmark = pytest.mark.slow

MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
OPINIONS = {
    "a delight": 1,
    "dull": 0,
    "not bad": 1,
    "hardly a triumph": 0,
    "long, but I stayed": 1,
    "fine if you like naps": 0,
}
TEXTS = [f"The {thing} was {opinion}." for thing in ("film", "second act") for opinion in OPINIONS]
LABELS = np.array([*OPINIONS.values()] * 2)


@pytest.fixture(scope="module")
def datasets():
    pytest.importorskip("torch")
    return pytest.importorskip("datasets")


@pytest.fixture(scope="module")
def classifier(datasets):
    return pytest.importorskip("transformers").pipeline("text-classification", MODEL)


@pytest.fixture(scope="module")
def own_scores(classifier):
    answers = classifier(TEXTS)
    positive = np.array([x["score"] if x["label"] == "POSITIVE" else 1 - x["score"] for x in answers])
    return pytest.approx([((positive > 0.5) == LABELS).mean(), log_loss(LABELS, positive)], rel=1e-3)


def audit(*data, **options):
    return reportgen.audit(*data, **{"resamples": 20, "metric": ["accuracy", "log_loss"], **options})


def values(report):
    return [estimate.value for estimate in report.estimates]


def reviews(datasets, labels=LABELS, names=("negative", "positive")):
    table = datasets.Dataset.from_dict(
        {"idx": range(12), "sentence": TEXTS, "label": labels, "kind": ["a", "b"] * 6}
    )
    return table.cast_column("label", datasets.ClassLabel(names=list(names))).shuffle(0)


def test_a_pipeline_gets_its_own_score_and_is_left_as_it_was(datasets, classifier, own_scores):
    calls = classifier.call_count
    classifier.model.train()
    report = audit(reviews(datasets), "label", model=classifier)
    assert classifier.model.training and classifier.call_count == calls
    classifier.model.eval()
    assert values(report) == own_scores
    assert (report.data.positive, report.models[0].features) == ("positive", ["sentence"])


def test_classes_are_matched_by_name_where_the_numbers_differ(datasets, classifier, own_scores):
    assert (
        values(audit(reviews(datasets, 1 - LABELS, ("positive", "negative")), "label", model=classifier))
        == own_scores
    )
    with pytest.raises(InputError, match="classes="):
        audit(TEXTS, np.array(["bad", "good"])[LABELS], model=classifier)


def test_a_datasets_own_words_are_never_matched_by_place(datasets, classifier, own_scores):
    assert (
        values(audit(reviews(datasets, 1 - LABELS, ("pos", "neg")), "label", model=classifier)) == own_scores
    )
    unlike = reviews(datasets, 1 - LABELS, ("fresh", "rotten"))
    with pytest.raises(InputError, match="classes="):
        audit(unlike, "label", model=classifier)
    assert values(audit(unlike, "label", model=classifier, classes=[1, 0])) == own_scores


def test_a_model_reads_the_columns_that_are_its_inputs(datasets, classifier, own_scores):
    tokens = reviews(datasets).map(
        lambda rows: classifier.tokenizer(rows["sentence"], padding=True), batched=True
    )
    assert values(audit(tokens, "label", model=classifier.model)) == own_scores


def test_a_dataset_is_read_as_its_rows_come_out(datasets):
    table = datasets.Dataset.from_dict({"y": [0, 1] * 20, "p": [[0.9, 0.1], [0.4, 0.6]] * 20}).select(
        range(30)
    )
    assert values(audit(table.with_format("torch"), "y", score="p"))[0] == 1
    assert values(audit(truth=table["y"], score=table["p"]))[0] == 1
    flipped = table.with_transform(lambda rows: {**rows, "p": [p[::-1] for p in rows["p"]]})
    assert values(audit(flipped, "y", score="p"))[0] == 0
    with pytest.raises(InputError, match="splits 'test'"):
        audit(datasets.DatasetDict(test=table), "y", score="p")


def test_an_image_pipeline_scores_every_class(datasets):
    transformers = pytest.importorskip("transformers")
    config = transformers.ResNetConfig(embedding_size=4, hidden_sizes=[4], depths=[1], num_labels=7)
    processor = transformers.ViTImageProcessor(size={"height": 16, "width": 16})
    model = transformers.ResNetForImageClassification(config).eval()
    classifier = transformers.pipeline("image-classification", model, image_processor=processor)
    pixels, labels = (
        np.random.default_rng(0).integers(256, size=(12, 9, 9, 3), dtype="uint8"),
        np.arange(12) % 6,
    )
    table = datasets.Dataset.from_dict({"label": labels}).add_column(
        "image", [datasets.Image().encode_example(x) for x in pixels]
    )
    table = table.cast_column("image", datasets.Image())
    scores = model(**processor(list(pixels), return_tensors="pt")).logits.softmax(1).detach()
    expected = pytest.approx(log_loss(labels, scores, labels=range(7)), rel=1e-5)
    for data in (table, pixels, list(table["image"])):
        assert values(audit(data, labels, model=classifier))[1] == expected
