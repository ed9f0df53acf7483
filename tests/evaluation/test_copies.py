"""Copies of a row never lie on both sides of a split, and rows that repeat by chance are left alone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.model_selection import ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier

from mltoolkit import IterativeStratification, compare
from mltoolkit.datasets import Dataset, load
from mltoolkit.evaluation import Auto, HoldOut, KFold
from mltoolkit.evaluation.copies import copies_of, first_copies, groups_of
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.splits import splits_of, splitter_for


def noise(rows=150, times=4, seed=0, **more):
    rng = np.random.default_rng(seed)
    source = rng.permutation(np.repeat(np.arange(rows), times))
    X, Y = rng.normal(size=(rows, 5))[source], rng.integers(2, size=(rows, 3))[source]
    return Dataset(X, Y, list("abcde"), list("uvw"), "noise", **more), source


def auc(data, **options):
    table = compare({"nearest": KNeighborsClassifier(1)}, data, metrics=["macro_auc"], **options)
    return table.query("metric == 'macro_auc'")["value"].mean()


def test_copies_do_not_flatter_a_method_unless_asked_to(caplog):
    assert auc(noise()[0]) == pytest.approx(0.5, abs=0.07)
    assert "450 row(s) are copies" in caplog.text
    assert auc(noise(groups=False)[0]) > 0.99


@pytest.mark.parametrize("split", [KFold(3), HoldOut(2), IterativeStratification(3), ShuffleSplit(2)])
def test_no_split_parts_copies(split):
    data, source = noise()
    for train, test in splits_of(data, splitter_for(split, data, False), 0):
        assert not set(source[train]) & set(source[test])
        assert len(train) + len(test) == len(source) or isinstance(split, ShuffleSplit)
        inner = Fold.of(data, (train, test), "none", 0).groups
        assert len(set(zip(inner, source[train], strict=True))) == len(set(source[train]))


def test_copies_join_the_groups_that_they_lie_in():
    X = np.random.default_rng(0).normal(size=(8, 9))
    X[5] = X[0]
    data = Dataset(X, np.eye(8), list("abcdefghi"), list("stuvwxyz"), "d", groups=list("ppqqrrss"))
    assert groups_of(data).tolist() == [0, 0, 1, 1, 0, 0, 2, 2]


def frames(rows):
    data, _ = noise(rows, times=1)
    return pd.DataFrame(data.X, columns=data.feature_names).join(pd.DataFrame(data.Y, columns=list("uvw")))


def test_training_copies_of_a_test_files_rows_are_left_out(caplog):
    whole = frames(400)
    data = load(whole, test_path=whole[250:], labels=-3)
    [(train, test)] = splits_of(data, splitter_for(None, data, False), 0)
    assert (train.tolist(), test.tolist()) == ([*range(250)], [*range(400, 550)])
    assert auc(data) == pytest.approx(0.5, abs=0.07)
    assert "left out 150 training row(s)" in caplog.text
    assert auc(load(whole, test_path=whole[250:], labels=-3, groups=False)) == 1
    with pytest.raises(ValueError, match="groups=false"):
        auc(load(whole, test_path=whole, labels=-3))


@pytest.mark.parametrize(
    ("columns", "levels", "rows"), [(2, 3, 300), (2, 30, 300), (5, 4, 500), (4, 20, 1000)]
)
@pytest.mark.parametrize("coded", [False, True], ids=["numbers", "one-hot"])
def test_rows_that_repeat_by_chance_are_no_copies(columns, levels, rows, coded):
    X = np.random.default_rng(1).integers(levels, size=(rows, columns))
    X = np.eye(levels)[X].reshape(rows, -1) if coded else X
    assert len(np.unique(X, axis=0)) < rows
    assert first_copies(X, []) is None


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_one_copy_is_found_among_gaps_and_empty_rows(form):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 40)) * (rng.random((200, 40)) < 0.3)
    X[3, 0], X[10:20] = np.nan, 0
    X[150] = X[3]
    assert first_copies(form(X), []).tolist() == [*range(150), 3, *range(151, 200)]


def test_a_repeated_sentence_is_a_copy_and_a_common_word_is_not():
    rng = np.random.default_rng(0)
    for words, space in [([f"w{j}" for j in range(80)], " "), ([chr(0x4E00 + j) for j in range(80)], "")]:
        texts = [space.join(rng.choice(words, 8)) for _ in range(300)]
        texts[1], texts[10:14] = f" {texts[0]}", [words[0]] * 4
        assert first_copies(np.empty((300, 0)), [np.array(texts, object)]).tolist() == [0, 0, *range(2, 300)]


def test_the_catalogue_keeps_its_splits():
    digits = load("digits")
    doubled = replace(digits, X=np.vstack([digits.X] * 2), Y=np.vstack([digits.Y] * 2))
    assert copies_of(doubled) is None


def test_the_automatic_split_follows_its_keys_and_the_number_of_groups():
    few = replace(noise(times=1)[0], groups=np.arange(150) % 4)
    assert splitter_for(None, few, False) == splitter_for(Auto(5), few, False) == KFold(4)
    assert Auto(3).choose(20_000, own_split=False) == Auto(3).choose(100, own_split=True) == KFold(3)
    assert Auto(repeats=2).choose(100, own_split=False) == KFold(10, 2)
    assert Auto(repeats=2).choose(20_000, own_split=False) == HoldOut(2)
