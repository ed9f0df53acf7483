"""train, predict and describe."""

import csv

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from experiments import describe, predict, train
from experiments.tracking.database import import_mlflow, tracking_uri
from mltoolkit import LIFT, Preprocessor, load_model, save
from mltoolkit.datasets import load
from tests.problems import make

LABELS = ["=cmd()", "b; c", "labels"]


@pytest.fixture
def frame(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    X, Y = make(80, 3)
    X[::9, 0] = np.nan
    table = pd.DataFrame(X, columns=["a", "b", "é"]).assign(kind=np.resize(["1", "u", "v"], 80))
    table[LABELS] = Y
    table.to_csv("mine.csv", index=False)
    return table


def test_a_trained_model_scores_new_rows_as_the_library_does(lab, frame, capsys, caplog):
    source = ["dataset=file", "dataset.path=mine.csv", "dataset.labels=-3", "dataset.scaling=standard"]
    train.main([*source, "algorithm=lift", "model=my model"])
    assert "9 missing feature values are filled in" in caplog.text
    data = load("mine.csv", labels=-3)
    X = Preprocessor("standard").fit_transform(data.X)
    expected = LIFT(random_state=0).fit(X, data.Y).decision_function(X)[::3]

    new = frame[::3][["kind", "é", "b", "a"]].assign(other="text")  # its `kind` is always "1"
    new.to_csv("new.csv", sep=";", decimal=",", index=False)
    predict.main(["model=my model", "input=new.csv", "output=out.csv"])
    header, *rows = csv.reader((lab.folder / "out.csv").read_text().splitlines())
    assert header == ["predicted labels", "'=cmd()", *LABELS[1:]]
    np.testing.assert_allclose(np.array([row[1:] for row in rows], float), expected, atol=1e-9)
    assert [row[0] for row in rows] == ["|".join(np.array(header[1:])[scores > 0]) for scores in expected]

    mlflow, uri = import_mlflow(), capsys.readouterr().out.split("In MLflow: ")[1].split()[0]
    mlflow.set_tracking_uri(tracking_uri(lab.out))
    try:
        served = mlflow.pyfunc.load_model(uri).predict(new)
    finally:
        mlflow.set_tracking_uri(None)
    assert list(served) == LABELS
    np.testing.assert_allclose(served, expected, atol=1e-9)
    np.testing.assert_allclose(load_model("my model").decision_function(data.X[::3]), expected, atol=1e-9)

    new.drop(columns="b").to_csv("less.csv")
    for arguments, message in [
        (["input=less.csv", "output=o"], "no column 'b'"),
        (["input=new.csv", "output=new.csv"], "overwritten"),
    ]:
        with pytest.raises(ValueError, match=message):
            predict.main(["model=my model", *arguments])


def test_foreign_parts_are_refused_before_the_data_is_read(frame):
    with pytest.raises(ValueError, match="ExtraTreesClassifier cannot be saved"):
        train.main(["dataset=file", "dataset.path=nowhere.csv", "algorithm=extra_trees", "model=m"])


@pytest.mark.parametrize("suffix", ["mat", "npz", "svm"])
def test_rows_without_names_or_labels(lab, frame, suffix):
    X, Y = make(d=4)
    X[:, 3], X[:5, 0] = 0, 0
    save(model := LIFT().fit(X, Y), "bare")
    savemat("new.mat", {"X": X[:5].T})
    np.savez("new.npz", X=X[:5])
    (lab.folder / "new.svm").write_text("".join(f"1:{row[1]} 2:{row[2]}\n" for row in X[:5]))
    predict.main(["model=bare", f"input=new.{suffix}", "output=out.csv"])
    np.testing.assert_allclose(
        pd.read_csv("out.csv")[["y0", "y1", "y2"]], model.decision_function(X[:5]), atol=1e-9
    )


def test_describe(frame, capsys):
    describe.main(["dataset=file", "dataset.path=mine.csv", "labels=-3"])
    facts = dict(
        map(str.strip, line.split("  ", 1)) for line in capsys.readouterr().out.split("\n\n")[0].splitlines()
    )
    assert (facts["rows"], facts["missing values"]) == ("80", "a (9)")
    assert facts["cardinality"] == f"{frame[LABELS].sum().sum() / 80:.3f}"
    describe.main([])
    assert "Boutell" in capsys.readouterr().out


def test_numbered_features_that_the_model_lacks_are_pointed_out(lab, frame, caplog):
    (lab.folder / "train.svm").write_text("".join(f"{i % 2} 1:{i} 2:{i % 2}\n" for i in range(20)))
    (lab.folder / "new.svm").write_text("0 0:1 2:1 9:1\n")
    train.main(["dataset=file", "dataset.path=train.svm", "algorithm=br", "model=m"])
    predict.main(["model=m", "input=new.svm", "output=out.csv"])
    assert "left out 'x0', 'x9', which" in caplog.text
