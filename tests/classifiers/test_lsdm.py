import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from mltoolkit import LIFT, LSDM, BinaryRelevance, metrics
from tests.problems import make


def test_lift_is_lsdm_with_one_beta_and_distances():
    X, Y = make()
    lsdm = LSDM([0.1], features="distances", random_state=3).fit(X, Y)
    np.testing.assert_array_equal(
        LIFT(random_state=3).fit(X, Y).decision_function(X), lsdm.decision_function(X)
    )


@pytest.mark.parametrize("d", [4, 30])
def test_scores_equal_an_svm_on_the_printed_features(d):
    X, Y = make(d=d)
    model = LSDM([0.1], tol=1e-10, random_state=0).fit(X, Y)
    features = model.label_features(X, 2)
    features -= features.mean(axis=0)
    oracle = LinearSVC(dual=False, tol=1e-12, intercept_scaling=100).fit(features, Y[:, 2])
    np.testing.assert_allclose(
        model.decision_function(X)[:, 2], oracle.decision_function(features), atol=2e-3
    )


def test_another_learner_gets_the_printed_features():
    X, Y = make()
    model = LSDM(estimator=LogisticRegression(), random_state=0).fit(X, Y)
    features = model.label_features(X, 0)
    expected = LogisticRegression().fit(features, Y[:, 0]).decision_function(features)
    np.testing.assert_allclose(model.decision_function(X)[:, 0], expected, atol=1e-6)


def test_a_learner_with_only_probabilities_scores_p_minus_half():
    X, Y = make()
    scores = BinaryRelevance(MultinomialNB()).fit(abs(X), Y).decision_function(abs(X))
    np.testing.assert_allclose(
        scores[:, 1], MultinomialNB().fit(abs(X), Y[:, 1]).predict_proba(abs(X))[:, 1] - 0.5
    )


@pytest.mark.parametrize("kind", [LSDM, LIFT, BinaryRelevance])
def test_labels_with_one_class_rank_outside_the_learned_ones(kind):
    X, Y = make()
    scores = kind().fit(X, np.c_[np.zeros(len(X)), Y, np.ones(len(X))]).decision_function(X * 1e7)
    assert (scores[:, :1] < scores[:, 1:]).all()
    assert (scores[:, -1:] > scores[:, :-1]).all()


@pytest.mark.parametrize("kind", [LSDM, LIFT, BinaryRelevance])
@pytest.mark.parametrize("density", [1.0, 0.1])
def test_an_offset_of_a_million_changes_nothing(kind, density):
    X, Y = make(d=40, density=density)
    X[:, 0] = np.random.default_rng(1).normal(size=len(X))
    X = np.round(X * 1024) / 1024  # so that adding the offset is exact
    moved = X + 1e6 * (np.arange(40) < (40 if density == 1 else 1))
    plain, shifted = (kind(random_state=0).fit(each, Y).decision_function(each) for each in (X, moved))
    np.testing.assert_allclose(shifted, plain, atol=1e-6)


@pytest.mark.parametrize("density", [1.0, 0.15])
def test_a_tiny_memory_budget_gives_the_same_scores(density):
    X, Y = make(d=40, density=density)
    roomy, tight = (
        LSDM(memory_mb=size, random_state=0).fit(X, Y).decision_function(X) for size in (99, 0.01)
    )
    np.testing.assert_allclose(tight, roomy, atol=1e-6)


def test_the_cap_limits_the_centres():
    X, Y = make(400)
    assert LIFT(0.5).fit(X, Y).n_centres_.tolist() == [152] * 3
    assert LIFT(0.5, max_centres=4).fit(X, Y).n_centres_.tolist() == [8] * 3


def test_it_learns_what_a_linear_model_cannot():
    X = np.random.default_rng(0).normal(size=(600, 2))
    y = np.hypot(*X.T) < 1
    areas = [
        metrics.macro_auc(y[300:], m.fit(X[:300], y[:300]).decision_function(X[300:]))
        for m in (LSDM(random_state=0), BinaryRelevance())
    ]
    assert areas[0] > 0.97 > 0.65 > areas[1]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LSDM([0.1, 0]), r"\(0, 1\]"),
        (LSDM([1.5]), r"\(0, 1\]"),
        (LSDM([np.nan]), r"\(0, 1\]"),
        (LSDM([]), "betas"),
        (LSDM(0.1), "betas"),
        (LIFT(-0.1), "beta"),
        (LSDM(features="all"), "features must be one of"),
        (LSDM(scatter="mean"), "scatter must be one of"),
        (LSDM(reg=0), "reg"),
        (LIFT(C=-1), "C must"),
        (LIFT(max_centres=0), "max_centres"),
        (BinaryRelevance(solver="dual"), "solver"),
    ],
    ids=str,
)
def test_bad_parameters(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(*make())
