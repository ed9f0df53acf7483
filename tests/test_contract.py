"""The one contract, for every estimator that `mltoolkit` exports."""

import dataclasses
import inspect
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import mltoolkit
from mltoolkit import GLOCAL, Diagnostics, MLkNN, MultiLabelClassifier, Selector, metrics
from tests.problems import make

EXPORTED = [getattr(mltoolkit, name) for name in mltoolkit.__all__]
KINDS = [kind for kind in EXPORTED if inspect.isclass(kind) and issubclass(kind, BaseEstimator)]
KINDS.remove(mltoolkit.Preprocessor)  # it takes no labels; test_splits.py has its checks
KINDS = [kind for kind in KINDS if kind not in (MultiLabelClassifier, Selector)]
SMALL = {"random_state": 0, "n_features": 5, "n_chains": 4, "k": 3, "rank": 3, "prune": 0, "budget": 4}
KINDS.remove(mltoolkit.Tuned)


def tuned_classifier():
    return mltoolkit.Tuned(mltoolkit.BinaryRelevance(), {"C": [0.01, 1.0]}, split=2)


def tuned_selector():
    return mltoolkit.Tuned(mltoolkit.LDFMPlus(5), {"lam": [0.1, 0.5]}, classifier=MLkNN(3))


@pytest.fixture(params=[*KINDS, tuned_classifier, tuned_selector], ids=lambda kind: kind.__name__)
def estimator(request):
    default = request.param()
    return default.set_params(**{key: value for key, value in SMALL.items() if key in default.get_params()})


def answer(model, X):
    return model.decision_function(X) if is_classifier(model) else model.scores_


def fitted_answer(estimator, X, Y):
    return answer(clone(estimator).fit(X, Y), X)


def classifying(estimator):
    return estimator if is_classifier(estimator) else make_pipeline(estimator, MLkNN())


def test_clone_and_pickle(estimator):
    X, Y = make()
    assert repr(clone(estimator).get_params()) == repr(estimator.get_params())
    expected = answer(estimator.fit(X, Y), X)
    np.testing.assert_array_equal(answer(pickle.loads(pickle.dumps(estimator)), X), expected)
    np.testing.assert_array_equal(fitted_answer(estimator, X, Y), expected)


