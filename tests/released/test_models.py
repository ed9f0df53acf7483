"""Models that 4ce0dad saved, with what they answered then. Never regenerate the archive: add another."""

import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from mltoolkit import load_model, save

ARCHIVE = Path(__file__).with_name("models.tar.xz")
with tarfile.open(ARCHIVE) as tar:
    INPUTS = json.load(tar.extractfile("inputs.json"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    with tarfile.open(ARCHIVE) as tar:
        tar.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("name", INPUTS)
def test_a_released_model_answers_as_it_did_and_again_after_saving(folder, tmp_path, name):
    with np.load(folder / "expected.npz") as stored:
        matrices = {"dense": stored["dense"], "wide": sparse.csr_array(stored["wide"])}
        expected = {key.partition(".")[2]: stored[key] for key in stored if key.startswith(f"{name}.")}
    rows = matrices.get(INPUTS[name], folder / INPUTS[name])
    released = load_model(folder / f"{name}.model")
    save(released, tmp_path / "again.model")
    for model in (released, load_model(tmp_path / "again.model")):
        np.testing.assert_array_equal(model.predict(rows), expected["sets"])
        np.testing.assert_allclose(model.decision_function(rows), expected["scores"], atol=1e-7)
        if "probabilities" in expected:
            np.testing.assert_allclose(model.predict_proba(rows), expected["probabilities"], atol=1e-7)
