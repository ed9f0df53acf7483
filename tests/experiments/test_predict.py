"""What predict reads, writes and leaves alone, and what a served model makes of a request."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook
from pyarrow import parquet
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from experiments import predict, train
from experiments.tracking.database import import_mlflow, tracking_uri
from mltoolkit import BinaryRelevance, Calibrated, MLkNN, Preprocessor, Tuned, load_model, save
from mltoolkit.datasets import Dataset, load
from mltoolkit.models import serving
from mltoolkit.models.named import NamedModel
from tests.problems import make
from tests.test_sparse_labels import tagged, within

FORMATS = ["csv", "TSV", "txt", "csv.gz", "xlsx", "parquet", "jsonl", "json"]


@pytest.fixture(autouse=True)
def _here(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)


def fitted(frame, estimator=None, **options):
    """A model that knows no path of its data, as the first releases saved them."""
    data = load(frame, labels="labels", groups=False, **options)
    model = NamedModel.trained(
        make_pipeline(Preprocessor(), estimator or BinaryRelevance()), data, slice(None)
    )
    save(model, "m")
    return model


def posts():
    """Most are wet, so the intercept alone would say wet."""
    body = ["pear дерево" if j % 6 == 0 else f"rain word{j}" for j in range(36)]
    return pd.DataFrame({"body": body, "labels": ["=sum" if "pear" in each else "wet" for each in body]})


def sizes():
    size = np.linspace(0.25, 9.75, 40)
    return pd.DataFrame({"size": size, "age": size % 1, "labels": np.where(size > 3, "big", "small")})


def predicted(content, *options, name="new.csv"):
    if content is not None:
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    predict.main(["model=m", f"input={name}", "output=out.csv", *options])
    return pd.read_csv("out.csv", keep_default_na=False)["labels"].tolist()


def workbook(rows, title="Sheet"):
    book = Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    book.save("new.xlsx")


def test_a_text_with_no_known_word_gets_no_label(caplog):
    model = fitted(posts(), text="body")
    assert predicted("body\nrain\nqqq zzz\npear\n") == ["wet", "", "'=sum"]
    assert "1 row(s) have no known word, so they get no label" in caplog.text
    assert "row 2" in caplog.text
    unknown = pd.DataFrame({"body": ["qqq"]})
    assert model.decision_function(unknown).max() > 0
    assert not model.predict(unknown).any()


def test_other_columns_still_label_a_row_with_no_known_word(caplog):
    fitted(sizes().assign(body="some plain words"), text="body")
    assert predicted("size,age,body\n9,0.5,qqq\n") == ["big"]
    assert "labelled from their other columns" in caplog.text


def test_answers_line_up_with_blank_rows():
    fitted(posts(), text="body")
    assert predicted("body\n\nrain\n\npear\n") == ["", "wet", "", "'=sum"]
    workbook([["body"], ["rain"], [], ["pear"]])
    assert predicted(None, name="new.xlsx") == ["wet", "", "'=sum"]
    fitted(sizes())
    assert predicted("size,age\n9,0.5\n,\n\n0,0.5\n\n") == ["big", "", "", "small"]
    workbook([["size", "age"], [9, 0.5], [], [0, 0.5]])
    assert predicted(None, name="new.xlsx") == ["big", "", "small"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_suffix_chooses_the_format_and_text_stays_text(suffix, monkeypatch):
    monkeypatch.setattr(predict, "_BLOCK_CELLS", 4)  # two rows, and then one
    model, ids = fitted(posts(), text="body"), ["007", "=1+1", "#N/A"]
    pd.DataFrame({"id": ids, "body": ["pear", "rain", "qqq"]}).to_csv("new.csv", index=False)
    for _ in range(2):  # an earlier output is replaced
        predict.main(["model=m", "input=new.csv", f"output=out.{suffix}", "id=id"])
    path, tags, name = f"out.{suffix}", [["=sum"], ["wet"], []], "=sum"
    if suffix == "xlsx":
        assert {cell.data_type for row in load_workbook(path).active["A1:B3"] for cell in row} == {"s"}
        found, tags = pd.read_excel(path, dtype={"id": str}, keep_default_na=False), ["=sum", "wet", ""]
    elif suffix == "parquet":
        found = pd.read_parquet(path).assign(labels=lambda frame: frame["labels"].map(list))
    elif "json" in suffix:
        found = pd.read_json(path, lines=suffix == "jsonl", dtype=False)
    else:
        found = pd.read_csv(
            path, sep="\t" if suffix == "TSV" else ",", dtype={"id": str}, keep_default_na=False
        )
        ids[1], tags, name = "'=1+1", ["'=sum", "wet", ""], "'=sum"
    assert (list(found), list(found["id"]), list(found["labels"])) == (
        ["id", "labels", name, "wet"],
        ids,
        tags,
    )
    np.testing.assert_allclose(found.iloc[:, 2:], model.decision_function("new.csv"))


def test_memory_does_not_grow_with_the_rows(monkeypatch):
    monkeypatch.setattr(predict, "_BLOCK_CELLS", 2**17)
    data = tagged(30, 500)
    save(NamedModel.trained(MLkNN(n_jobs=1), data, slice(None)), "m")
    pd.DataFrame(tagged(4000, 1).X, columns=["a", "b"]).to_csv("new.csv", index=False)
    with within(4000 * 500 * 8):  # the scores alone
        predict.main(["model=m", "input=new.csv", "output=out.parquet"])
    found = pd.read_parquet("out.parquet").iloc[:, 1:]
    np.testing.assert_array_equal(found, load_model("m").decision_function("new.csv"))
    assert parquet.read_metadata("out.parquet").num_row_groups == 5  # and not one for each of 16 blocks


@pytest.mark.parametrize("name", ["out.xls", "out.pdf", "out.xlsx.gz"])
def test_an_unknown_suffix_is_refused_at_once(name):
    with pytest.raises(ValueError, match=r"end `output` in one of \.csv"):
        predict.main(["model=none", "input=none.csv", f"output={name}"])


@pytest.mark.parametrize(
    "content",
    [
        sizes().to_csv(index=False),
        sizes()[["labels", "size", "age"]].to_csv(index=False),  # labels, and then floats
        "id,labels\n1,big\n",
        "id,labels,big,small\n1,big,1,0\n",
        "labels,big,small,checked by\nbig,0.5,-0.5,me\n",
        "my notes",
    ],
)
def test_what_is_no_earlier_output_is_not_overwritten(content):
    fitted(sizes())
    Path("out.csv").write_text(content)
    with pytest.raises(ValueError, match="name another `output`"):
        predicted("size,age\n9,1\n")
    assert Path("out.csv").read_text() == content


def test_an_output_is_replaced_by_that_of_another_model_until_a_model_is_trained_on_it():
    fitted(posts(), text="body")
    predicted("body\nrain\n")
    fitted(sizes())
    assert predicted(sizes().to_csv(index=False), "id=size")[::39] == ["small", "big"]
    keys = ["dataset=out.csv", "dataset.labels=labels", "dataset.drop=[2,3]", "algorithm=br"]
    train.main([*keys, "model=m"])
    with pytest.raises(ValueError, match="the model's data"):
        predicted("size\n1\n")
    with pytest.raises(ValueError, match="is no model and would be overwritten"):
        train.main([*keys, "model=new.csv"])


@pytest.mark.parametrize("encoding", ["cp1251", "utf-8", "utf-8-sig", "utf-16"])
def test_a_remembered_encoding_garbles_no_unicode(encoding):
    posts().to_csv("old.csv", index=False, encoding="cp1251")
    fitted("old.csv", text="body", encoding="cp1251")
    assert predicted("body\nдерево\n".encode(encoding)) == ["'=sum"]


def test_remembered_options_are_used_where_they_fit(caplog):
    Path("old.csv").write_text("Trees\n" + sizes().to_csv(index=False, sep="~", decimal=","))
    fitted("old.csv", separator="~", decimal=",", header=2)
    assert predicted("Trees\nsize~age\n1.234~0\n0,5~0\n") == ["big", "small"]
    assert predicted("size,age\n1.234,0\n9.5,0\n") == ["small", "big"]
    assert "without the training file's separator='~', decimal=',', header=2" in caplog.text
    with pytest.raises(ValueError, match="mark as `decimal`"):
        predicted("size,age\n1.234,0\n")
    assert predicted("size,age\n1.234,0\n", "decimal=.") == ["small"]
    sizes().to_excel("old.xlsx", sheet_name="2024", index=False)
    fitted("old.xlsx", sheet="2024")
    workbook([["size", "age"], [9, 0]])
    assert predicted(None, name="new.xlsx") == ["big"]


class Listed(BaseEstimator):
    """Its probabilities come as a table per label, and it predicts only what is nearly sure."""

    def fit(self, X, Y, groups=None):
        self.weights_, self.groups_ = np.linalg.lstsq(X, 2.0 * Y - 1)[0], groups
        return self

    def predict_proba(self, X):
        return [np.column_stack([1 - p, p]) for p in 1 / (1 + np.exp(-X @ self.weights_)).T]

    def predict(self, X):
        return np.column_stack([table[:, 1] > 0.7 for table in self.predict_proba(X)])


def test_probabilities_may_come_as_a_list_and_the_sets_are_those_of_predict():
    X, Y = make(d=2, q=2)
    data, name = Dataset(X, Y, ["a", "b"], ["p", "q"], "mine"), f"{__name__}.Listed"
    model = NamedModel.trained(Listed(), data, slice(None))
    save(model, "m", trusted=[Listed])
    tags = predicted(
        pd.DataFrame(X, columns=["a", "b"]).to_csv(index=False), "probabilities=true", f"trusted={name}"
    )
    expected, sets = 1 / (1 + np.exp(-X @ model.pipeline.weights_)), model.pipeline.predict(X)
    np.testing.assert_allclose(pd.read_csv("out.csv")[["p", "q"]], expected)
    assert (sets != (expected > 0.5)).any()
    assert tags == [";".join(np.array(["p", "q"])[row]) for row in sets]
    np.testing.assert_array_equal(model.predict(X), sets)
    np.testing.assert_array_equal(serving._Served(model).predict(X, {"output": "labels"}), sets)
    tree = NamedModel.trained(DecisionTreeClassifier(), data, slice(None))
    np.testing.assert_array_equal(tree.predict_proba(X), Y)


def test_a_threshold_or_the_top_labels_overrule_the_model():
    fitted(posts(), Calibrated(BinaryRelevance(), at_least_one=True, random_state=0))
    rows = "body\nrain\npear\nunheard\n"
    assert predicted(rows, "top_k=1") == predicted(rows, "threshold=0.5") == ["wet", "'=sum", ""]
    assert predicted(rows, "top_k=9") == ["wet;'=sum", "'=sum;wet", ""]
    assert predicted(rows, "threshold=0") == ["'=sum;wet", "'=sum;wet", ""]
    assert predicted(rows, "threshold=1") == ["", "", ""]
    for wrong in ("top_k=0", "threshold=30", "threshold=high", "top_k=1 threshold=0.5"):
        with pytest.raises(ValueError, match=wrong.partition("=")[0]):
            predicted(rows, *wrong.split())
    fitted(posts())
    with pytest.raises(ValueError, match="no probabilities"):
        predicted(rows, "threshold=0.3")


@pytest.mark.parametrize("wrap", [lambda inner: inner, lambda inner: Tuned(inner, {"folds": [2]})])
def test_thresholds_that_are_changed_in_a_saved_model_take_effect(wrap):
    fitted(sizes(), wrap(Calibrated(BinaryRelevance(), random_state=0)))
    model = load_model("m")
    model.thresholds_ = 0
    model.thresholds_[0] = 1
    save(model, "m")
    assert predicted("size,age\n9,0\n") == ["small"]
    with pytest.raises(AttributeError, match="no thresholds"):
        fitted(sizes()).thresholds_ = 0.3


def test_train_chooses_by_default_and_says_what_to_expect(capsys):
    sizes().to_csv("old.csv", index=False)
    train.main(["dataset=old.csv", "model=m", "metric=macro_f1", "algorithm.budget=4"])
    printed, auto = capsys.readouterr().out, load_model("m").pipeline[-1]
    assert (auto.metric, auto.verbose) == ("macro_f1", True)
    assert "Chose LSDMPlus" in printed
    assert f"{auto.estimate_['macro_f1']:.3f}   (by chance {auto.chance_['macro_f1']:.3f})" in printed


def test_the_commands_take_any_model_by_consent(capsys):
    sizes().to_csv("old.csv", index=False)
    train.main(["dataset=old.csv", "algorithm=extra_trees", "model=m", "pickle=true"])
    assert "output=FILE pickle=true" in capsys.readouterr().out
    assert predicted("size,age\n9,0\n", "pickle=true") == ["big"]
    with pytest.raises(ValueError, match="pickle=true"):
        predicted(None)


def test_copies_of_rows_reach_the_inner_splits_as_groups():
    X, Y = (np.tile(each, (2, 1)) for each in make(30, d=4, q=2))
    model = NamedModel.trained(Listed(), Dataset(X, Y, list("abcd"), ["p", "q"], "twice"), slice(None))
    assert model.pipeline.groups_.tolist() == [*range(30)] * 2


def test_train_decides_as_a_run_does_and_takes_labels_that_only_the_test_file_has():
    frame = sizes().assign(size=lambda each: each["size"] / 1e4, age=lambda each: each["age"] / 1e4)
    frame[::2].to_csv("old.csv", index=False)
    frame[1::2].assign(labels="big|odd").to_csv("test.csv", index=False)
    train.main(["dataset=old.csv", "dataset.test_path=test.csv", "algorithm=br", "model=m"])
    assert predicted("size,age\n0.0009,0.00005\n0.00001,0.00005\n") == ["big", "small"]


@pytest.mark.parametrize(
    "estimator",
    [
        MLkNN(),
        make_pipeline(Preprocessor(), make_pipeline(MLkNN())),
        Tuned(MLkNN(), {"k": [3, 5]}),
        make_pipeline(Preprocessor(), Calibrated(MLkNN())),
    ],
)
def test_the_names_of_a_label_frame_are_kept(estimator):
    X, Y = make(d=2)
    X, names = pd.DataFrame(X, columns=["a", "b"]), ["oak", "elm", "ash"]
    save(estimator.fit(X, pd.DataFrame(Y, columns=names)), "m")
    predicted(X[["b", "a"]].to_csv(index=False))
    np.testing.assert_allclose(pd.read_csv("out.csv")[names], load_model("m").decision_function(X))
    np.testing.assert_allclose(
        serving._load_pyfunc("m").predict(X[["b", "a"]])[names], estimator.decision_function(X)
    )


def test_a_served_model_reads_csv_as_it_reads_json(lab, monkeypatch):
    from mlflow.pyfunc.scoring_server import invocations

    def post(body, kind):
        return pd.DataFrame(json.loads(invocations(body, kind, model, None).response)["predictions"])

    frame = pd.DataFrame({"code": ["01", "y", "x"] * 14, "land": ["NA", "EU"] * 21})
    frame.assign(labels=np.where(frame["code"] == "01", "p|", "") + frame["land"].str[0]).to_csv(
        "old.csv", index=False
    )
    train.main(["dataset=old.csv", "dataset.groups=false", "algorithm=br", "model=m"])
    (run,) = lab.runs("models")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_uri(lab.out))
    model = import_mlflow().pyfunc.load_model(f"runs:/{run.info.run_id}/model")
    request = {"dataframe_records": [{"code": "01", "land": "NA"}]}
    scores = post("code,land\n01,NA\n", "text/csv")
    pd.testing.assert_frame_equal(scores, post(json.dumps(request), "application/json"))
    labels = post(json.dumps({**request, "params": {"output": "labels"}}), "application/json")
    assert labels.to_dict("records") == (scores > 0).to_dict("records") == [{"E": 0, "N": 1, "p": 1}]
