"""Tables and models that are easily given in the wrong form."""

import numpy as np
import pytest
from sklearn.linear_model import PoissonRegressor
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor

from reportgen import InputError, interval
from reportgen.inputs.models.offsets import weight_parameter
from tests.rates.portfolio import alarms, audit, in_cells, policies

BOOK, LATER = policies(3000), policies(1000, seed=1)
INPUTS = ["age", "car"]
FOR_MODELS = LATER[[*INPUTS, "years", "claims"]]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (BOOK.assign(years=BOOK.years.where(BOOK.index > 30, 0)), {}, "is no exposure, and yet 'claims'"),
        (BOOK.assign(years=-BOOK.years), {}, "is a negative exposure"),
        (BOOK.assign(years=BOOK.years.where(BOOK.index > 0)), {}, "Every row needs its exposure"),
        (BOOK.assign(claims=BOOK.claims - 1), {}, "is negative"),
        (BOOK.assign(claims=(BOOK.claims / BOOK.years).round(3)), {}, "seems to be a rate already"),
        (BOOK.assign(rate=np.log(BOOK.rate)), {}, "logarithms"),
        (BOOK.eval("rate = rate * years"), {}, "expected counts, not rates"),
        (BOOK.eval("rate = rate * years").eval("years = years * 365"), {}, "expected counts, not rates"),
        (in_cells(BOOK).eval("rate = rate * years"), {}, "expected counts, not rates"),
        (BOOK, {"pred": None, "score": "rate"}, "does not apply to rates.* an amount at risk to weight="),
        (
            BOOK.assign(years=12, claims=(BOOK.rate * 1000).astype(int), rate=BOOK.rate * 1000),
            {},
            "in months",
        ),
        (BOOK, {"exposure": None, "task": "rates"}, "exposure"),
        (BOOK.assign(claims=BOOK.claims.clip(0, 1)), {"exposure": None}, "for a rate, give exposure"),
    ],
)
def test_a_mistake_is_named(table, options, message):
    with pytest.raises(InputError, match=message):
        audit(table, **options)


def test_rows_without_exposure_or_claims_are_left_out():
    is_idle = (LATER.claims == 0) & (LATER.index < 20)
    report = audit(LATER.assign(years=LATER.years.mask(is_idle, 0)))
    assert report.data.dropped == {"an exposure of zero": is_idle.sum()}


def test_rates_that_truly_rise_with_the_exposure_are_audited():
    rate = 2 * LATER.years
    book = LATER.assign(rate=rate, claims=np.random.default_rng(0).poisson(rate * LATER.years))
    assert not alarms(audit(book))


def test_expected_counts_that_cannot_be_told_from_rates_are_suspected():
    finding = alarms(audit(BOOK.assign(years=0.5, rate=BOOK.rate * BOOK.years)))["systematic-error"]
    assert finding.message.startswith("The predictions fit as expected counts.")


def test_yearly_rates_over_days_are_not_taken_for_expected_counts():
    finding = alarms(audit(BOOK.assign(years=BOOK.years * 365)))["systematic-error"]
    assert "expected counts" not in finding.message + finding.advice
    assert "one unit of this exposure" in finding.advice


@pytest.mark.parametrize("metric", ["gini", "oe_ratio", "poisson_deviance"])
def test_one_interval_takes_the_exposure_as_an_audit_does(metric):
    alone = interval(metric, LATER.claims, LATER.rate, exposure=LATER.years, resamples=500)
    in_audit = audit(LATER, metric=metric).estimate(metric)
    assert (alone.value, *alone.ends) == pytest.approx((in_audit.value, *in_audit.ends), rel=1e-4)


def test_one_interval_refuses_an_exposure_that_its_metric_cannot_use():
    for metric in (np.dot, "roc_auc"):
        with pytest.raises(InputError, match="rates"):
            interval(metric, LATER.claims, LATER.rate, exposure=LATER.years)


def test_rates_without_their_exposure_are_not_condemned():
    found = alarms(audit(BOOK, exposure=None))
    assert {finding.severity for finding in found.values()} == {"warning"}
    assert all("rates" in finding.message and "--exposure" in finding.advice for finding in found.values())


