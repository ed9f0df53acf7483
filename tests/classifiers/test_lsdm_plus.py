import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from mltoolkit import LSDM, KernelRidgeClassifier, LSDMPlus, metrics
from mltoolkit.datasets import load
from tests.problems import make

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
