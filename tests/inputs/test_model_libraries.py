"""Each library's model, audited from a file whose columns are shuffled, gives that library's own output."""

import json
import subprocess
import sys

import catboost
import lightgbm
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
import xgboost
from sklearn.metrics import r2_score, roc_auc_score

import reportgen
from reportgen.errors import OutputError
from reportgen.output.places import check_outputs, protected_by
from reportgen.settings import Settings

RNG, N = np.random.default_rng(0), 300
X = pd.DataFrame(
    {
        "net pay_rate": RNG.normal(size=N).round(3),
        "kids": RNG.integers(1, 4, N),
        "grade": pd.Categorical(RNG.integers(1, 4, N), categories=[3, 2, 1], ordered=True),
        "job": pd.Categorical(RNG.choice([" Private", "None", "army"], N), ["army", "None", " Private"]),
        "age": RNG.normal(size=N).round(3),
    }
)
AMOUNT = 2 * X["net pay_rate"] - X.age + 2.0 * X.job.cat.codes + X.grade.cat.codes + RNG.normal(size=N)
FLAG = (AMOUNT > 3).astype(int)
LEVEL = pd.qcut(AMOUNT, 3, labels=False)
WORDS = X.astype({"job": str, "grade": int})
NUMBERS = X[["net pay_rate", "kids", "age"]]
CAT = {"iterations": 8, "depth": 3, "verbose": 0, "allow_writing_files": False, "thread_count": 1}


@pytest.fixture
def shuffled(tmp_path):
    def shuffled(truth, frame=X, form="csv"):
        table = frame.assign(y=truth, spare=0.5).iloc[:, ::-1]
        getattr(table, f"to_{form}")(path := tmp_path / f"table.{form}", index=False)
        return path

    return shuffled


@pytest.fixture
def output(read):
    def output(path, model, **options):
        given = read(path, "y", model={"m": model}, **options).rows.predictions["m"]
        return given.pred if given.score is None else given.score

    return output


def lightgbm_of(truth, frame=X, **parameters):
    return lightgbm.train(
        {"verbose": -1, "min_data_per_group": 5} | parameters, lightgbm.Dataset(frame, truth), 8
    )


def matrix(frame=X, truth=None):
    return xgboost.DMatrix(frame, truth, enable_categorical=True)


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.parametrize(
    ("truth", "parameters"),
    [(AMOUNT, {}), (FLAG, {"objective": "binary"}), (LEVEL, {"objective": "multiclass", "num_class": 3})],
)
def test_lightgbm(truth, parameters, form, shuffled, output, tmp_path):
    booster = lightgbm_of(truth, **parameters)
    booster.save_model(file := tmp_path / "model.txt")
    for model in (booster, file):
        np.testing.assert_allclose(output(shuffled(truth, form=form), model), booster.predict(X))


@pytest.mark.parametrize(
    ("truth", "parameters"),
    [
        (AMOUNT, {}),
        (FLAG, {"objective": "binary:logistic"}),
        (LEVEL, {"objective": "multi:softprob", "num_class": 3}),
    ],
)
def test_xgboost(truth, parameters, shuffled, output, tmp_path):
    booster = xgboost.train(parameters, matrix(X, truth), 8)
    for file in (files := [tmp_path / "model.json", tmp_path / "model.ubj"]):
        booster.save_model(file)
    for model in (booster, *files):
        np.testing.assert_allclose(output(shuffled(truth), model), booster.predict(matrix()), rtol=1e-6)


@pytest.mark.parametrize(("form", "order"), [("csv", [1, 0, 2]), ("parquet", [0, 1, 2])])
def test_xgboost_with_accents(form, order, shuffled, output):
    names = np.array(["Zürich", "Bogotá", "東京"])
    frame = X.assign(job=X.job.cat.rename_categories(names).cat.reorder_categories(names[order]))
    booster = xgboost.train({}, matrix(frame, AMOUNT), 8)
    np.testing.assert_allclose(output(shuffled(AMOUNT, frame, form), booster), booster.predict(matrix(frame)))


