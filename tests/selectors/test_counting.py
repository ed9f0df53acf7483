"""The selectors that count, and their kernel, against plain formulas and scikit-learn."""

from itertools import combinations

import numpy as np
import pytest
from scipy import linalg, sparse, stats
from sklearn.metrics import mutual_info_score

from mltoolkit import GRRO, PMU, PPT, SCLS, MLkNN
from mltoolkit.evaluation import FeatureCurve, Selection
from mltoolkit.evaluation.fold import Fold
from mltoolkit.features.bins import discretise
from mltoolkit.kernels.counting import Tables
from tests.problems import make


def binned(X, B):
    def column(x):
        if len(set(x)) <= 2:
            return x > x.min()
        cuts = {np.sort(x)[int(j * len(x) / B + 0.5) - 1] for j in range(1, B)}
        return sum(x > cut for cut in cuts)

    return np.array([column(x) for x in X.T], int).T


def H(*variables):
    return stats.entropy(np.unique(np.column_stack(variables), axis=0, return_counts=True)[1], base=2)


def two_way(a, b):
    return mutual_info_score(a, b) / np.log(2)


def three_way(a, b, c):
    return H(a) + H(b) + H(c) - H(a, b) - H(a, c) - H(b, c) + H(a, b, c)


def greedy(F, merit):
    chosen = []
    while left := [f for f in range(len(F)) if f not in chosen]:
        chosen.append(max(left, key=lambda f: round(merit(F[f], F[chosen]), 9)))
    return chosen


@pytest.mark.parametrize("n_bins", [2, 3, 7])
@pytest.mark.parametrize("density", [1.0, 0.6, 0.1])
def test_the_bins_follow_the_rule(n_bins, density):
    X = make(53, 9, density=density)[0]
    X = np.c_[X, X.round(), abs(X), -abs(X), X[:, 0] > -1, 3 + (X[:, 0] > -1), np.zeros(53), np.ones(53)]
    for store in (np.asarray, sparse.csr_array):
        for ours, theirs in zip(discretise(store(X), n_bins).toarray().T, binned(X, n_bins).T, strict=True):
            np.testing.assert_array_equal(ours[:, None] == ours, theirs[:, None] == theirs)


@pytest.mark.parametrize("seed", range(4))
def test_the_tables_give_what_scikit_learn_and_scipy_give(seed):
    rng = np.random.default_rng(seed)
    bins = rng.integers(0, 5, (70, 6)) * (rng.random((70, 6)) < rng.random(6)) + (np.arange(6) == 0)
    targets = rng.integers(0, 4, (40, 70)) * 2 + seed % 2
    tables = Tables(sparse.csc_array(bins), 2)
    expected = np.array([[two_way(z, f) for f in bins.T] for z in targets])
    np.testing.assert_allclose(tables.information(targets.__getitem__, 40), expected, atol=1e-12)
    many = tables.total_information(lambda block: targets[np.arange(4000)[block] % 40], 4000)
    np.testing.assert_allclose(many, 100 * expected.sum(axis=0), atol=1e-9)
    np.testing.assert_allclose(tables.entropies, [H(f) for f in bins.T], atol=1e-12)
    crossed = (stats.contingency.crosstab(f, targets[0]).count for f in bins.T)
    chi = [stats.chi2_contingency(table, correction=False).statistic for table in crossed]
    np.testing.assert_allclose(tables.chi_square(targets[0]), chi, atol=1e-10)


@pytest.mark.parametrize(("density", "n_bins"), [(1.0, 3), (0.3, 2)])
def test_the_greedy_selectors_follow_their_formulas(density, n_bins):
    X, Y = make(80, 7, 4, density)
    F = binned(X, n_bins).T

    def pmu(f, S):
        pairs = [*combinations(Y.T, 2), *((s, y) for s in S for y in Y.T)]
        return sum(two_way(f, y) for y in Y.T) - sum(three_way(f, *pair) for pair in pairs)

    def scls(f, S):
        return sum(two_way(f, y) for y in Y.T) * (1 - sum(two_way(f, s) for s in S) / H(f))

    for kind, merit in [(PMU, pmu), (SCLS, scls)]:
        order = kind(n_bins=n_bins).fit(np.c_[np.ones(80), X], Y).order_
        assert (order - 1).tolist() == [*greedy(F, merit), -1]


def test_features_beyond_the_last_step_follow_by_their_merit_then():
    X, Y = make(60, 110)
    short, whole = (SCLS(count).fit(X, Y).order_ for count in (5, 110))
    assert short[:101].tolist() == whole[:101].tolist()
    assert sorted(short) == list(range(110))


def test_grro_solves_its_sylvester_equation():
    X, Y = make(90, 8, 4)
    F = binned(X, 2).T
    G, C = (np.array([[two_way(f, z) for z in others] for f in F]) for others in (F, Y.T))
    np.fill_diagonal(G, 1)
    unit = Y / np.linalg.norm(Y, axis=0)
    Z = linalg.solve_sylvester(np.eye(8) + 2 * G, 0.3 * (1 - unit.T @ unit), C)
    np.testing.assert_allclose(GRRO(alpha=2, beta=0.3).fit(X, Y).scores_, Z.sum(axis=1), atol=1e-12)
    kept = GRRO(alpha=2, beta=0.3, per_label=3).fit(X, Y).coef_
    np.testing.assert_allclose(kept, np.where(stats.rankdata(-Z, axis=0) <= 3, Z, 0), atol=1e-12)
    with pytest.warns(UserWarning, match="saddle point"):
        GRRO(alpha=1, beta=100).fit(X, Y)


def test_ppt_drops_the_rare_sets_of_labels_and_says_when_none_is_left():
    X, Y = make(100, 5, 4)
    _, classes, counts = np.unique(Y, axis=0, return_inverse=True, return_counts=True)
    kept = counts[classes] > 5
    assert 0 < kept.sum() < 100
    crossed = (stats.contingency.crosstab(f[kept], classes[kept]).count for f in binned(X, 3).T)
    expected = [stats.chi2_contingency(table, correction=False).statistic for table in crossed]
    np.testing.assert_allclose(PPT(n_bins=3).fit(X, Y).scores_, expected)
    with pytest.raises(ValueError, match=r"prune=5 \(τ\)"):
        PPT().fit(X, np.eye(100))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("protocol", [Selection(MLkNN(), 105), FeatureCurve(MLkNN(), sizes=[5, 105])])
def test_every_judged_feature_is_chosen_in_turn(protocol):
    X, Y = make(60, 110)
    fold = Fold(X[:40], Y[:40], X[40:], Y[40:], list(map(str, range(110))), 0)
    ranked = protocol.run(SCLS(), fold, {}).details["ranked_features"]
    whole, short = (list(map(str, SCLS(count).fit(X[:40], Y[:40]).order_)) for count in (105, 100))
    assert ranked == whole != short