@pytest.mark.filterwarnings("ignore:no rows are neighbours")
@pytest.mark.parametrize("density", [1.0, 0.2])
def test_every_form_of_input_gives_the_same_model(estimator, density):
    X, Y = make(density=density)
    X = X.astype(np.float32).astype(float)
    expected = fitted_answer(estimator, X, Y)
    frozen, halves = X.copy(), sparse.csr_array(np.repeat(X / 2, 2, axis=1))
    frozen.flags.writeable = False
    repeated = sparse.csr_array((halves.data, halves.indices // 2, halves.indptr), X.shape)
    frame = pd.DataFrame(X).add_prefix("x")
    stores = (sparse.csr_array, sparse.csc_matrix, sparse.coo_array, np.asfortranarray, np.float32)
    for form in (frozen, frame, repeated, *(store(X) for store in stores)):
        np.testing.assert_allclose(fitted_answer(estimator, form, Y), expected, atol=1e-6)
    for coding in (2 * Y - 1, Y > 0, Y * 1.0, sparse.csr_array(Y), pd.DataFrame(Y)):
        np.testing.assert_array_equal(fitted_answer(estimator, X, coding), expected)
    assert repeated.nnz == halves.nnz


def test_the_labels_go_by_scikit_learns_name(estimator):
    X, Y = make()
    expected = fitted_answer(estimator, X, Y)
    np.testing.assert_array_equal(answer(estimator.fit(X, y=Y), X), expected)


def test_the_labels_are_not_metadata(estimator):
    routing = estimator.get_metadata_routing()
    assert not routing.consumes("fit", ["y", "Y"])
    assert not {"y", "Y"} & {*routing.fit.requests, *routing.score.requests}
    assert hasattr(estimator, "set_fit_request") == bool({"observed", "groups"} & set(routing.fit.requests))


def test_observed_equals_nan_and_goes_through_a_pipeline():
    X, Y = make()
    observed = np.random.default_rng(0).random(Y.shape) < 0.7
    model, holed = GLOCAL(5, rank=3, max_iter=2, random_state=0), np.where(observed, Y, np.nan)
    expected = clone(model).fit(X, holed, observed).scores_
    assert not np.allclose(expected, clone(model).fit(X, Y).scores_)
    np.testing.assert_array_equal(clone(model).fit(X, y=holed).scores_, expected)
    with config_context(enable_metadata_routing=True):
        make_pipeline(model.set_fit_request(observed=True), MLkNN()).fit(X, y=Y, observed=observed)
    np.testing.assert_array_equal(model.scores_, expected)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("estimator", [kind for kind in KINDS if hasattr(kind, "diagnostics")], indirect=True)
def test_diagnostics_can_be_stored(estimator, store):
    X, Y = make()
    X, Y = store(X), np.c_[Y, np.zeros(len(Y), int)]
    train, test = (X[:80], Y[:80]), (X[80:], Y[80:])
    with pytest.raises(NotFittedError):
        estimator.diagnostics(train, test)
    before = answer(estimator.fit(*train), X).copy()
    found = estimator.diagnostics(train, test)
    assert isinstance(found, Diagnostics)
    stored = json.loads(json.dumps(dataclasses.asdict(found), default=lambda array: array.tolist()))
    assert all(len(choice) == Y.shape[1] for choice in stored["choices"].values())
    assert all(np.ndim(curve) == 1 for curve in stored["curves"].values())
    np.testing.assert_array_equal(answer(estimator, X), before)


def test_the_result_does_not_depend_on_n_jobs(estimator):
    X, Y = make(300, q=5)
    threads = [{"n_jobs": n} if "n_jobs" in estimator.get_params() else {} for n in (1, 3)]
    np.testing.assert_array_equal(*(fitted_answer(estimator.set_params(**each), X, Y) for each in threads))


def test_scores_and_predictions(estimator):
    X, Y = make(300)
    model = classifying(estimator).fit(X[:200], Y[:200])
    scores = model.decision_function(X[200:])
    assert metrics.macro_auc(Y[200:], scores) > (0.75 if is_classifier(estimator) else 0.55)
    np.testing.assert_array_equal(model.predict(X[200:]), (scores > 0).astype(int), strict=True)
    np.testing.assert_allclose(model.decision_function(X[-1:]), scores[-1:], atol=1e-9)
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.score(X, Y) == model.score(X, 2 * Y - 1) == (model.predict(X) == Y).all(axis=1).mean()


@pytest.mark.filterwarnings("ignore:no rows are neighbours")
@pytest.mark.parametrize("q", [1, 2, 3])
def test_model_selection(estimator, q):
    X, Y = make(q=q)
    pipeline, folds = make_pipeline(StandardScaler(), classifying(estimator)), KFold(2)
    scoring = {"auc": metrics.scorer("macro_auc"), "loss": metrics.scorer("hamming_loss")}
    search = GridSearchCV(
        pipeline, {"standardscaler__with_std": [True, False]}, scoring=scoring, refit="auc", cv=folds
    )
    results = search.fit(X, Y).cv_results_
    scores = cross_val_predict(pipeline, X, Y, cv=folds, method="decision_function")
    assert results["split0_test_auc"][0] == pytest.approx(roc_auc_score(Y[:60], scores[:60]))
    assert results["split0_test_loss"][0] == pytest.approx(-np.mean((scores[:60] > 0) != Y[:60]))
    assert get_scorer("roc_auc")(search, X, Y) == pytest.approx(scoring["auc"](search, X, Y))


@pytest.mark.filterwarnings("ignore:no rows are neighbours")
@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
def test_awkward_data(estimator, store):
    X, Y = make(60, density=0.2 if store is sparse.csr_array else 1)
    X[10:30], X[30:35], X[:, 2] = X[10], 0, 4
    Y = np.c_[Y, np.zeros(60), np.ones(60), np.arange(60) == 7]
    for rows, labels in [(X, Y), (X[:, :1], Y), (0 * X, Y), (X, 0 * Y), (X, Y[:, -1])]:
        assert np.isfinite(fitted_answer(estimator, store(rows), labels)).all()
    assert classifying(estimator).fit(store(X), Y).predict(store(X))[:, 3:5].tolist() == [[0, 1]] * 60


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda X, Y: (np.where(X > 2, np.nan, X), Y), "NaN"),
        (lambda X, Y: (sparse.lil_array(np.where(X > 2, np.inf, X)), Y), "infinity"),
        (lambda X, Y: (X[1:], Y), "119 rows but Y has 120"),
        (lambda X, Y: (X, 2 * Y), "binary.*0, 2"),
        (lambda X, Y: (X, np.where(Y, "yes", "no")), "binary.*text"),
        (lambda X, Y: (X, Y[:, :0]), "column per label"),
    ],
)
def test_bad_input(estimator, spoil, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*spoil(*make()))


