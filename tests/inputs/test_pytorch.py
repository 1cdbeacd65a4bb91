"""Tensors, modules and skorch recipes give what PyTorch itself gives."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import reportgen
from reportgen import InputError

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.fixture(scope="module")
def digits(torch):
    from examples import digits_network

    train_images, images, train_labels, labels = digits_network.digits()
    network = digits_network.trained(digits_network.convolutional, train_images, train_labels, epochs=2)
    with torch.no_grad():
        logits = network.eval()(images)
    return network.train(), images, labels, logits


def audit(*data, **options):
    return reportgen.audit(*data, **{"resamples": 20, "metric": "accuracy", **options})


def accuracy(logits, labels):
    return pytest.approx((logits.argmax(1) == labels).double().mean().item())


def test_a_convolutional_network_gets_pytorchs_own_score_and_is_left_as_it_was(torch, digits):
    from examples import digits_network

    network, images, labels, logits = digits
    network[5].eval()  # one part in another mode than the rest
    before = {name: part.clone() for name, part in network.state_dict().items()}
    calls = []
    with network.register_forward_hook(lambda _, x, out: calls.append((len(out), out.requires_grad))):
        report = digits_network.audit(network, images, labels)
    assert report.estimate("accuracy").value == accuracy(logits, labels)
    loss = torch.nn.functional.cross_entropy(logits, labels).item()
    assert report.estimate("log_loss").value == pytest.approx(loss, rel=1e-5)
    assert report.data.classes[3].label == "three" and max(calls) == (32, False)
    assert [part.training for part in network] == [True] * 5 + [False, True] and network.training
    assert all(torch.equal(part, before[name]) for name, part in network.state_dict().items())


def test_a_network_or_its_function_may_know_classes_that_the_sample_lacks(digits):
    network, images, labels, logits = digits
    kept = (labels > 0) & (labels < 9)
    expected = accuracy(logits[kept], labels[kept])
    assert audit(images[kept].double().numpy(), labels[kept], model=network).estimates[0].value == expected
    assert audit(list(images[kept]), list(labels[kept]), model=network).estimates[0].value == expected
    function = audit(images[kept], labels[kept], model=lambda x: network.eval()(x).softmax(1))
    network.train()
    assert function.estimates[0].value == expected


@pytest.mark.parametrize("precision", ["float32", "float16", "bfloat16"])
def test_scores_may_have_gradients_and_any_precision(torch, digits, precision):
    _network, _images, labels, logits = digits
    scores = logits.clone().requires_grad_().to(getattr(torch, precision)).softmax(1)
    assert audit(truth=labels, score={"net": scores}).estimates[0].value == accuracy(scores, labels)
    found = reportgen.interval("log_loss", labels, logits.to(scores.dtype), score_type="logit", resamples=20)
    assert found.value == pytest.approx(log_loss(labels, logits.softmax(1)), rel=0.01)


def test_one_output_is_a_logit_or_a_number_as_the_truth_is(torch):
    torch.manual_seed(0)
    line, table = torch.nn.Linear(2, 1), pd.DataFrame({"a": np.arange(65) % 7, "b": np.arange(65) % 5 - 2})
    output = line(torch.tensor(table.to_numpy()).float()).detach().numpy()[:, 0]
    truth = (table.a + table.b > 3).to_numpy()
    report = audit(table, truth, model=line, metric=["roc_auc", "brier"])
    assert report.estimate("roc_auc").value == pytest.approx(roc_auc_score(truth, output))
    assert audit(table, output + 0.5, model=line, metric="mae").estimates[0].value == pytest.approx(0.5)


def test_a_module_that_fails_is_named_and_restored(digits):
    network, images, labels, _logits = digits
    with pytest.raises(InputError, match="'Sequential' failed to predict"):
        audit(images.flatten(1), labels, model=network)
    assert network.training
    with pytest.raises(InputError, match="skorch"):
        audit(images, labels, estimator=network)
