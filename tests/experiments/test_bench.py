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


def table(capsys, monkeypatch, *words):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "2")
    bench.main([*words, "datasets=digits", "repeats=1"])
    return [line[2:-2].split(" | ") for line in capsys.readouterr().out.splitlines()[4:]]


@pytest.mark.parametrize(
    ("case", "work"),
    [
        ("br", "BR"),
        pytest.param("tuning", "tuning ML-kNN, 10 k", marks=pytest.mark.slow),
        ("threads", "LSDM on 2 threads, wall clock"),
    ],
)
def test_the_command_prints_both_sides(capsys, monkeypatch, case, work):
    cells = table(capsys, monkeypatch, f"cases={case}", "stride=2")[-1]
    assert cells[:2] == [work, "digits, one label in 2"]
    ours, theirs = map(float, cells[7].split(" / "))
    assert ours == pytest.approx(theirs, abs=0.02)


@pytest.mark.slow
def test_another_checkout_runs_its_own_code_and_a_missing_peer_is_named(capsys, monkeypatch, tmp_path):
    files = {
        "mltoolkit": "class BinaryRelevance:\n"
        "    def __init__(self, **_): pass\n"
        "    def get_params(self): return {}\n"
        "    def fit(self, X, Y): self.Y = Y; return self\n"
        "    def decision_function(self, X): return self.Y.mean(axis=0) + 0 * X[:, :1]\n",
        "libmultilabel": "import absent",
        "napkinxc": "import absent",
    }
    for name, code in files.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "__init__.py").write_text(code)
    rows = table(capsys, monkeypatch, "cases=br_many", f"against={tmp_path}", f"peers={tmp_path}")
    assert [row[2] for row in rows[:4:3]] == ["LibMultiLabel", "the other checkout"]
    assert all(row[5] == "" and "missing: No module named 'absent'" in row[-1] for row in rows[:2])
    ours, theirs = map(float, rows[3][7].split(" / "))
    assert ours > theirs + 0.1


def test_a_folder_that_is_no_checkout_is_refused(tmp_path):
    with pytest.raises(ValueError, match="is not a checkout"):
        bench.main([f"against={tmp_path}"])
