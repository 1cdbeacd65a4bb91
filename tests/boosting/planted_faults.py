"""An audit with the fault that each rule on boosting looks for."""

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

import reportgen


def rounds_that_learn_the_noise():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1300, 3))
    truth = features[:, 0] + 2 * rng.normal(size=1300)
    booster = GradientBoostingRegressor(n_estimators=60, learning_rate=1, random_state=0)
    booster.fit(features[:300], truth[:300])
    return reportgen.audit(features[300:], truth[300:], model=booster, resamples=400)


FAULTS = {"late-rounds-hurt": rounds_that_learn_the_noise}
