from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import model_selection
from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from experiments.config.compose import compose
from experiments.planning.components import Components
from mltoolkit import Calibrated, IterativeStratification, MLkNN, Preprocessor, Tuned, compare
from mltoolkit.datasets import Dataset, load
from mltoolkit.evaluation.fold import Fold
from mltoolkit.evaluation.protocol import Classification
from mltoolkit.evaluation.splits import Files, HoldOut, KFold, divide, splitter_for
from mltoolkit.models.named import NamedModel
from tests.lab import compute, plan

RNG = np.random.default_rng(0)
PATIENT = RNG.permutation(np.repeat(np.arange(75), 5))
X = RNG.normal(size=(75, 8))[PATIENT] + 0.05 * RNG.normal(size=(375, 8))
Y = (RNG.random((75, 6)) < 0.4).astype(int)[PATIENT]
DATA = Dataset(X, Y, list("abcdefgh"), list("uvwxyz"), "visits", groups=PATIENT)
NUMBERED = replace(DATA, X=np.c_[PATIENT, X[:, 1:]])


class Strict(BaseEstimator):
    """Refuses to score a patient, the first feature, whom it was trained on."""

    def __init__(self, c=1):
        self.c = c

    def fit(self, X, Y):
        self.seen_, self.classes_ = set(X[:, 0]), np.arange(Y.shape[1])
        return self

    def decision_function(self, X):
        if self.seen_ & set(X[:, 0]):
            raise RuntimeError("a known patient")
        return self.c * X[:, 1:7]


def tuned(estimator, key="c"):
    return Tuned(estimator, {key: [1, 2]})


def sheet(path, ids, name="patient"):
    frame = pd.DataFrame({name: ids, "a": X[:, 0], "b": X[:, 1], "u": Y[:, 0], "v": Y[:, 1]})
    frame.to_csv(path, index=False)
    return path


def arff(path, kind, ids):
    rows = [
        f"{i},{a!r},{b!r},{u},{v}" for i, (a, b), (u, v) in zip(ids, X[:, :2].tolist(), Y[:, :2], strict=True)
    ]
    header = [f"@attribute patient {kind}", *(f"@attribute {name} numeric" for name in "abuv")]
    path.write_text("\n".join(["@relation r", *header, "@data", *rows]))
    return path


def test_patients_score_at_chance_with_groups_and_perfectly_without():
    sets = {"with": DATA, "without": replace(DATA, groups=None)}
    table = compare({"knn": MLkNN(k=3)}, sets, split=5, metrics=["macro_auc"])
    auc = table[table.metric == "macro_auc"].groupby("dataset").value.mean()
    assert abs(auc["with"] - 0.5) < 0.08
    assert auc["without"] > 0.97


@pytest.mark.parametrize(
    "split",
    [
        KFold(4, repeats=2),
        HoldOut(3),
        IterativeStratification(4, repeats=2),
        model_selection.GroupShuffleSplit(2),
        model_selection.LeaveOneGroupOut(),
        lambda Y, n_train, seed, groups: [(np.flatnonzero(groups > 9), np.flatnonzero(groups <= 9))],
    ],
)
def test_a_group_stays_on_one_side(split):
    splits = divide(splitter_for(split, DATA, False), Y, None, 0, PATIENT)
    assert splits
    for train, test in splits:
        assert sorted([*train, *test]) == list(range(375))
        assert not set(PATIENT[train]) & set(PATIENT[test])


@pytest.mark.parametrize(
    "split",
    [Files(), model_selection.KFold(3), lambda Y, n_train, seed: [(np.arange(99), np.arange(99, 375))]],
)
def test_a_split_that_leaks_is_refused(split):
    splitter = splitter_for(split, DATA, False)
    assert divide(splitter, Y, 200, 0, None)
    with pytest.raises(ValueError, match=r"group\(s\) on both sides"):
        divide(splitter, Y, 200, 0, PATIENT)


def test_stratification_balances_whole_groups():
    stratified = list(IterativeStratification(5).split(X, Y, groups=PATIENT))
    assert not any(set(PATIENT[train]) & set(PATIENT[test]) for train, test in stratified)
    ours, plain = (
        np.std([Y[test].sum(axis=0) for _, test in splits], axis=0).mean()
        for splits in (stratified, KFold(5)(Y, None, 0, PATIENT))
    )
    assert ours < 0.7 * plain


@pytest.mark.parametrize(
    "model",
    [
        tuned(Strict()),
        Calibrated(Strict()),
        Calibrated(tuned(Strict())),
        tuned(Calibrated(Strict()), "estimator__c"),
        make_pipeline(Preprocessor("none"), tuned(Strict())),
    ],
)
def test_inner_splits_keep_groups_together(model):
    assert NamedModel.trained(model, NUMBERED, slice(None)).predict(X + 0.5).shape == Y.shape
    with pytest.raises(RuntimeError, match="a known patient"):
        NamedModel.trained(model, replace(NUMBERED, groups=None), slice(None))