def test_use_before_fit_and_with_other_columns(estimator):
    X, Y = make()
    use = estimator.predict if is_classifier(estimator) else estimator.transform
    with pytest.raises(NotFittedError):
        use(X)
    estimator.fit(X, Y)
    with pytest.raises(ValueError, match="11 features"):
        use(X[:, 1:])


CANNOT_APPLY = {
    "check_classifiers_one_label": "expects a vector of predictions, not an n×1 matrix",
    "check_classifiers_train": "expects a vector of predictions, not an n×1 matrix",
    "check_classifiers_classes": "expects classes_ to hold class names, not label columns",
    "check_decision_proba_consistency": "expects a column of probabilities per class, not per label",
    "check_supervised_y_no_nan": "tests the refusal that is switched off here; test_bad_input covers it",
    "check_classifiers_regression_target": "expects other wording; test_bad_input covers ours",
    "check_classifier_not_supporting_multiclass": "expects other wording; test_bad_input covers ours",
}


@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks(estimator, monkeypatch):
    """Most checks feed class vectors such as 0, 1, 2, which we refuse; here they are made binary."""
    monkeypatch.setattr("mltoolkit.core.validation._positives", lambda Y, name: (Y.min() < Y, None))
    excused = dict(CANNOT_APPLY)
    if hasattr(estimator, "predict_proba") or (
        hasattr(estimator, "predict") and not is_classifier(estimator)
    ):
        excused |= {
            f"check_estimator_sparse_{kind}": "expects a vector of predictions"
            for kind in ("array", "matrix")
        }
    results = check_estimator(estimator, expected_failed_checks=excused, on_skip=None, on_fail=None)
    assert {each["check_name"]: each["exception"] for each in results if each["status"] == "failed"} == {}
    assert sum(each["status"] == "passed" for each in results) > 30


@pytest.mark.parametrize("density", [1.0, 0.2])
def test_a_saved_model_gives_identical_scores(estimator, density, tmp_path):
    X, Y = make(density=density)
    X, Y = pd.DataFrame(X).add_prefix("x"), np.c_[Y, np.zeros(len(Y))]
    model = make_pipeline(
        mltoolkit.Preprocessor("minmax" if density == 1 else "none"), classifying(estimator)
    )
    mltoolkit.save(model.fit(X, Y), tmp_path / "model")
    loaded = mltoolkit.load_model(tmp_path / "model")
    np.testing.assert_array_equal(loaded.decision_function(X), model.decision_function(X))
    np.testing.assert_array_equal(clone(loaded).fit(X, Y).decision_function(X), model.decision_function(X))


def test_unknown_cells_are_refused_or_never_looked_at(estimator):
    X, Y = make()
    hidden = np.random.default_rng(0).random(Y.shape) < 0.3
    if not getattr(estimator, "takes_unknown_labels", False):
        with pytest.raises(ValueError, match=r"cannot learn .* protocol\.unknown_as=negative"):
            estimator.fit(X, np.where(hidden, np.nan, Y))
        return
    expected = fitted_answer(estimator, X, np.where(hidden, np.nan, Y))
    for beneath in (Y, 1 - Y):
        masked = np.ma.array(np.where(hidden, beneath, Y), mask=hidden)
        np.testing.assert_array_equal(fitted_answer(estimator, X, masked), expected)
    assert np.isfinite(expected).all()
    assert not np.allclose(fitted_answer(estimator, X, Y * ~hidden), expected)
    with pytest.raises(ValueError, match="every cell of Y is unknown"):
        estimator.fit(X, np.full(Y.shape, np.nan))
