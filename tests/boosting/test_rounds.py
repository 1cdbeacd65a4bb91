"""The rounds of a booster, against scikit-learn's own staged predictions."""

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.metrics import root_mean_squared_error


@pytest.mark.parametrize("kind", [ensemble.GradientBoostingRegressor, ensemble.HistGradientBoostingRegressor])
def test_rounds_equal_the_staged_predictions(audit, numbers, kind):
    features, truth = numbers
    booster = kind(random_state=0).set_params(
        **{"max_iter" if "Hist" in kind.__name__ else "n_estimators": 12}
    )
    booster.fit(features[:100], truth[:100])
    (rounds,) = audit(features[100:], truth[100:], model=booster).boosting
    assert rounds.score.y == pytest.approx(
        [root_mean_squared_error(truth[100:], p) for p in booster.staged_predict(features[100:])]
    )


@pytest.mark.parametrize(("rate", "expected"), [(1.0, "warning"), (0.03, None)])
def test_late_rounds_are_reported_only_when_they_hurt(audit, severities, rate, expected):
    rng = np.random.default_rng(0)
    features = rng.normal(size=(1300, 3))
    truth = features[:, 0] + 2 * rng.normal(size=1300)
    booster = ensemble.GradientBoostingRegressor(n_estimators=60, learning_rate=rate, random_state=0)
    report = audit(features[300:], truth[300:], model=booster.fit(features[:300], truth[:300]))
    assert severities(report).get("late-rounds-hurt") == expected
