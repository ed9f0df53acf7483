"""A user's own table gets an honest score with no option about the data but its labels."""

import numpy as np
import pandas as pd
import pytest

from experiments import load_results
from tests.lab import compute

ROWS = 300
LABELS = "dataset.labels=[a,b]"


def sheet(X, Y, **more):
    return pd.DataFrame(X).add_prefix("x").assign(**more, a=Y[:, 0].astype(int), b=Y[:, 1].astype(int))


def tables():
    rng = np.random.default_rng(0)
    X, noise = rng.normal(size=(ROWS, 8)), rng.random((ROWS, 2)) < 0.5
    Y = X[:, :2] + 0.2 * rng.normal(size=(ROWS, 2)) > 0
    stray = X.copy()
    stray[7, 0] = 99999999
    in_order = np.repeat([[1, 0], [0, 1]], ROWS // 2, axis=0)
    subject, original = np.arange(ROWS) // 5, rng.permutation(ROWS) // 3
    prose = [
        f"the {('dry', 'wet')[a]} and {('cold', 'warm')[b]} day w{rng.integers(99)}" for a, b in 1 * noise
    ]
    amounts = rng.gamma(4, size=(ROWS, 230)) * (rng.random((ROWS, 230)) < 0.1)
    amounts *= (size := rng.uniform(1, 4, (ROWS, 1)))
    return {
        "plain": sheet(X, Y),
        "small_units": sheet(X * 0.001, Y),
        "mixed_units": sheet(X * 10.0 ** np.arange(8), Y),
        "stray": sheet(stray, Y),
        "counted": sheet(X, in_order, **{"No.": np.arange(ROWS) + 1}),
        "subjects": sheet(X[subject] + 0.05 * X, noise[subject], subject_id=subject),
        "copies": sheet(X[original], noise[original]),
        "prose": sheet(1000 * X[:, :1], noise, note=prose),
        "amounts": sheet(amounts, size > [2, 3]),
    }


@pytest.fixture(scope="module")
def auc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("defaults")
    for name, frame in tables().items():
        frame.to_csv(folder / f"{name}.csv", index=False)
    files = ",".join(map(str, folder.glob("*.csv")))
    compute(folder, [f"dataset={files}", LABELS, "algorithm=kernel_ridge", "split.folds=3"])
    return load_results("s", folder).query("metric == 'macro_auc'").groupby("dataset")["value"].mean()


@pytest.mark.parametrize("name", ["small_units", "mixed_units", "stray"])
def test_units_and_a_stray_cell_do_not_matter(auc, name):
    assert auc["plain"] > 0.97
    assert auc[name] == pytest.approx(auc["plain"], abs=0.01)


@pytest.mark.parametrize("name", ["counted", "subjects", "copies"])
def test_noise_scores_as_chance(auc, name):
    assert auc[name] < 0.62


@pytest.mark.parametrize(("name", "least"), [("prose", 0.98), ("amounts", 0.75)])
def test_what_there_is_to_learn_is_learned(auc, name, least):
    assert auc[name] > least
