import numpy as np
import pytest
from sklearn.metrics import f1_score, roc_auc_score

from experiments import load_results, train
from experiments.config.compose import compose
from experiments.reporting.build import build_report
from experiments.reporting.grid import Grid
from experiments.reporting.sections.per_label import per_label
from experiments.store.frames import read_sweeps
from mltoolkit import BinaryRelevance, compare, load_model
from mltoolkit.evaluation import Classification
from tests.lab import compute
from tests.problems import make

X, Y = make(90, q=4)
GAPS = np.where(np.random.default_rng(0).permutation(Y.size).reshape(Y.shape) < 90, np.nan, Y)
LINE = ["dataset=gaps.npz", "algorithm=br", "split.folds=2", "metrics=[macro_auc]"]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("gaps.npz", X=X, Y=GAPS)


def test_a_metric_that_is_added_later_knows_the_mask_and_the_propensities(tmp_path):
    compute(tmp_path, [*LINE, "protocol.unknown=0.3"])
    later = ["psp_at_2", "micro_auc", "hamming_loss"]
    stored = read_sweeps(tmp_path, ["s"], later).values.query("metric in @later")
    fresh = compare(
        {"br": BinaryRelevance()}, "gaps.npz", split=2, metrics=later, protocol=Classification(unknown=0.3)
    )
    assert stored["value"].tolist() == fresh.query("metric in @later")["value"].tolist()


def test_each_label_is_scored_on_its_known_rows(tmp_path):
    compute(tmp_path, LINE)
    frames = read_sweeps(tmp_path, ["s"])
    expected = [
        [roc_auc_score(y[y == y], s[y == y]), f1_score(y[y == y], s[y == y] > 0)]
        for split in frames.scores(frames.settings.index[0])
        for y, s in zip(GAPS[split.test_rows].T, split.scores.T, strict=True)
    ]
    labels = per_label(Grid.of(frames))
    np.testing.assert_allclose(labels[["auc", "f1"]], np.reshape(expected, (2, 4, 2)).mean(axis=0))
    np.testing.assert_allclose(labels["frequency"], np.nanmean(GAPS, axis=0))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "values", "caption"),
    [
        ("unknown", "0,0.5", "50% of the label cells hidden"),
        ("unknown_as", "null,negative", "unknown cells read as negative"),
        ("candidates", "2,3", "up to 3 candidates per row"),
        ("single_positive", "false,true", "one positive label per row"),
    ],
)
def test_the_report_draws_and_describes_each_step(tmp_path, undrawn, key, values, caption):
    compute(tmp_path, [*LINE, f"protocol.{key}={values}"])
    assert load_results("s", tmp_path)[f"protocol.{key}"].nunique(dropna=False) == 2
    page = build_report(tmp_path, ["s"], ["macro_auc"])
    assert list(page.parent.glob(f"figures/*{key}_macro_auc.*"))
    assert caption in page.read_text()
    assert "which alone are scored: 75.0%" in page.read_text()


def test_a_method_that_needs_every_label_is_refused_before_any_work(tmp_path):
    with pytest.raises(ValueError, match=r"MLkNN cannot learn.*protocol\.unknown_as=negative"):
        compute(tmp_path, ["dataset=gaps.npz", "algorithm=br,mlknn"])
    with pytest.raises(ValueError, match=r"MLkNN cannot learn.*protocol\.unknown_as=negative"):
        train.main(["dataset=gaps.npz", "algorithm=mlknn", "model=m"])
    with pytest.raises(ValueError, match=r"protocol\.candidates is for evaluation"):
        train.main(["dataset=gaps.npz", "algorithm=br", "protocol.candidates=2", "model=m"])
    assert [path.name for path in tmp_path.iterdir()] == ["gaps.npz"]


@pytest.mark.slow
def test_train_can_read_unknown_cells_as_negative():
    for name, labels in ("null", GAPS), ("negative", GAPS > 0):
        keys = [f"protocol.unknown_as={name}", "dataset.scaling=none", f"model={name}"]
        train.main(["dataset=gaps.npz", "algorithm=br", *keys])
        expected = BinaryRelevance(random_state=0).fit(X, labels).decision_function(X)
        np.testing.assert_allclose(load_model(name).decision_function(X), expected)


def test_a_config_finds_its_file_in_the_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("MLTOOLKIT_DATA", "/by/default")
    paths = [compose(["dataset=tox21", *more])[0]["dataset.path"] for more in ([], ["data_dir=given"])]
    assert paths == ["/by/default/tox21/tox21_ecfp4.npz", "given/tox21/tox21_ecfp4.npz"]
