import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.svm import LinearSVC

from mltoolkit import LSDM, KernelRidgeClassifier, LSDMPlus, load_model, metrics, save
from mltoolkit.classifiers import lsdm_plus, shared_centres
from mltoolkit.datasets import load
from mltoolkit.kernels.rows import Rows
from mltoolkit.learners import ridge
from tests.problems import make
from tests.test_sparse_labels import within

PARTS = ("second_view", "correction", "score_centres")


def scores_of(model, X, Y, n):
    return model.fit(X[:n], Y[:n]).decision_function(X[n:])


def test_it_beats_lsdm_on_the_digits():
    data = load("digits")
    ours, theirs = (scores_of(kind(random_state=0), data.X, data.Y, 600) for kind in (LSDMPlus, LSDM))
    precision = [metrics.average_precision(data.Y[600:], scores) for scores in (ours, theirs)]
    assert precision[0] > precision[1] + 0.03


def test_without_its_ingredients_it_is_a_kernel_ridge():
    X, Y = make(200)
    bare = LSDMPlus(**dict.fromkeys(PARTS, False))
    ridge = KernelRidgeClassifier(penalties=(0.03, 0.1, 0.3, 1.0, 3.0))
    np.testing.assert_allclose(scores_of(bare, X, Y, 150), scores_of(ridge, X, Y, 150), atol=1e-3)


@pytest.mark.parametrize("part", PARTS)
def test_each_switch_has_an_effect(part):
    X, Y = make(200)
    full, less = (scores_of(LSDMPlus(random_state=0, **{part: on}), X, Y, 150) for on in (True, False))
    assert abs(full - less).max() > 0.01


def test_the_second_stage_does_not_trust_scores_of_noise():
    """Scores that had seen their own row's label would teach it to be confident."""
    rng = np.random.default_rng(0)
    X, Y = rng.normal(size=(600, 60)), rng.integers(2, size=(600, 3))
    assert abs(scores_of(LSDMPlus(random_state=0), X, Y, 400)).mean() < 0.2


def test_the_unit_and_origin_of_the_features_change_nothing():
    X, Y = make(200)
    plain, moved = (scores_of(LSDMPlus(random_state=0), form, Y, 150) for form in (X, 1024 * X + 1e6))
    np.testing.assert_allclose(moved, plain, atol=0.01)


def test_many_rows_within_a_small_budget():
    X, Y = make(2400, 6)
    scores = scores_of(LSDMPlus(memory_mb=4, random_state=0), X, Y, 2100)
    assert metrics.macro_auc(Y[2100:], scores) > 0.97


def test_wide_signed_input_is_never_made_dense():
    X, Y = sparse.random_array((400, 50_000), density=5e-4, rng=0, format="csr"), make(400)[1]
    X.data -= 0.5
    scores_of(LSDMPlus(), X, Y, 20)  # compiling takes memory too
    tracemalloc.start()
    scores_of(model := LSDMPlus(), X, Y, 300)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert model.geometry_ == "plain"
    assert peak < 8 * 300 * 50_000 / 3


@pytest.mark.parametrize("kind", [LSDMPlus, KernelRidgeClassifier])
def test_a_few_columns_of_amounts_are_not_text(kind):
    rng = np.random.default_rng(0)
    X = rng.exponential(size=(600, 10)) * (rng.random((600, 10)) < 0.2)
    Y, model = X[:, :4] > 1, kind(random_state=0)
    assert metrics.micro_f1(Y[400:], scores_of(model, X, Y, 400) > 0) > 0.9
    assert model.geometry_ == "plain"