def test_protocols_keep_groups_together():
    protocol = Classification(grid={"c": [1, 2]}, metrics=("macro_auc",))
    assert "tuned/c" in set(compare({"m": Strict()}, NUMBERED, split=2, protocol=protocol).metric)
    (part,) = Fold.of(NUMBERED, KFold(2)(Y, None, 0, PATIENT)[0], "none", 0).parts(HoldOut(1, 0.75))
    assert not set(part.X_train[:, 0]) & set(part.X_test[:, 0])


def test_every_spelling_and_format_gives_the_same_data(tmp_path, caplog):
    names = [f"P{each:03}" for each in PATIENT]
    columns = np.c_[PATIENT, X[:, :2]]
    np.savez(tmp_path / "a.npz", X=columns, Y=Y[:, :2], feature_names=["patient", *"ab"], label_names=[*"uv"])
    paths = [
        sheet(tmp_path / "text.csv", names),
        sheet(tmp_path / "long.csv", [str(10**19 + int(each)) for each in PATIENT]),
        sheet(tmp_path / "mixed.csv", [f"{each}{'.0' * (row % 2)}" for row, each in enumerate(PATIENT)]),
        arff(tmp_path / "string.arff", "string", names),
        arff(tmp_path / "numeric.arff", "numeric", PATIENT),
        arff(tmp_path / "nominal.arff", f"{{{','.join(sorted(set(names)))}}}", names),
        tmp_path / "a.npz",
    ]
    expected = Dataset(X[:, :2], Y[:, :2], [*"ab"], [*"uv"], "visits", groups=PATIENT)
    model = NamedModel.trained(MLkNN(), expected, slice(None))
    for path in paths:
        assert (
            load(path, labels=None if path.suffix == ".npz" else -2, groups="patient").checksum
            == expected.checksum
        )
        np.testing.assert_array_equal(model.predict(path), model.predict(expected.X))
    assert not caplog.text
    assert len({replace(expected, groups=each).checksum for each in (None, PATIENT, PATIENT // 2)}) == 3


def test_bad_groups_are_refused(tmp_path):
    ids = [*PATIENT[:-1], "?"]
    for path in (
        sheet(tmp_path / "a.csv", ids),
        *(arff(tmp_path / f"{k}.arff", k, ids) for k in ("string", "real")),
    ):
        with pytest.raises(ValueError, match=r"3\d\d.*the group 'patient' is missing"):
            load(path, labels=-2, groups="patient")
    for groups, message in [("Patient", "has no column"), ("u", "both a label"), (["a"], "one column")]:
        with pytest.raises(ValueError, match=message):
            load(tmp_path / "a.csv", labels=-2, groups=groups)
    for groups, message in [(PATIENT[1:], "each of 375 rows"), ([None, *PATIENT[1:]], "row 1 is missing")]:
        with pytest.raises(ValueError, match=message):
            replace(DATA, groups=groups)
    with pytest.raises(ValueError, match="2 groups are too few"):
        KFold(3)(Y, None, 0, PATIENT % 2)


def test_groups_are_matched_across_the_training_and_test_files(tmp_path):
    train = sheet(tmp_path / "train.csv", PATIENT)
    apart, shared = (
        load(
            train,
            labels=-2,
            groups="patient",
            test_path=arff(tmp_path / "test.arff", "real", PATIENT + shift),
        )
        for shift in (75, 74)
    )
    assert len(divide(Files(), apart.Y, apart.n_train, 0, apart.groups)) == 1
    with pytest.raises(ValueError, match="the files' own split puts 1 group"):
        divide(Files(), shared.Y, shared.n_train, 0, shared.groups)


def test_the_keys_of_a_run(tmp_path):
    path = sheet(tmp_path / "a.csv", PATIENT)
    keys = ["dataset=file", f"dataset.path={path}", "dataset.labels=-2", "algorithm=mlknn"]
    folds = [*keys, "dataset.groups=patient", "split=kfold", "split.folds=2"]
    assert [compute(tmp_path, [*folds, f"split.repeats={r}"]) for r in (1, 2)] == [2, 2]
    foreign = [*keys, "split=files", "split._target_=sklearn.model_selection.GroupKFold", "+split.n_splits=3"]
    assert compute(tmp_path, [*foreign, "dataset.groups=patient"]) == 3
    for arguments in (folds, [*foreign, "dataset.groups=patient"]):
        for train, test in Components(compose(arguments)[0]).splits():
            assert not set(PATIENT[train]) & set(PATIENT[test])
    with pytest.raises(ValueError, match=r"needs groups.*dataset\.groups"):
        compute(tmp_path, [*foreign, "dataset.groups=false"])


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize(
    ("name", "count"),
    [("KFold", 5), ("ShuffleSplit", 10), ("RepeatedStratifiedKFold", 50), ("TimeSeriesSplit", 5)],
)
def test_scikit_learns_splitters_are_targets(tmp_path, name, count):
    configs = compose(["split=files", f"split._target_=sklearn.model_selection.{name}"])
    first, second = (plan(configs, tmp_path)[0] for _ in range(2))
    assert (first.id, first.results, len(set(first.results))) == (second.id, second.results, count)