def test_a_saved_xgboost_estimator_stops_at_its_best_round(shuffled, output, tmp_path):
    model = xgboost.XGBClassifier(early_stopping_rounds=3, learning_rate=1, enable_categorical=True)
    model.fit(X[:200], FLAG[:200], eval_set=[(X[200:], FLAG[200:])], verbose=False)
    model.save_model(file := tmp_path / "model.json")
    np.testing.assert_allclose(output(shuffled(FLAG), file), model.predict_proba(X)[:, 1], rtol=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        lightgbm.LGBMClassifier(n_estimators=8, verbose=-1, min_data_per_group=5),
        xgboost.XGBClassifier(n_estimators=8, enable_categorical=True),
    ],
)
def test_estimators_get_categoricals_from_a_file_that_lacks_one(model, shuffled, output):
    some = X.job != "army"
    expected = model.fit(X, FLAG).predict_proba(X[some])[:, 1]
    np.testing.assert_allclose(output(shuffled(FLAG[some], X[some]), model), expected, rtol=1e-6)


def test_a_boosting_recipe_gets_words_as_categoricals(shuffled):
    recipe = lightgbm.LGBMClassifier(n_estimators=5, verbose=-1, min_data_per_group=5)
    result = reportgen.audit(shuffled(FLAG), "y", estimator=recipe, refits=10, resamples=200, jobs=1)
    assert "job" in result.models[0].features


@pytest.mark.parametrize("truth", [AMOUNT, FLAG.map({0: "no", 1: "yes"}), LEVEL.map(dict(enumerate("abc")))])
def test_catboost(truth, shuffled, output, tmp_path):
    is_number = truth is AMOUNT
    maker = catboost.CatBoostRegressor if is_number else catboost.CatBoostClassifier
    pool = catboost.Pool(WORDS, truth, cat_features=["grade", "job"])
    model = maker(one_hot_max_size=4, **CAT).fit(pool)
    model.save_model(binary := tmp_path / "model.cbm")
    model.save_model(text := tmp_path / "model.json", format="json", pool=pool)
    expected = model.predict(WORDS) if is_number else model.predict_proba(WORDS)
    expected = expected[:, 1] if expected.shape == (N, 2) else expected
    for given in (model, binary, text, catboost.CatBoost().load_model(binary)):
        np.testing.assert_allclose(output(shuffled(truth), given), expected, rtol=1e-6)


def test_catboost_fitted_without_the_files_spaces(shuffled, output):
    frame = WORDS.assign(job=WORDS.job.str.strip())
    model = catboost.CatBoostRegressor(cat_features=["job"], one_hot_max_size=4, **CAT).fit(frame, AMOUNT)
    np.testing.assert_allclose(output(shuffled(AMOUNT), model), model.predict(frame))


@pytest.mark.parametrize("prepend", [True, False])
@pytest.mark.parametrize(("family", "truth"), [(sm.Logit, FLAG), (sm.OLS, AMOUNT), (sm.MNLogit, LEVEL)])
def test_statsmodels_arrays(family, truth, prepend, shuffled, output):
    exog = sm.add_constant(NUMBERS, prepend=prepend)
    named, bare = family(truth, exog).fit(disp=0), family(truth.to_numpy(), exog.to_numpy()).fit(disp=0)
    np.testing.assert_allclose(output(shuffled(truth), named), named.predict(exog))
    np.testing.assert_allclose(output(shuffled(truth), bare, features=list(NUMBERS)), named.predict(exog))


def test_statsmodels_formulas(shuffled, output, tmp_path):
    terms = "Q('net pay_rate') + C(job) + C(grade) + np.exp(age)"
    logit = smf.logit(f"y ~ {terms}", WORDS.assign(y=FLAG)).fit(disp=0)
    logit.save(file := tmp_path / "logit.pickle")
    for model in (logit, file):
        np.testing.assert_allclose(output(shuffled(FLAG), model, allow_pickle=True), logit.predict(WORDS))
    words = FLAG.map({0: "no", 1: "yes"})
    glm = smf.glm(f"y ~ {terms}", WORDS.assign(y=words), family=sm.families.Binomial()).fit()
    np.testing.assert_allclose(output(shuffled(words), glm), logit.predict(WORDS), atol=1e-6)


