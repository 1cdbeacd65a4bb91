"""Is a small convolutional network good enough at reading digits, and better than a linear one?

python examples/digits_network.py

It needs PyTorch, and trains both networks in a few seconds on scikit-learn's 8 × 8 images.
"""

import pandas as pd
import torch
from sklearn.datasets import load_digits
from sklearn.model_selection import train_test_split
from torch import nn

import reportgen

NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def digits():
    """Returns the training images, the test images, and the labels of each."""
    data = load_digits()
    images, labels = torch.tensor(data.images / 16, dtype=torch.float32)[:, None], torch.tensor(data.target)
    return train_test_split(images, labels, test_size=0.5, random_state=0)


def convolutional():
    return nn.Sequential(
        nn.Conv2d(1, 16, 3, padding=1),
        nn.BatchNorm2d(16),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Dropout(0.2),
        nn.Linear(256, 10),
    )


def linear():
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 10))


def trained(make_network, images, labels, epochs=20, seed=0):
    torch.manual_seed(seed)
    network = make_network()
    optimiser = torch.optim.Adam(network.parameters(), lr=0.01)
    for _ in range(epochs):
        for batch in torch.randperm(len(images)).split(64):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network(images[batch]), labels[batch]).backward()
            optimiser.step()
    return network


def audit(networks, images, labels):
    return reportgen.audit(
        images,
        pd.Series(labels, name="digit"),
        model=networks,
        class_names=NAMES,
        require="accuracy >= 0.95",
        cases="images",
        title="Reading handwritten digits",
    )


if __name__ == "__main__":
    train_images, images, train_labels, labels = digits()
    networks = {
        "CNN": trained(convolutional, train_images, train_labels),
        "linear": trained(linear, train_images, train_labels),
    }
    report = audit(networks, images, labels)
    print(report)
    report.save("digits_network.pdf")
    report.assert_passed()
