import csv
import html
import itertools
import shutil

import numpy as np
import pytest

from experiments.reporting.build import build_report
from experiments.reporting.figures.ranks import critical_differences
from experiments.reporting.grid import Grid, by_condition
from experiments.reporting.measures import measure
from experiments.reporting.parts import Table
from experiments.reporting.presentation import Presentation, controls
from experiments.reporting.sections.beside_papers import against_the_paper
from experiments.reporting.sections.results import results
from experiments.reporting.writers import formats, latex
from experiments.store.frames import read_sweeps
from mltoolkit import stats
from tests.lab import compute
from tests.problems import make

NASTY = ["=1+1", "_a_b & $x^2$ 5% {#}", "<script>alert(1)<", "[b] *|\\~é"]


def rows(page, name):
    return list(csv.reader((page.parent / "tables" / f"{name}.csv").read_text("utf-8").splitlines()))


@pytest.fixture(scope="module")
def partial(tmp_path_factory):
    """Four awkwardly named sets, of which the last lacks a split; two settings of LIFT, and LSDM."""
    folder = tmp_path_factory.mktemp("report")
    for seed, name in enumerate(NASTY):
        X, Y = make(60, 3, 2, seed=seed)
        header = "@relation 'r: -C -2'\n" + "".join(f"@attribute c{j} numeric\n" for j in range(5)) + "@data"
        np.savetxt(folder / f"{name}.arff", np.c_[X, Y], delimiter=",", header=header, comments="")
        sweep = ["+sweep=quickstart", "algorithm=lsdm,lift", "algorithm.beta=0.1,0.5", "split.folds=3"]
        source = [
            "dataset=file",
            f"dataset.path={folder / name}.arff",
            "metrics=[average_precision,hamming_loss]",
        ]
        compute(
            folder,
            sweep + source,
            lambda entry, split: (entry.dataset, entry.algorithm, split) == (NASTY[3], "lsdm", 2),
        )
    return build_report(folder, ["s"], all_files=True)


def test_the_table_holds_the_means_and_marks_the_best_and_the_missing(partial):
    found = read_sweeps(partial.parents[2], ["s"])
    table = results(Grid.of(found), measure("hamming_loss"), "")
    assert table.header == ["Data set", "lsdm", "lift (β=0.1)", "lift (β=0.5)"]
    assert rows(partial, "hamming_loss")[0][2] == "lift (beta=0.1)"
    splits = [found.scores(setting) for setting in found.settings.index[:3]]
    values = np.array([[np.mean(each.labels != each.predicted) for each in its] for its in splits])
    assert table.rows[0][1:] == [f"{row.mean():.4f} ± {row.std(ddof=1):.4f} (3)" for row in values]
    assert f"**{values.mean(axis=1).min():.4f}" in formats.markdown(table).splitlines()[4]
    assert table.rows[3][1].endswith("(2 of 3)")
    assert sum(map(float, table.rows[4][1:])) == pytest.approx(6, abs=0.02)
    friedman = rows(partial, "friedman")[1]
    assert (friedman[1], friedman[-1]) == ("3", NASTY[3])
    assert "but not run: br, ldfm, lsdm_plus, mlknn." in partial.read_text("utf-8")


def test_options_take_a_heading_with_the_symbol_or_the_name(partial):
    frames = read_sweeps(partial.parents[2], ["s"])
    shown = Presentation({"lift (beta=0.5)": "Wide"}, algorithms=["LIFT (beta=0.5)", "LIFT (β=0.1)"])
    _, grids = shown.applied(frames)
    assert grids[""].algorithms == ["Wide", "LIFT (β=0.1)"]
    assert controls(grids, "LIFT (beta=0.1)") == {"": "LIFT (β=0.1)"}


