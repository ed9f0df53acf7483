import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from mltoolkit import LSDM, BinaryRelevance, IterativeStratification, MLkNN, Tuned, load_model, save
from mltoolkit.evaluation import Auto, HoldOut, KFold
from mltoolkit.models.trusted import trusted_types
from tests.problems import make

STORED = Path(__file__).parent / "format-1"


def test_models_of_format_1_give_the_scores_they_gave():
    """The folder has a small model of every type. Never regenerate it: add one for a new format."""
    with np.load(STORED / "expected.npz") as expected:
        names = set()
        for path in STORED.glob("*.model"):
            np.testing.assert_allclose(
                load_model(path).decision_function(expected["X"]), expected[path.stem], atol=1e-9
            )
            with zipfile.ZipFile(path) as archive:
                names |= {
                    name
                    for name in trusted_types()
                    if f'["{name}", {{' in archive.read("model.json").decode()
                }
        assert {path.stem for path in STORED.glob("*.model")} == set(expected) - {"X"}
    assert len(names) >= 33  # every type that format 1 began with


@pytest.mark.parametrize("name", ["Fold", "Metric", "Classification", "Selector", "Several", "_Served"])
def test_a_class_that_is_no_part_of_a_model_is_not_built(name, tmp_path):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": 1, "model": {"object": [name, {}]}}))
    with pytest.raises(ValueError, match=f"unknown type '{name}'"):
        load_model(tmp_path / "m")


@pytest.mark.parametrize("split", [KFold(2), HoldOut(), Auto(2), IterativeStratification(2)], ids=repr)
def test_the_inner_split_of_tuning_is_kept(split, tmp_path):
    save(Tuned(MLkNN(), {"k": [3, 5]}, split=split).fit(*make()), tmp_path / "m")
    assert load_model(tmp_path / "m").split == split


def test_a_scaler_and_a_random_state_are_kept(tmp_path):
    X, Y = make()
    model = make_pipeline(StandardScaler(), LSDM(np.array([0.1]), random_state=np.random.RandomState(0))).fit(
        X, Y
    )
    save(model, tmp_path / "m")
    loaded = load_model(tmp_path / "m")
    np.testing.assert_array_equal(loaded.decision_function(X), model.decision_function(X))
    assert loaded[-1].random_state.rand() == model[-1].random_state.rand()


def test_refusals_leave_the_old_file(tmp_path):
    (tmp_path / "m").write_text("old")
    with pytest.raises(ValueError, match="LogisticRegression cannot be saved"):
        save(BinaryRelevance(LogisticRegression()).fit(*make()), tmp_path / "m")
    with pytest.raises(NotFittedError):
        save(LSDM(), tmp_path / "m")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ({"format": 99, "model": None}, "newer release"),
        ({"format": 1, "model": {"object": ["os.system", {}]}}, "unknown type 'os.system'"),
        ({"format": 1, "model": {"array": 0}}, "damaged"),
        ({"format": 1}, "damaged"),
        ({"format": 0, "model": None}, "no format 0"),
        ({"format": 1, "model": {"object": ["Linear", {"intercept": 0}]}}, "Linear lacks 'weights'"),
        ({"format": 1, "model": {"object": ["Dataset", {}]}}, "unknown type 'Dataset'"),
    ],
)
def test_files_that_cannot_be_trusted(tmp_path, tree, message):
    with zipfile.ZipFile(tmp_path / "m", "w") as archive:
        archive.writestr("model.json", json.dumps(tree))
        with archive.open("0.npy", "w") as member:
            np.save(member, np.array([print], object))
    with pytest.raises(ValueError, match=message):
        load_model(tmp_path / "m")
