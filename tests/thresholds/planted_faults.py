"""An audit with the fault that each rule on thresholds looks for."""

import numpy as np
from sklearn.metrics import roc_curve

import reportgen
from tests.support.audits import calibrated


def youdens_cut_off_from_the_scored_rows():
    truth, score = calibrated(150)
    false_alarms, recall, cuts = roc_curve(truth, score)
    best = cuts[np.argmax(recall - false_alarms)]
    return reportgen.audit(
        truth=truth, score=score, threshold=best, metric="balanced_accuracy", resamples=400
    )


FAULTS = {"tuned-threshold": youdens_cut_off_from_the_scored_rows}