def test_statsmodels_that_would_be_misread_are_refused(shuffled, refusal):
    table = WORDS.assign(y=LEVEL + 1)
    for message, model in {
        "predicts 'np.log(y)'": smf.ols("np.log(y) ~ age", table).fit(),
        "exposure": smf.poisson("y ~ age", table, exposure=table.kids).fit(disp=0),
        "not fitted": smf.ols("y ~ age", table),
        "each row": sm.tsa.AutoReg(AMOUNT, 1).fit(),
        "reads 2 column(s)": sm.OLS(AMOUNT.to_numpy(), sm.add_constant(NUMBERS.to_numpy()[:, :2])).fit(),
    }.items():
        assert message in refusal(shuffled(LEVEL + 1, NUMBERS.iloc[:, 1:]), "y", model=model)


def test_whole_audits_give_the_libraries_scores(shuffled):
    booster, ols = lightgbm_of(FLAG, objective="binary"), sm.OLS(AMOUNT, sm.add_constant(NUMBERS)).fit()
    for model, truth, metric, expected in (
        (booster, FLAG, "roc_auc", roc_auc_score(FLAG, booster.predict(X))),
        (ols, AMOUNT, "r2", r2_score(AMOUNT, ols.fittedvalues)),
    ):
        result = reportgen.audit(shuffled(truth), "y", model=model, resamples=200)
        assert result.score(metric).value == pytest.approx(expected)


def test_codes_are_not_guessed_to_be_classes(shuffled, output, refusal):
    booster = lightgbm_of(FLAG, objective="binary")
    path = shuffled(FLAG.map({0: "bad", 1: "good"}))
    assert "--classes" in refusal(path, "y", model=booster, positive="bad")
    np.testing.assert_allclose(
        output(path, booster, positive="bad", classes="bad,good"), 1 - booster.predict(X)
    )
    booster = lightgbm_of(LEVEL, objective="multiclass", num_class=3)
    assert "--classes" in refusal(shuffled(LEVEL + 1), "y", model=booster)
    np.testing.assert_allclose(output(shuffled(LEVEL + 1), booster, classes="1,2,3"), booster.predict(X))


def test_damaged_files_are_refused(shuffled, refusal, write):
    booster = lightgbm_of(AMOUNT)
    raw = bytes(xgboost.train({}, matrix(X, AMOUNT), 2).save_raw("json"))
    for name, content, message in (
        ("cut.txt", booster.model_to_string()[:2000], "could not be opened"),
        ("cut.json", raw[:-100], "could not be opened"),
        ("cut.cbm", b"CBM1 and no more", "could not be opened"),
        ("dump.json", json.dumps(booster.dump_model()), "save_model"),
    ):
        assert message in refusal(shuffled(AMOUNT), "y", model=write(content, name))


def test_another_version_is_noted(shuffled, read, write, monkeypatch):
    def is_noted(model, words):
        return any(words in note for note in read(shuffled(AMOUNT), "y", model=model).notes)

    booster = xgboost.train({}, matrix(X, AMOUNT), 2)
    cat = catboost.CatBoostRegressor(**CAT).fit(NUMBERS, AMOUNT)
    text = lightgbm_of(AMOUNT).model_to_string()
    files = [write(bytes(booster.save_raw(form)), f"model.{form}") for form in ("json", "ubj")]
    assert not is_noted({"a": files[0], "b": files[1], "c": cat, "d": write(text, "m.txt")}, "was saved by")
    assert is_noted(write(text.replace("version=v4", "version=v3"), "m.txt"), "saved by LightGBM 3")
    for library, models in ((xgboost, files), (catboost, [cat])):
        saved = library.__version__
        monkeypatch.setattr(library, "__version__", "99.0.0")
        assert all(is_noted(model, f"{saved} and run with 99.0.0") for model in models)


@pytest.mark.parametrize("form", [lambda p: p, lambda p: [f"m={p}"], lambda p: {"m": str(p)}])
def test_a_saved_model_is_never_an_output(form, write):
    file = write("{}", "model.json")
    with pytest.raises(OutputError, match="one of the inputs"):
        check_outputs([file], protected_by(Settings(model=form(file))))


def test_an_audit_imports_no_library_that_it_does_not_use(shuffled):
    code = (
        "import sys, reportgen\n"
        f"reportgen.audit({str(shuffled(AMOUNT))!r}, 'y', model=lambda X: X.age, resamples=200)\n"
        "print(sorted({'catboost', 'lightgbm', 'statsmodels', 'xgboost'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
