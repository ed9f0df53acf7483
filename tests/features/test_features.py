import numpy as np
import pytest
from scipy.spatial.distance import cdist

from mltoolkit import LIFT, LSDM
from mltoolkit.features.centres import Clusterer, centres_per_class
from mltoolkit.features.slda import SCATTERS, separability
from mltoolkit.kernels.rows import Rows
from tests import naive
from tests.problems import make

SHAPES = {"K<d": {"d": 40}, "K>d": {"d": 4}, "sparse": {"d": 60, "density": 0.15}}
SHAPES["sparse, K>d"] = {"n": 400, "d": 20, "density": 0.2}
SHAPES["sparse, many rows"] = {"n": 700, "d": 120, "density": 0.05}
SHAPES["wide sparse"] = {"d": 6000, "density": 0.01}


@pytest.mark.parametrize(
    ("beta", "size", "m"),
    [(0.01, 700, 7), (0.07, 100, 7), (np.float32(0.1), 700, 70), (0.01, 701, 8), (1e-9, 3, 1), (1, 5, 5)],
)
def test_the_number_of_centres_has_no_rounding_error(beta, size, m):
    assert centres_per_class(beta, size) == m


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_features_equal_the_papers_solve_per_row(shape, seed):
    X, Y = make(**shape, seed=seed)
    model = LSDM(betas=[0.2], random_state=seed).fit(X[20:], Y[20:])
    centres = model.label_centres(1)
    distances, weights = np.hsplit(model.label_features(X, 1), 2)
    np.testing.assert_allclose(weights, naive.weights(X, centres), rtol=0, atol=1e-8)
    np.testing.assert_allclose(distances**2, cdist(X, centres, "sqeuclidean"), rtol=0, atol=1e-10)


@pytest.mark.parametrize("reg", [1e-3, 1e-8])
@pytest.mark.parametrize("copies", [2, 20], ids=["K>d", "K<d"])
def test_centres_that_span_fewer_directions_than_they_could(copies, reg):
    X, Y = make(n=400, d=3)
    model = LSDM(betas=[0.1], reg=reg, random_state=0).fit(np.tile(X, copies), Y)
    rows = np.random.default_rng(0).normal(size=(300, 3 * copies))  # these leave the centres' span
    weights = np.hsplit(model.label_features(rows, 0), 2)[1]
    np.testing.assert_allclose(weights, naive.weights(rows, model.label_centres(0), reg), rtol=0, atol=1e-6)


@pytest.mark.parametrize("scatter", SCATTERS)
def test_separability_equals_its_twin(scatter):
    X, Y = make()
    y = Y[:, 0] > 0
    assert separability(X.T.copy(), y, scatter) == pytest.approx(naive.separability(X, y, scatter), rel=1e-12)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(
    ("features", "scatter"), list(zip(["both", "weights", "distances"], SCATTERS, strict=True))
)
def test_beta_is_chosen_by_the_j_of_the_printed_features(shape, features, scatter):
    X, Y = make(**shape)
    options = {"features": features, "scatter": scatter, "random_state": 0}
    betas = (0.2, 0.01, 0.1)
    model = LSDM(betas, **options).fit(X, Y)
    printed = [LSDM([beta], **options).fit(X, Y).label_features(X, 0) for beta in betas]
    J = [naive.separability(each, Y[:, 0] > 0, scatter) for each in printed]
    np.testing.assert_allclose(model.separability_[0], J, rtol=1e-3)
    assert model.betas_[0] == betas[np.argmax(J)]


def test_a_tie_goes_to_the_smallest_beta():
    model = LSDM((0.002, 0.001, 0.003)).fit(*make())
    assert model.betas_.tolist() == [0.001] * 3


def test_positive_centres_come_first():
    X = np.r_[np.full((10, 2), 5.0), np.zeros((30, 2))]
    centres = LIFT(0.2).fit(X, np.arange(40) < 10).label_centres(0)
    assert centres[:, 0].tolist() == [5, 5, 0, 0]


def test_a_row_on_every_centre_gets_equal_weights():
    X = np.full((10, 3), 0.3)
    features = LSDM([0.4]).fit(X, np.arange(10) < 5).label_features(X, 0)
    np.testing.assert_array_equal(features, np.tile([0] * 4 + [0.25] * 4, (10, 1)))


def test_float32_is_used_only_where_it_resolves_neighbours():
    X, _ = make()
    assert Clusterer(Rows(X), 9, 1e9, 1).rows.dtype == np.float32
    X[::2] += 1e4
    assert Clusterer(Rows(X), 9, 1e9, 1).rows.dtype == np.float64
