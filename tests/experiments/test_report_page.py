"""What the report's page says first, what else it tells, and which settings it shows."""

import re
import shutil
import warnings
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

from experiments import report
from experiments.config.cli import as_typed
from experiments.reporting.build import build_report
from experiments.reporting.grid import Grid
from experiments.reporting.measures import measure
from experiments.reporting.presentation import Presentation
from experiments.reporting.sections.findings import findings
from experiments.reproduce import command
from experiments.store.frames import read_sweeps, report_folder
from mltoolkit import MLkNN, stats
from tests.lab import compute
from tests.problems import make

SWEEP = ["algorithm=br,mlknn", "algorithm.k=3,9", "split.folds=4", "metrics=[macro_auc,hamming_loss]"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The sweep `s` has one data set, and `three` has three."""
    folder = tmp_path_factory.mktemp("page")
    for seed, name in enumerate("abc"):
        np.savez(folder / name, **dict(zip("XY", make(60, 4, 3, seed=seed), strict=True)))
    compute(folder, [*SWEEP, f"dataset={folder}/a.npz"])
    compute(folder, [*SWEEP, "dataset=" + ",".join(f"{folder}/{x}.npz" for x in "abc")], sweep="three")
    return folder


def with_means(folder, sweep, means):
    """The sweep's grid, in which each column's values scatter a little around its mean."""
    grid = Grid.of(read_sweeps(folder, [sweep]))
    values = grid.frames.values
    column = values["setting"].map(grid.cells["column"]).map(grid.algorithms.index)
    values["value"] = np.array(means)[column] + 0.01 * (column - 1) * np.where(values["split"] % 2, 1, -1)
    return grid


@pytest.mark.parametrize(
    ("means", "name", "lead"),
    [
        (
            (0.5, 0.9, 0.2),
            "macro_auc",
            ("mlknn (k=3)", "0.4000 ahead of br", "significant\n2 of 2 clearly behind"),
        ),
        (
            (0.2, 0.21, 0.9),
            "hamming_loss",
            ("br", "0.0100 ahead of mlknn (k=3)", "not significant\n1 of 2 clearly behind"),
        ),
        ((0.5, 0.5, 0.5), "macro_auc", ("br, mlknn (k=3), mlknn (k=9)", "all are equal", "not significant")),
    ],
)
def test_a_lead_says_what_won_by_how_much_and_how_surely(folder, means, name, lead):
    assert findings(with_means(folder, "s", means), [measure(name)], "").leads[0][1:4] == lead


def test_the_first_sentences_give_the_p_value_and_what_it_must_reach(folder):
    found = findings(with_means(folder, "s", (0.8, 0.81, 0.2)), [measure("macro_auc")], "")
    differences = 0.01 + 0.01 * np.array([1, -1, 1, -1])
    p_value = stats.corrected_resampled_t_test(differences, np.zeros(4), n_train=45, n_test=15).p_value
    assert found.headline == "mlknn (k=3) is the best of 3 on a, by Macro-AUC ↑, but not significantly"
    clear = findings(with_means(folder, "s", (0.2, 0.9, 0.3)), [measure("macro_auc")], "")
    assert clear.headline == "mlknn (k=3) is the best of 3 on a, by Macro-AUC ↑"
    assert f"not significant (p = {p_value:.2g}; among 3 pairs it must be below 0.017)" in found.lede


def test_across_data_sets_the_lead_is_in_ranks(folder):
    found = findings(with_means(folder, "three", (0.5, 0.9, 0.2)), [measure("macro_auc")], "")
    assert "on 3 data sets" in found.headline
    assert found.leads[0][2:4] == ("1.00 ranks ahead of br", "not significant\n1 of 2 clearly behind")


def test_the_headline_counts_the_leaders_ties_and_the_page_tells_the_two_tests_apart(folder, undrawn):
    both = [measure("macro_auc"), measure("hamming_loss")]
    grid = with_means(folder, "s", (0.9, 0.9, 0.2))
    grid.frames.values.loc[grid.frames.values["metric"] == "hamming_loss", "value"] *= -1
    assert "by 2 of 2 metrics (with a tie on 2)" in findings(grid, both, "").headline
    shown = build_report(folder, ["s"]).read_text("utf-8").partition("<h2>Effect of k")[0]
    assert "The cards are tested apart from" in shown


def test_without_a_winner_the_page_names_what_is_missing(folder):
    found = findings(with_means(folder, "three", (0.5, np.nan, 0.2)), [measure("macro_auc")], "")
    assert found.lede.startswith("Values are missing for mlknn (k=3). A report with algorithms=")


def test_variants_of_one_file_are_one_data_set_in_the_headline(folder, tmp_path):
    compute(tmp_path, [f"dataset={folder}/a.npz", "algorithm=br", "dataset.scaling=none,minmax", *SWEEP[2:]])
    assert findings(Grid.of(read_sweeps(tmp_path, ["s"])), [measure("macro_auc")], "").headline == "br on a"


def test_two_files_of_one_name_are_two_data_sets_in_the_headline(folder, tmp_path):
    shutil.copy(folder / "b.npz", tmp_path / "a.npz")
    compute(tmp_path, [f"dataset={folder}/a.npz,{tmp_path}/a.npz", "algorithm=br", *SWEEP[2:]])
    found = findings(Grid.of(read_sweeps(tmp_path, ["s"])), [measure("macro_auc")], "")
    assert found.headline == "br on 2 data sets"


def test_a_real_value_is_one_column_and_one_condition_however_it_was_typed(folder, tmp_path):
    for name, one in (("a", "1"), ("b", "1.0")):
        keys = [f"algorithm.C={one},2", f"protocol.train_share={one}"]
        compute(tmp_path, [f"dataset={folder}/{name}.npz", "algorithm=br", *keys, *SWEEP[2:]])
    grids = Presentation().applied(read_sweeps(tmp_path, ["s"]))[1]
    assert {key: (its.datasets, its.algorithms) for key, its in grids.items()} == {
        "": (["a", "b"], ["BR (C=1)", "BR (C=2)"])
    }


def test_a_figure_says_that_it_leaves_out_the_repeats_that_some_settings_lack(folder, tmp_path, undrawn):
    for keys in (["split.repeats=2"], ["protocol.train_share=0.5"]):
        compute(tmp_path, [f"dataset={folder}/a.npz", "algorithm=br,mlknn", *keys, *SWEEP[2:]])
    tables, _, rest = build_report(tmp_path, ["s"]).read_text("utf-8").partition("<h2>Effect of")
    note = "Splits that some settings lack are left out"
    assert (note in tables, note in rest.partition("<details>")[0]) == (False, True)


@pytest.mark.parametrize(
    ("sweep", "main"), [("s", ["all_metrics"]), ("three", ["macro_auc", "hamming_loss"])]
)
def test_the_main_table_comes_first_then_a_switch_of_figures_and_the_rest_is_folded(
    folder, undrawn, sweep, main
):
    page = build_report(folder, [sweep])
    shown, _, folded = page.read_text("utf-8").partition("<details>")
    figures = ["effect_algorithm_k_macro_auc", "effect_algorithm_k_hamming_loss"]
    assert re.findall("<code>(.*?)</code>", shown) == main + figures
    assert re.findall("<label.*?>(.*?)<", shown.partition("<h2>Effect of k")[2]) == [
        "Macro-AUC ↑",
        "Hamming loss ↓",
    ]
    assert " open" not in "".join(re.findall("<details.*?>", folded))
    assert len([*page.parent.glob("figures/*.pdf")]) == (shown + folded).count("<img")
    assert 'download="macro_auc.md"' in shown + folded


def test_a_filtered_report_has_its_own_folder_and_names_its_algorithms(folder, undrawn, monkeypatch):
    attached = []
    monkeypatch.setattr("experiments.tracking.uploads.attach_report", lambda *its: attached.append(its[2:]))
    for options in ([], ["algorithms=mlknn"]):
        report.main(["sweep=s", f"output_dir={folder}", *options])
    assert [(path.name, name) for path, name in attached] == [
        ("s", "report of s"),
        ("s+only=mlknn", "report of s, only mlknn"),
    ]
    full, filtered = ((path / "index.html").read_text("utf-8") for path, _ in attached)
    assert "among ML-kNN (k=3), ML-kNN (k=9) alone" in filtered
    assert ("the best of 3" in full, "filtered" in full) == (True, False)
    choices = (["a (k=1)"], ["a (k 1)"], ["A (k=1)"], ["../" * 99])
    assert (
        len(
            {
                report_folder(folder, ["s"], each).relative_to(folder / "reports").parts[0].lower()
                for each in choices
            }
        )
        == 4
    )


class Complaining(MLkNN):
    def fit(self, X, y):
        warnings.warn("<far> from converged", stacklevel=1)
        return super().fit(X, y)


def test_warnings_decisions_and_gaps_are_on_the_page(tmp_path, undrawn):
    X, Y = make(40, 3, 2, seed=0)
    X[0, 0] = np.nan
    np.savez(tmp_path / "own", X=X, Y=Y)
    line = [f"dataset={tmp_path}/own.npz", "algorithm=mlknn", f"algorithm._target_={__name__}.Complaining"]
    with pytest.warns(UserWarning, match="far"):
        compute(tmp_path, [*line, "split.folds=3", "metrics=[coverage]"], skip=lambda _, split: split == 2)
    shown = build_report(tmp_path, ["s"]).read_text("utf-8").partition("<details>")[0]
    assert re.findall('<a class="notice".*?>(.*?): 1<', shown) == [
        "Left out or missing",
        "Warnings of the fits",
        "Decisions about the data",
    ]
    for text in ("has 2 of 3 splits", "&lt;far&gt; from converged", "own: 1 missing feature values"):
        assert text in shown


@pytest.mark.slow
def test_an_unnamed_command_reports_its_own_settings_and_how_they_were_made(lab, undrawn):
    def shown():
        return set(pd.read_csv(lab.out / "reports/adhoc/tables/means.csv")["splits"])

    line, day = ["algorithm=mine", "metrics=[coverage]"], f"{datetime.now(UTC):%Y-%m}"
    hint = lab.run(*line, "split.folds=3")
    assert "experiments.report\n" in hint
    output = lab.run(*line, "split.folds=2", "report=true")
    assert ("2 of 2 splits" in output, "3 of 3" in output, shown()) == (True, False, {2})
    page = (lab.out / "reports/adhoc/index.html").read_text("utf-8")
    assert ("split.folds=2 report=true</pre>" in page, "folds=3" in page) == (True, False)
    assert (f"made on {day}" in page, f"numpy {np.__version__}" in page) == (True, True)
    for options, expected in (([], {2}), (["sweep=adhoc"], {2, 3})):
        report.main([f"output_dir={lab.out}", *options])
        assert shown() == expected
    assert "split.folds=3</pre>" in (lab.out / "reports/adhoc/index.html").read_text("utf-8")


def test_a_recorded_command_holds_no_value_of_hydras():
    line = as_typed("run", ["+hydra.job.env_set.TOKEN=secret", "hydra/launcher=parallel"])
    assert line == "python -m experiments.run +hydra.job.env_set.TOKEN=... hydra/launcher=parallel"


def test_the_docs_take_their_pictures_from_a_report(tmp_path, monkeypatch):
    compute(tmp_path, ["algorithm=br,mlknn", "split.folds=2", "metrics=[coverage]"])
    monkeypatch.setattr(command, "_FIGURES", {"s": {"time": "copy"}})
    command._copy_figures(tmp_path, tmp_path, {"s"})
    assert (
        imread(tmp_path / "copy.png").shape[:2] == imread(tmp_path / "reports/s/figures/time.png").shape[:2]
    )
