"""evidently's classification report: CSV HTML."""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

task = BinaryClassification(target="truth", prediction_probas="score")
data = Dataset.from_pandas(pd.read_csv(sys.argv[1]), data_definition=DataDefinition(classification=[task]))
Report([ClassificationPreset()]).run(data).save_html(sys.argv[2])