@pytest.mark.parametrize("kind", [LSDMPlus, KernelRidgeClassifier])
def test_wide_sparse_rows_are_text_unless_their_size_matters(kind):
    rng = np.random.default_rng(0)
    present, sizes = rng.random((600, 230)) < 0.1, rng.lognormal(sigma=0.7, size=(600, 1))
    X, model = present * rng.exponential(size=present.shape) * sizes, kind(random_state=0)
    Y = X.sum(axis=1, keepdims=True) > np.quantile(X.sum(axis=1), [0.4, 0.7])
    assert metrics.macro_auc(Y[400:], scores_of(model, X, Y, 400)) > 0.95
    assert model.geometry_ == "plain"
    topics = np.c_[present[:, :8].any(axis=1), present[:, 8:16].any(axis=1)]
    assert model.fit(present * sizes, topics).geometry_ == "text"


@pytest.mark.parametrize("kind", [LSDMPlus, KernelRidgeClassifier])
def test_one_stray_value_costs_little(kind):
    X, Y = make(400)
    clean = metrics.macro_auc(Y[300:], scores_of(kind(random_state=0), X, Y, 300))
    X[5, 3] = 99999
    scores = scores_of(kind(random_state=0), X, Y, 300)
    assert metrics.macro_auc(Y[300:], scores) > clean - 0.02
    assert metrics.micro_f1(Y[300:], scores > 0) > 0.8


@pytest.mark.parametrize("unknown", [0, 0.3])
def test_shared_centres_approach_each_labels_svm_on_its_known_rows(unknown, monkeypatch):
    monkeypatch.setattr(shared_centres, "_SVM_STEPS", 600)
    X, Y = make(150, 4)
    known = np.random.default_rng(0).random(Y.shape) >= unknown
    model = shared_centres.SharedCentres.fit(X, np.where(known, 2.0 * Y - 1, np.nan), 0.1, 0, 1)
    distances = cdist(X, model.centres)
    for scores, y, rows in zip(model.decision_function(X).T, Y.T, known.T, strict=True):
        svm = LinearSVC(C=0.1, tol=1e-10, intercept_scaling=100).fit(distances[rows], y[rows])
        np.testing.assert_allclose(scores, svm.decision_function(distances), atol=0.02)


@pytest.mark.parametrize(
    ("supervision", "unknown"), [("exact", 0), ("candidates", 0), ("positive_only", 0.2)]
)
def test_many_labels_take_components_and_shared_centres(supervision, unknown, monkeypatch, tmp_path):
    monkeypatch.setattr(lsdm_plus, "_CORRECTION_LANDMARKS", 100)
    X, Y = make(260, 5, q=410)
    given = np.where(np.random.default_rng(0).random(Y.shape) < unknown, np.nan, Y)[:200]
    one, two = (
        LSDMPlus(supervision=supervision, random_state=0, n_jobs=n).fit(
            X[:200], given, groups=np.r_[:200] // 2
        )
        for n in (1, 2)
    )
    assert one._correction.landmarks.shape == (100, 128)
    save(two, tmp_path / "m")
    scores = one.decision_function(X[200:])
    np.testing.assert_array_equal(load_model(tmp_path / "m").decision_function(X[200:]), scores)
    assert metrics.macro_auc(Y[200:], scores) > 0.9


def test_the_last_fit_on_many_rows_holds_one_matrix_and_gives_the_same_scores(monkeypatch):
    X, Y = make(700, 5)

    def problem():
        return ridge.RidgeProblem(Rows(X), 2.0 * Y - 1, "squared", None, np.float32)

    whole = problem()
    monkeypatch.setattr(ridge, "_MANY_PAIRS", 2**16)
    monkeypatch.setattr(ridge, "_BLOCK_PAIRS", 2**13)
    with within(7 * 700**2):
        model, scores = problem().fit(1, 1, last=True)
    monkeypatch.undo()
    expected, expected_scores = whole.fit(model.gamma * whole.scale, 1)
    assert model.gamma * whole.scale == pytest.approx(1, rel=0.1)
    np.testing.assert_allclose(model.coefficients, expected.coefficients, atol=1e-3)
    np.testing.assert_allclose(scores, expected_scores, atol=1e-3)
