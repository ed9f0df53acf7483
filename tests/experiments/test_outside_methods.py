"""Dense input, short names, and notes and tags."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator

from experiments import predict, sync, train
from experiments.config.compose import compose
from experiments.naming.names import Names
from experiments.store.frames import settings_frame
from experiments.tracking.tags import NOTE, users_tags
from mltoolkit import load_model
from mltoolkit.evaluation import Classification, _dense
from mltoolkit.evaluation.fold import Fold
from tests.lab import Lab, compute, plan
from tests.problems import make

PIPELINE = """
_target_: sklearn.pipeline.Pipeline
steps:
  - [reduce, {_target_: sklearn.decomposition.PCA, tol: 0.0}]
  - [svm, {_target_: mltoolkit.BinaryRelevance, estimator: {_target_: sklearn.svm.LinearSVC, C: 1, tol: 0.1}}]
"""


class NeedsDense(BaseEstimator):
    def fit(self, X, Y):
        self.weights_ = np.asarray(X, float).T @ (Y - 0.5)
        return self

    def decision_function(self, X):
        return np.asarray(X, float) @ self.weights_


@pytest.fixture
def own(tmp_path, monkeypatch):
    """The arguments for a sparse set and a folder of methods."""
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    (tmp_path / "conf" / "algorithm").mkdir(parents=True)
    (tmp_path / "conf/algorithm/needy.yaml").write_text(f"_target_: {__name__}.NeedsDense")
    (tmp_path / "conf/algorithm/svm.yaml").write_text(PIPELINE)
    rows = [f"{i % 2},2 {1 + i % 2}:1 {3 + i % 40}:2\n" for i in range(40)]
    (tmp_path / "text.svm").write_text("".join(rows))
    return ["--config-dir", str(tmp_path / "conf"), "dataset=file", f"dataset.path={tmp_path / 'text.svm'}"]


def test_dense_gives_the_numbers_of_the_dense_set(monkeypatch):
    X, Y = make()
    plain, stored = (Fold(M[:30], Y[:30], M[30:], Y[30:], [], 0) for M in (X, sparse.csr_array(X)))
    with pytest.raises(ValueError, match=r"protocol\.dense=true"):
        Classification().run(NeedsDense(), stored, {})
    found = Classification(dense=True).run(NeedsDense(), stored, {}).scores
    np.testing.assert_allclose(found, Classification().run(NeedsDense(), plain, {}).scores)
    monkeypatch.setattr(_dense, "MOST_VALUES", X.size - 1)
    with pytest.raises(ValueError, match="beyond its limit"):
        Classification(dense=True).run(NeedsDense(), stored, {})


@pytest.mark.slow
def test_a_failed_run_names_the_key(own, tmp_path, store):
    lab = Lab(tmp_path, store)
    assert "protocol.dense=true" in lab.run(*own, "algorithm=needy", "split=holdout", code=1)


def test_training_and_predicting_with_a_trusted_dense_method(own, tmp_path, store):
    name, path = f"{__name__}.NeedsDense", tmp_path / "m"
    arguments = [*own, "algorithm=needy", f"model={path}", f"output_dir={Lab(tmp_path, store).out}"]
    with pytest.raises(ValueError, match=f"trusted={name}"):
        train.main(arguments)
    with pytest.raises(ValueError, match=r"protocol\.dense=true"):
        train.main([*arguments, f"trusted={name}"])
    train.main([*arguments, f"trusted={name}", "protocol.dense=true"])
    model = load_model(path, trusted=[NeedsDense])
    assert model.predict(sparse.csr_array((2, len(model.feature_names)))).shape == (2, 3)
    files = [f"model={path}", f"input={tmp_path / 'text.svm'}", f"output={tmp_path / 'out.csv'}"]
    with pytest.raises(ValueError, match="trusted="):
        predict.main(files)
    predict.main([*files, f"trusted={name}"])
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 41


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        (["1.1.estimator.C=1,2"], "svm (C=1)"),
        (["0.1.tol=1,2", "1.1.estimator.tol=1,2"], "svm (reduce.tol=1, estimator.tol=1)"),
    ],
)
def test_names_are_as_short_as_they_can_be(own, tmp_path, keys, name):
    sweep = compose([*own, "algorithm=svm", *(f"algorithm.steps.{key}" for key in keys)])
    names = list(Names(settings_frame(plan(sweep, tmp_path))).algorithm.values())
    assert names[0] == name
    assert len(set(names)) == 2 ** len(keys)


def test_notes_and_tags_reach_a_finished_sweep_and_keep_what_was_typed(own, tmp_path, store):
    lab = Lab(tmp_path, store)

    def tags_after(*words, computed=0):
        assert compute(lab.out, [*own, "algorithm=mlknn", "split=kfold", "split.folds=2", *words]) == computed
        sync.main([f"output_dir={lab.out}"])
        (run,) = lab.runs("s")
        return run.info.run_id, users_tags(run.data.tags)

    run, _ = tags_after(computed=2)
    lab.client().set_tag(run, NOTE, "typed")
    lab.client().set_tag(run, "paper", "mine")
    same, tags = tags_after("note=é, <b> ${x}", "tags.paper=1.10", "tags.round=a,b")
    assert (same, tags["note"], tags[NOTE]) == (run, "é, <b> ${x}", "typed\n\né, \\<b\\> \\${x}")
    assert (tags["paper"], tags["paper.earlier1"], tags["round"]) == ("1.10", "mine", "a,b")
    lab.client().set_tag(run, "paper", "edited")
    other, later = tags_after("tags.round=2", "force=true", computed=2)
    assert other != run
    assert (later["paper"], later["round"], later[NOTE]) == ("edited", "2", tags[NOTE])
    assert "round.earlier1" not in later


@pytest.mark.parametrize("word", ["tags.code=x", "tags={a:[1]}", "note=" + "x" * 4001], ids=range(3))
def test_notes_and_tags_that_mlflow_would_lose_are_refused(word):
    with pytest.raises(ValueError, match=r"tag|note"):
        compose([word])
