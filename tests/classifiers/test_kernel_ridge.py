import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize

from mltoolkit import KernelRidgeClassifier, metrics
from mltoolkit.kernels.rows import Rows
from mltoolkit.learners.ridge import RidgeProblem
from tests.problems import make


def reference(X, targets, new, gamma, penalty, means):
    return KernelRidge(alpha=penalty, kernel="rbf", gamma=gamma).fit(X, targets - means).predict(new) + means


@pytest.mark.parametrize("text", [False, True])
def test_scores_equal_scikit_learns(text):
    X, Y = make(150, 200, density=0.15 if text else 1)
    X = abs(X) if text else X
    model = KernelRidgeClassifier(geometry="text" if text else "auto").fit(X[:100], Y[:100])
    scores, signs = model.decision_function(X[100:]), 2.0 * Y[:100] - 1
    assert model.geometry_ == ("text" if text else "plain")
    if text:
        X = normalize(X * np.sqrt(1 + np.log(101 / (1 + (X[:100] > 0).sum(axis=0)))))
    gamma = model.width_ / cdist(X[:100], X[:100], "sqeuclidean").mean()
    expected = reference(X[:100], signs, X[100:], gamma, model.penalty_, signs.mean(axis=0))
    np.testing.assert_allclose(scores, expected, atol=1e-8)


@pytest.mark.parametrize("landmarks", [None, np.arange(40)], ids=["exact", "all rows as landmarks"])
def test_leave_one_out_equals_refitting(landmarks):
    X, Y = make(40)
    signs = 2.0 * Y - 1
    problem = RidgeProblem(Rows(X), signs, "squared", landmarks, np.float64)
    model, found = problem.fit(2.0, 0.3)
    others = ~np.eye(40, dtype=bool)
    expected = np.vstack([reference(X[o], signs[o], X[~o], model.gamma, 0.3, model.means) for o in others])
    np.testing.assert_allclose(found, expected, atol=1e-8)
    assert problem.errors(2.0, [0.3])[0] == pytest.approx(np.mean((expected - signs) ** 2), rel=1e-3)


@pytest.mark.parametrize("landmarks", [None, np.arange(0, 60, 5)], ids=["exact", "landmarks"])
@pytest.mark.parametrize("sizes", [[1] * 20 + [2] * 11 + [3] * 6, [20, 20, 20], [1, 59]], ids=len)
@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-7), (np.float32, 1e-3)])
def test_leaving_groups_out_equals_refitting(landmarks, sizes, dtype, tolerance):
    X, Y = make(60)
    groups = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    signs = 2.0 * Y - 1
    problem = RidgeProblem(Rows(X), signs, "squared", landmarks, dtype, groups)
    model, found = problem.fit(2.0, 0.3)
    K, expected = np.exp(-model.gamma * cdist(X, X, "sqeuclidean")), np.empty(Y.shape)
    if landmarks is not None:
        K = K[:, landmarks] @ np.linalg.solve(K[np.ix_(landmarks, landmarks)], K[landmarks])
    for out in groups == np.arange(len(sizes))[:, None]:
        refit = KernelRidge(alpha=0.3, kernel="precomputed").fit(K[~out][:, ~out], signs[~out] - model.means)
        expected[out] = refit.predict(K[out][:, ~out]) + model.means
    np.testing.assert_allclose(found, expected, atol=tolerance)
    assert problem.errors(2.0, [0.3])[0] == pytest.approx(np.mean((expected - signs) ** 2), rel=1e-3)


def test_the_least_error_is_chosen():
    model = KernelRidgeClassifier(widths=(1000, 0.5), penalties=(0.1, 1000)).fit(*make())
    assert (model.width_, model.penalty_) == (0.5, 0.1)
    assert model.errors_[1, 0] == model.errors_.min()


def test_a_small_budget_takes_landmarks_and_costs_little_accuracy():
    X, Y = make(900, 6)
    exact, small = (
        KernelRidgeClassifier(memory_mb=budget, random_state=0).fit(X[:600], Y[:600]) for budget in (100, 1)
    )
    assert len(small._model.landmarks) < 100 < len(exact._model.landmarks)
    found, expected = (metrics.macro_auc(Y[600:], m.decision_function(X[600:])) for m in (small, exact))
    assert found == pytest.approx(expected, abs=0.01)


def test_an_offset_changes_nothing():
    X, Y = make()
    near, far = (KernelRidgeClassifier().fit(X + o, Y).decision_function(X + o) for o in (0, 1e6))
    np.testing.assert_allclose(far, near, atol=1e-6)


@pytest.mark.parametrize(
    "params", [{"widths": ()}, {"widths": 1.0}, {"penalties": (1, 0)}, {"geometry": "words"}], ids=str
)
def test_bad_parameters(params):
    X, Y = make()
    with pytest.raises(ValueError, match=next(iter(params))):
        KernelRidgeClassifier(**params).fit(sparse.csr_array(X), Y)


@pytest.mark.filterwarnings("error")
def test_a_penalty_too_small_for_repeated_rows():
    X, Y = (np.tile(part, (2, 1)) for part in make())
    with pytest.raises(ValueError, match="larger penalties"):
        KernelRidgeClassifier(penalties=[1e-18]).fit(X, Y)
