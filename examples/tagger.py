"""A tagger that gives each document any of twelve topics, from scikit-learn's made-up documents.

python examples/tagger.py report.pdf
"""

import sys

import pandas as pd
from sklearn.datasets import make_multilabel_classification
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

import reportgen

TOPICS = [
    "art",
    "cars",
    "film",
    "food",
    "health",
    "law",
    "money",
    "music",
    "science",
    "sport",
    "tech",
    "travel",
]
words, tags = make_multilabel_classification(2400, 60, n_classes=len(TOPICS), length=80, random_state=0)
tagger = OneVsRestClassifier(LogisticRegression(C=0.05)).fit(words[:1600], tags[:1600])

report = reportgen.audit(
    truth=pd.DataFrame(tags[1600:], columns=TOPICS),
    score=tagger.predict_proba(words[1600:]),
    require="f1_micro >= 0.6",
    title="A topic tagger",
)
print(report)
report.save(*sys.argv[1:] or ["tagger.html"])
