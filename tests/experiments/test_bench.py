"""The baselines must do the same work as the library, or the ratios mean nothing."""

import numpy as np
import pytest

from experiments import bench
from experiments.bench import baselines
from mltoolkit import LDFM, LSDM, MLkNN, metrics
from tests import naive
from tests.problems import make

X, Y = make(300)


@pytest.mark.parametrize("centres", [4, 30])
@pytest.mark.parametrize("features", [baselines.textbook_features, baselines.closed_form_features])
def test_the_baselines_features_are_the_papers(features, centres):
    np.testing.assert_allclose(
        features(X[50:], X[:centres])[:, centres:], naive.weights(X[50:], X[:centres]), atol=1e-9
    )


def test_the_baselines_agree_with_the_library():
    arguments = X[:200], Y[:200], X[200:]
    np.testing.assert_allclose(
        baselines.mlknn(*arguments), MLkNN().fit(*arguments[:2]).decision_function(X[200:])
    )
    np.testing.assert_array_equal(baselines.ldfm_ranking(X, Y, 5), LDFM(max_iter=5).fit(X, Y).order_)
    ours = metrics.macro_auc(Y[200:], LSDM(random_state=0).fit(*arguments[:2]).decision_function(X[200:]))
    for tuned in (False, True):
        assert metrics.macro_auc(
            Y[200:], baselines.lsdm(*arguments, tuned=tuned, threads=2)
        ) == pytest.approx(ours, abs=0.02)


@pytest.mark.parametrize(
    ("case", "work"),
    [
        ("br", "BR"),
        pytest.param("tuning", "tuning ML-kNN, 10 k", marks=pytest.mark.slow),
        ("threads", "LSDM, against one thread"),
    ],
)
def test_the_command_prints_both_sides(capsys, monkeypatch, case, work):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    bench.main([f"cases={case}", "datasets=digits", "repeats=1"])
    cells = capsys.readouterr().out.splitlines()[-1].split(" | ")
    assert cells[:2] == [f"| {work}", "digits"]
    assert float(cells[7]) == pytest.approx(float(cells[8]), abs=0.02)