@pytest.mark.parametrize("table", [BOOK, BOOK.groupby(["rate", "region"], as_index=False).sum()])
def test_a_slice_or_a_cell_without_its_exposure_points_to_the_option(table):
    uneven = table.assign(claims=table.claims * np.where(table.region == "a", 1, 3) + (table.years > 1))
    found = alarms(audit(uneven, exposure=None, by="region"))
    for finding in (found["systematic-error"], found["slice-miscalibrated"]):
        assert "if they are rates" in finding.message and "--exposure" in finding.advice


def test_a_function_that_asks_for_the_exposure_gives_its_rate():
    report = audit(FOR_MODELS, pred=None, model=lambda X, exposure: exposure * (X.car + 1) / 7)
    expected = LATER.years @ (LATER.car + 1) / 7
    assert report.rates.overall.expected_events == pytest.approx(expected)


def test_a_recipe_is_trained_on_rates_by_their_exposure():
    recipe = make_pipeline(StandardScaler(), PoissonRegressor(alpha=0))
    report = audit(BOOK[FOR_MODELS.columns], test=FOR_MODELS, pred=None, estimator=recipe, refits=4, jobs=1)
    recipe.fit(BOOK[INPUTS], BOOK.claims / BOOK.years, poissonregressor__sample_weight=BOOK.years)
    assert report.rates.overall.expected_events == pytest.approx(recipe.predict(LATER[INPUTS]) @ LATER.years)
    assert report.models[0].features == INPUTS
    assert weight_parameter(GridSearchCV(recipe, {})) == "poissonregressor__sample_weight"
    assert weight_parameter(GridSearchCV(KNeighborsRegressor(), {})) is None


def test_an_unsteady_recipe_is_not_cleared_because_the_counts_are_noisier_still():
    table = FOR_MODELS.assign(noise=np.random.default_rng(0).random(len(LATER)))
    recipe = DecisionTreeRegressor(min_samples_leaf=30)
    report = audit(table, pred=None, estimator=recipe, refits=20, jobs=1, explain=0)
    assert {check.status for check in report.checks if check.code in ("high-bias", "high-variance")} == {
        "skipped"
    }
    assert "help little" not in str(report)


@pytest.mark.slow
def test_statsmodels_gives_what_it_would_with_the_exposure():
    formulas = pytest.importorskip("statsmodels.formula.api")
    for options in ({"exposure": BOOK.years}, {"offset": np.log(BOOK.years)}):
        fit = formulas.poisson("claims ~ age + car", BOOK, **options).fit(disp=0)
        expected = fit.predict(LATER, offset=np.log(LATER.years)).sum()
        assert audit(LATER, pred=None, model=fit).rates.overall.expected_events == pytest.approx(expected)
    fit = formulas.poisson("claims ~ age", BOOK, offset=np.log(BOOK.years) + BOOK.car).fit(disp=0)
    with pytest.raises(InputError, match="not just the log of the exposure"):
        audit(LATER, pred=None, model=fit)


@pytest.mark.slow
def test_boosters_give_what_they_would_with_their_offset():
    lightgbm, xgboost = pytest.importorskip("lightgbm"), pytest.importorskip("xgboost")
    offset, later_offset = np.log(BOOK.years), np.log(LATER.years)

    def total(model):
        return audit(FOR_MODELS, pred=None, model=model).rates.overall.expected_events

    light = lightgbm.LGBMRegressor(objective="poisson", n_estimators=40, verbose=-1, n_jobs=1)
    light.fit(BOOK[INPUTS], BOOK.claims, init_score=offset)
    assert total(light) == pytest.approx(
        np.exp(light.predict(LATER[INPUTS], raw_score=True) + later_offset).sum()
    )

    model = xgboost.XGBRegressor(objective="count:poisson", n_estimators=30, max_depth=2, n_jobs=1)
    model.fit(BOOK[INPUTS], BOOK.claims, base_margin=offset)
    with pytest.raises(InputError, match=r"base_margin=np\.zeros"):
        total(model)
    expected = model.predict(LATER[INPUTS], base_margin=later_offset).sum()
    assert total(lambda X: model.predict(X, base_margin=np.zeros(len(X)))) == pytest.approx(
        expected, rel=1e-5
    )
    model.fit(BOOK[INPUTS], BOOK.claims / BOOK.years, sample_weight=BOOK.years)
    assert total(model) == pytest.approx(model.predict(LATER[INPUTS]) @ LATER.years, rel=1e-5)
