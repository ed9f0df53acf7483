"""A file of raw text and tags, through run, train, predict and describe."""

import csv
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from experiments import describe, load_results, predict, train
from mltoolkit import load_model
from tests.lab import compute

WORDS = {"=sum": "pear", "wet": "rain"}


@pytest.fixture
def posts(lab, monkeypatch):
    monkeypatch.chdir(lab.folder)
    rng = np.random.default_rng(0)
    tags = [[tag for tag in WORDS if rng.random() < 0.5] for _ in range(60)]
    filler = [f"word{j}" for j in range(30)]
    body = [", ".join([*rng.choice(filler, 5), *(WORDS[tag] for tag in each)]) for each in tags]
    frame = pd.DataFrame({"id": [f"{j:03}" for j in range(60)], "body": body, "tags": map("|".join, tags)})
    frame.to_csv("posts.csv", index=False)
    return frame


def trained(*keys):
    train.main(["dataset=file", "algorithm=br", "model=m", *keys])


def predicted(*options):
    predict.main(["model=m", "input=new.csv", "output=out.csv", *options])
    return list(csv.reader(Path("out.csv").read_text().splitlines()))


def test_the_vectorizers_settings_and_the_reading_can_be_swept(lab, posts):
    posts.assign(stars=np.arange(60) % 5).to_csv("posts.csv", index=False)
    keys = ["dataset=file", "dataset.path=posts.csv", "algorithm=br", "split=kfold", "split.folds=2"]
    keys += ["dataset.text=body", "dataset.vectorizer.max_features=1,100", "dataset.drop=null,stars"]
    compute(lab.out, keys)
    table = load_results("s", lab.out).query("metric == 'macro_auc'").fillna({"dataset.drop": "none"})
    means = table.groupby(["dataset.vectorizer.max_features", "dataset.drop"])["value"].mean()
    assert len(means) == 4
    assert means[100].min() > means[1].max()


def test_text_is_trained_on_and_an_identifier_is_carried_through_as_text(posts):
    trained("dataset.path=posts.csv")
    assert "pear" in load_model("m").feature_names
    Path("new.csv").write_text('post,id\n"a pear, in rain",007\nrain,=1+1\n,12345678901234567890\n')
    header, *rows = predicted("text=post", "id=id", "tag_separator=/")
    assert header == ["id", "labels", "'=sum", "wet"]
    assert [row[:2] for row in rows] == [["007", "'=sum/wet"], ["'=1+1", "wet"], ["12345678901234567890", ""]]
    frame = pd.DataFrame({"body": ["a pear, in rain", "rain", None]})
    np.testing.assert_allclose(load_model("m").decision_function(frame), np.array(rows)[:, 2:].astype(float))

    Path("new.csv").write_text('body\nrain; no more, no less\n""\npear | plum; fig\n')
    assert [row[0] for row in predicted()[1:]] == ["wet", "", "'=sum"]
    for option, cause in [
        ("sheet=1", "does not apply"),
        ("id=key", "no column 'key'"),
        ("drop=body", "both"),
    ]:
        with pytest.raises(ValueError, match=cause):
            predicted(option)


def test_a_model_remembers_its_options_and_predict_overrules_them(posts, caplog):
    posts[["tags", "id", "body"]].to_csv("posts.txt", sep="~", header=False, index=False)
    trained(
        "dataset.path=posts.txt",
        "dataset.separator=~",
        "dataset.header=false",
        "dataset.labels=1",
        "dataset.drop=1",
    )
    for content, options in [
        ("~1~rain\n~2~pear\n", []),
        ("rain\npear\n", []),
        ("1~rain\n2~pear\n", []),
        ("1~rain\n2~pear\n", ["text=1"]),
        ("a,b\nrain,1\npear,2\n", ["separator=null", "header=true", "text=a"]),
    ]:
        Path("new.csv").write_text(content)
        assert [row[0] for row in predicted(*options)[1:]] == ["wet", "'=sum"]
    assert "with separator='~', header=False" in caplog.text
    Path("new.csv").write_text("1~rain~a~b\n2~pear~a~b\n")
    with pytest.raises(ValueError, match="4 columns, but the training file had 3"):
        predicted()
    assert load_model("m").predict(pd.DataFrame({"column2": ["rain"]})).tolist() == [[0, 1]]


def test_a_file_of_labels_is_found_from_any_folder_and_never_overwritten(lab, posts):
    (lab.folder / "data").mkdir()
    posts[["body"]].assign(id=posts["id"]).to_csv("data/X.csv", index=False)
    posts[["tags"]].to_csv("data/Y.csv", index=False)
    trained("dataset.path=data/X.csv", "dataset.labels=Y.csv")
    assert load_model("m").label_names == list(WORDS)
    with pytest.raises(ValueError, match="overwritten"):
        train.main(
            ["dataset=file", "dataset.path=data/X.csv", "dataset.labels=data/Y.csv", "model=data/Y.csv"]
        )


def test_describe_counts_the_labels_and_accounts_for_every_column(posts, capsys):
    posts.assign(stars=np.arange(60) % 5, key=["u", "v"] * 30, note="").to_csv("posts.csv", index=False)
    describe.main(["dataset=posts.csv", "text=[body]", "dataset.drop=note"])
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert f"wet {posts['tags'].str.contains('wet').sum()}" in lines
    assert lines[lines.index("What became of each column") + 1 :] == [
        "tags tags: 2 labels",
        "note left out: named in `drop`",
        "id left out: it counts the rows",
        "body text, weighted by its terms: named in `text`",
        "key nominal, 2 features of 0/1: it holds words or codes with few values",
        "stars a feature: it holds numbers or truth values",
    ]