def test_names_stay_text(partial):
    page = partial.read_text("utf-8")
    assert all(html.escape(name) in page for name in NASTY)
    assert "<script" not in page
    assert 'src="' not in page.replace('src="data:', "")
    assert [row[0] for row in rows(partial, "datasets")[1:]] == ["'=1+1", *NASTY[1:]]
    table = Table("t", "c", ["a"], [[name] for name in NASTY[1:]])
    assert formats.markdown(table).splitlines()[4:] == [
        r"| \_a_b \& \$x^2\$ 5% {\#} |",
        r"| \<script\>alert(1)\< |",
        r"| \[b\] \*\|\\\~é |",
    ]
    assert r"\_a\_b \& \$x\textasciicircum{}2\$ 5\% \{\#\} \\" in latex.table(table, "r")
    names = {path.name for path in (partial.parent / "figures").glob("*.p??")}
    stems = [n + metric for n in ("cd_control", "cd_nemenyi", "ranks") for metric in ("", "_hamming_loss")]
    stems += [f"effect_algorithm_beta_{metric}" for metric in ("average_precision", "hamming_loss")]
    stems += ["betas", "time", "labels_auc", "labels_f1"]
    assert names == {f"{n}.{s}" for n in stems for s in ("png", "pdf")}


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(partial):
    assert (partial.parent / "tables" / "all.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("seed", range(12))
def test_the_bars_match_the_pairwise_decisions(seed):
    rng = np.random.default_rng(seed)
    table = (rng.normal(size=(25, 6)) + rng.normal(size=6) * (seed % 4)).round()
    tests = {"all": stats.nemenyi(table), "control": stats.bonferroni_dunn(table, control=2)}
    by_metric = dict(zip(map(measure, ["macro_auc", "micro_f1"]), tests.values(), strict=True))
    drawn = [each.figure.axes[0] for each in critical_differences("cd", "", by_metric, list("abcdef"))]
    ranks = tests["all"].ranks

    def joined(axes, i, j):
        spans = [line.get_xdata() for line in axes.lines if line.get_gid() == "bar"]
        return any(low <= min(ranks[[i, j]]) and max(ranks[[i, j]]) <= high for low, high in spans)

    for i, j in itertools.permutations(range(6), 2):
        assert joined(drawn[0], i, j) != tests["all"].different[i, j]
        assert i != 2 or joined(drawn[1], i, j) != tests["control"].different[j]


def test_a_sweep_with_no_result_yet(tmp_path, undrawn):
    compute(tmp_path, ["algorithm=br,lift", "metrics=[coverage]"], skip=lambda entry, split: True)
    page = build_report(tmp_path, ["s"])
    assert rows(page, "coverage") == [["Data set", "br", "lift"], ["digits", "–", "–"]]


def test_selectors_are_compared_within_each_condition(tmp_path, undrawn):
    sweep = [
        "algorithm=ldfm,random",
        "protocol=feature_curve",
        "protocol.pca=0.95,null",
        "protocol.max_features=5",
    ]
    compute(tmp_path, [*sweep, "split=holdout", "split.repeats=1", "metrics=[average_precision]"])
    found = read_sweeps(tmp_path, ["s"])
    assert {key: Grid.of(its).algorithms for key, its in by_condition(found).items()} == {
        "(pca=0.95)": ["ldfm", "random"],
        "(pca=None)": ["ldfm", "random"],
    }
    page = build_report(tmp_path, ["s"], ["average_precision"])
    expected = (
        found.only(found.settings.index[:1]).curves.query("curve == 'curve/average_precision'").value.mean()
    )
    assert rows(page, "1_curve_mean_average_precision")[1][1] == f"{expected:.4f}"
    assert {"1_curves", "2_digits", "2_convergence"} < {
        path.stem for path in (page.parent / "figures").iterdir()
    }


def test_the_papers_figure_stands_beside_ours(tmp_path, data_dir):
    compute(tmp_path, ["dataset=emotions", "algorithm=lsdm", f"data_dir={data_dir}"])
    found = read_sweeps(tmp_path, ["s"])
    (table,) = against_the_paper(Grid.of(found), measure("average_precision"), "")
    ours = found.values.query("metric == 'average_precision'")["value"].mean()
    assert table.rows == [["emotions", f"{ours:.3f} / 0.826 / {ours - 0.8259:+.3f}"]]
