"""DataFrames, the formats that come in through them, and labels in a file of their own."""

import json

import numpy as np
import pandas as pd
import pytest

from mltoolkit.datasets import load

NAMES = ["Home, Garden", "oak", "é"]


def problem(seed, n=30):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4)) * 10.0 ** rng.integers(-200, 200, 4)
    X[:, 1] = rng.integers(1000, 9999, n) / 1000  # as text, these could be thousands
    X[3, 0] = np.nan
    Y = rng.integers(0, 2, (n, 3))
    Y[0] = 1
    return X, Y


def saved(frame, path):
    if path.suffix == ".parquet":
        frame.to_parquet(path)
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(json.dumps(row) for row in frame.to_dict("records")))
    else:
        return frame
    return path


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["a.parquet", "a.jsonl", "frame"])
@pytest.mark.parametrize("labels", ["tags", "vector", "columns"])
def test_every_bit_of_a_typed_source_comes_back(tmp_path, seed, name, labels):
    X, Y = problem(seed)
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "embedding": X[:, 2:].tolist()})
    if labels == "columns":
        frame[NAMES] = Y.astype(bool)
    else:
        frame["labels"] = (
            Y.tolist() if labels == "vector" else [[NAMES[j] for j in y.nonzero()[0]] for y in Y]
        )
    data = load(saved(frame, tmp_path / name), labels=NAMES if labels == "columns" else None)
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.Y, Y)
    assert data.feature_names == ["a", "b", "embedding[0]", "embedding[1]"]
    assert labels == "vector" or data.label_names == NAMES


@pytest.mark.parametrize("name", ["a.parquet", "frame"])
def test_the_types_of_a_frame_decide(tmp_path, name):
    frame = pd.DataFrame(
        {
            "ward": pd.Categorical(["1", "2", "1"]),
            "count": pd.array([1, None, 3], "Int64"),
            "when": pd.to_datetime(["2020-01-01"] * 3),
            "tokens": [[1, 2], [3], [4]],
            "tags": ["a", "b", "a;b"],
        },
        index=pd.Index([2**60, 2**60 + 1, 7], name="patient"),
    )
    data = load(saved(frame, tmp_path / name), groups="patient")
    assert data.feature_names == ["ward=1", "ward=2", "count"]
    np.testing.assert_array_equal(data.X, [[1, 0, 1], [0, 1, np.nan], [1, 0, 3]])
    assert data.groups.tolist() == [str(2**60), str(2**60 + 1), "7"]


def test_a_frame_and_its_csv_have_one_checksum(tmp_path):
    frame = pd.DataFrame({"a": [0.1, None, 3], "key": ["x", "y", "x"], "tags": ["a;b", None, "b"]})
    frame.to_csv(tmp_path / "a.csv")
    assert load(frame).checksum == load(tmp_path / "a.csv").checksum


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", '{"a": 1, "tags": []}\n\n{"a": 2,\n', "line 3: is not JSON"),
        ("a.jsonl", '[{"a": 1}]\n[]', "line 1: is not a JSON object"),
        ("a.jsonl", "[" * 10**5, "line 1: is not JSON"),
        ("a.jsonl", '{"a": 1e999, "tags": ["b"]}', "line 1: 'a' is 'inf'"),
        ("a.jsonl", "", "is empty"),
        ("a.parquet", "PAR1", "not a readable Parquet file"),
        ("a.npy", "text", "not a readable NPY file"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_refused(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(ValueError, match=cause):
        load(tmp_path / name)


def test_a_small_parquet_file_cannot_state_many_rows(tmp_path):
    pd.DataFrame({"a": np.zeros(5 * 10**6, bool)}).to_parquet(tmp_path / "a.parquet", compression="zstd")
    with pytest.raises(ValueError, match="rows for a file of"):
        load(tmp_path / "a.parquet")


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("features", ["X.npy", "X.csv", "X.npz"])
@pytest.mark.parametrize("labels", ["Y.npy", "Y.csv", "tags.csv"])
def test_labels_come_from_their_own_file(tmp_path, seed, features, labels):
    X, Y = problem(seed)
    np.save(tmp_path / "X.npy", X)
    np.savez(tmp_path / "X.npz", X=X)
    np.save(tmp_path / "Y.npy", Y)
    pd.DataFrame(X).to_csv(tmp_path / "X.csv", index=False)
    pd.DataFrame(Y, columns=NAMES).to_csv(tmp_path / "Y.csv")
    tags = ["|".join("abc"[j] for j in y.nonzero()[0]) for y in Y]
    pd.DataFrame({"tags": tags}).to_csv(tmp_path / "tags.csv", index=False)
    data = load(tmp_path / features, labels=labels)
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.Y, Y)
    both = load(tmp_path / features, test_path=tmp_path / features, labels=[labels, labels])
    assert (both.n_train, both.Y.tolist()) == (len(Y), Y.tolist() * 2)


@pytest.mark.parametrize("count", [3, -3])
def test_one_array_holds_both_if_the_labels_are_counted(tmp_path, count):
    X, Y = problem(0)
    np.save(tmp_path / "a.npy", np.hstack([Y, X] if count > 0 else [X, Y]))
    data = load(tmp_path / "a.npy", labels=count)
    np.testing.assert_array_equal(data.X, X)
    np.testing.assert_array_equal(data.Y, Y)
    with pytest.raises(ValueError, match="does not say where the labels are"):
        load(tmp_path / "a.npy")


@pytest.mark.parametrize(
    ("labels", "cause"),
    [("oak\n1\n0\n", "has 2 rows, but .* has 3"), ("id,oak\n7,1\n6,0\n8,1\n", "line 3: 'id' is '6', which")],
)
def test_a_file_of_labels_must_have_the_same_rows(tmp_path, labels, cause):
    (tmp_path / "X.csv").write_text("id,size\n7,1.5\n8,2.5\n9,3.5\n")
    (tmp_path / "Y.csv").write_text(labels)
    with pytest.raises(ValueError, match=cause):
        load(tmp_path / "X.csv", labels="Y.csv")


def test_a_copy_of_the_labels_is_no_feature_but_a_namesake_is(tmp_path):
    (tmp_path / "X.csv").write_text("id,oak,wet\n7,1,0\n8,0,0\n9,1,1\n")
    (tmp_path / "Y.csv").write_text("id,oak,wet\n7,1,1\n8,0,0\n9,1,0\n")
    data = load(tmp_path / "X.csv", labels=tmp_path / "Y.csv")
    assert (data.feature_names, data.label_names) == (["wet"], ["oak", "wet"])


@pytest.mark.parametrize(
    "content",
    [
        "Trees, 2020\n\nTags\noak;wet\n  \npine\n",
        "tags,remark\noak;wet,checked\npine,\n",
        "labels\r\noak,wet\r\npine",
    ],
)
def test_a_file_of_tags_as_people_save_it(tmp_path, content):
    (tmp_path / "X.csv").write_text("size\n1.5\n2.5\n")
    (tmp_path / "Y.csv").write_text(content, newline="")
    data = load(tmp_path / "X.csv", labels="Y.csv")
    assert (data.label_names, data.Y.tolist()) == (["oak", "pine", "wet"], [[1, 0, 1], [0, 1, 0]])
