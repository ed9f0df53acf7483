"""Each array of each kind of model is damaged in turn, and the file must be refused."""

import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from mltoolkit import LSDM, BinaryRelevance, MLkNN, load_model, save
from tests.problems import make
from tests.test_contract import KINDS, SMALL, tuned_classifier, tuned_selector

STORED = Path(__file__).parent / "format-1"
# Each of these axes is the only record of its size, as the table's second is of k, so any length fits.
FREE_AXES = {
    "objective_": [0],
    "errors_": [0, 1],
    "numerical_labels_": [0, 1],
    "separability": [0],
    "components_": [0],
    "_table": [1],
    "roots": [0],
}


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def arrays_in(node, place=()):
    """The place and the member of every array. The models of a list, one for each label, share a place."""
    if isinstance(node, list):
        for number, item in enumerate(node):
            is_model = isinstance(item, dict) and "object" in item
            yield from arrays_in(item, place if is_model else (number, *place))
    elif isinstance(node, dict):
        ((kind, content),) = node.items()
        if kind == "array":
            yield place, f"{content}.npy"
        elif kind == "object":
            for name, item in content[1].items():
                yield from arrays_in(item, (*place, content[0], name))
        else:
            yield from arrays_in(content, place)


def damaged(array, attribute):
    yield "another dimension", array[None]
    yield "complex", array.astype(complex)
    yield "another type", np.zeros_like(array, np.int8 if array.dtype.kind == "f" else float)
    for axis, size in enumerate(array.shape):
        if axis not in FREE_AXES.get(attribute, []):
            yield "longer", np.insert(array, size, 0, axis)
            if size:
                yield "shorter", np.delete(array, -1, axis)
    if array.dtype == bool:
        yield "neither true nor false", np.full(array.shape, 255, np.uint8).view(bool)
    if array.dtype.kind == "i":
        for value in [-1] if attribute == "n_centres_" else [-1, 10**6]:
            changed = array.copy()
            changed.flat[-1] = value
            yield f"holding {value}", changed


def write(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def with_array(members, name, array):
    np.save(content := io.BytesIO(), array)
    return members | {name: content.getvalue()}


def unnoticed_damage(path, folder):
    load_model(path)
    members, unnoticed = members_of(path), []
    arrays = list(arrays_in(json.loads(members["model.json"])["model"]))
    assert len(arrays) == len(members) - 1 > 0
    for (*_, attribute), name in dict(arrays).items():  # the last of each place
        for how, array in damaged(np.load(io.BytesIO(members[name])), attribute):
            try:
                load_model(write(folder / "damaged", with_array(members, name, array)))
            except ValueError:
                continue
            unnoticed.append((attribute, how))
    return unnoticed


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind.__name__)
def test_every_array_of_every_estimator_is_checked(kind, tmp_path):
    """If this fails for a new estimator, name the array in its `_declare`: see docs/architecture.md."""
    small = SMALL | {"estimator": BinaryRelevance()} if kind.__name__ == "Calibrated" else SMALL
    model = kind(**{key: value for key, value in small.items() if key in kind().get_params()})
    save(model.fit(*make(n=40, d=6, q=2)), tmp_path / "m")
    assert unnoticed_damage(tmp_path / "m", tmp_path) == []


@pytest.mark.parametrize("tuned", [tuned_classifier, tuned_selector])
def test_so_are_those_of_a_tuned_estimator(tuned, tmp_path):
    save(tuned().fit(*make(n=40, d=6, q=2)), tmp_path / "m")
    assert unnoticed_damage(tmp_path / "m", tmp_path) == []


@pytest.mark.parametrize("name", ["br", "cc", "kernel_ridge", "ldfm", "lift", "named"])
def test_so_are_those_of_scalers_and_sparse_matrices(name, tmp_path):
    assert unnoticed_damage(STORED / f"{name}.model", tmp_path) == []


def test_so_are_the_directions_of_a_label_with_more_centres_than_features(tmp_path):
    model = LSDM((0.5,), features="weights", random_state=0).fit(*make(n=40, d=3, q=1))
    assert model._labels[0].space.mapping.directions is not None
    save(model, tmp_path / "m")
    assert unnoticed_damage(tmp_path / "m", tmp_path) == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"_table": np.zeros((3, 1))}, "_table must be for 1 to n - 1 neighbours"),
        ({"_table": np.zeros((3, 122))}, "_table must be for 1 to n - 1 neighbours"),
        ({"_Y": sparse.csr_array((2, 3), dtype=bool)}, r"in MLkNN, _Y must have the shape \(120, 3\), not"),
        ({"_Y": sparse.csr_array(([True] * 2, [1, 1], [0] + [2] * 120), (120, 3))}, "store each cell once"),
        ({"_X": sparse.csr_array(np.ones((120, 12)))}, "_X must be stored as its frame says"),
        ({"_X": None}, "_X must be an array"),
        ({"n_features_in_": None}, "n_features_in_ must be a positive count"),
        ({"n_features_in_": 13}, r"_X must have the shape \(120, 13\)"),
    ],
)
def test_the_message_names_the_array_on_saving_and_on_loading(change, message, tmp_path, monkeypatch):
    model = MLkNN().fit(*make())
    vars(model).update(change)
    with pytest.raises(ValueError, match=message):
        save(model, tmp_path / "m")
    with monkeypatch.context() as patch:
        patch.setattr("mltoolkit.models.storage.check_shapes", lambda model: None)
        save(model, tmp_path / "m")
    with pytest.raises(ValueError, match=f"is damaged.*{message}"):
        load_model(tmp_path / "m")


def test_a_random_state_that_points_past_its_keys_is_refused(tmp_path):
    tree = {"format": 1, "model": {"random_state": ["MT19937", {"array": 0}, 10**9, 0, 0.0]}}
    members = with_array({"model.json": json.dumps(tree)}, "0.npy", np.ones(624, np.uint32))
    with pytest.raises(ValueError, match="random state is damaged"):
        load_model(write(tmp_path / "m", members))


def test_a_model_of_zeros_loads_whatever_its_size(tmp_path, monkeypatch):
    monkeypatch.setattr("mltoolkit.models.storage._FREE_BYTES", 0)
    model = BinaryRelevance().fit(np.zeros((4, 10**5)), np.zeros((4, 500)))
    save(model, tmp_path / "m")
    assert load_model(tmp_path / "m").n_labels_ == 500
