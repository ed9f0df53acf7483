"""What makes a report fit for a paper: names, marks, captions, links and tables that fit the page."""

import csv
import json
import re
import shutil
import subprocess

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

from experiments import report
from experiments.reporting import captions, mathematics
from experiments.reporting.build import build_report
from experiments.reporting.grid import Grid
from experiments.reporting.measures import measure
from experiments.reporting.parts import Best, Heading, Number, Picture, Section, Table, symbols
from experiments.reporting.presentation import Presentation
from experiments.reporting.sections.beside_papers import errors
from experiments.reporting.sections.findings import findings
from experiments.reporting.sections.results import results, stacked
from experiments.reporting.titles import titles_of
from experiments.reporting.writers import formats, latex
from experiments.reporting.writers.layout import layout
from experiments.reporting.writers.page import write_report
from experiments.store.frames import read_sweeps
from mltoolkit.evaluation.preprocessing import SCALINGS
from tests.lab import compute
from tests.problems import make

needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
SWEEP = ["algorithm=br,mlknn", "algorithm.k=5,9", "split.folds=4", "metrics=[macro_auc,hamming_loss]"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """One set, whose last label has one positive row and so is left out of three of the four folds."""
    folder = tmp_path_factory.mktemp("paper")
    X, Y = make(80, 4, 3, seed=0)
    Y[:, -1] = np.arange(80) == 0
    np.savez(folder / "own.npz", X=X, Y=Y)
    compute(folder, [*SWEEP, "dataset=file", f"dataset.path={folder}/own.npz", "dataset.scaling=minmax"])
    return folder


def shown(folder, **options):
    return Presentation(**options).applied(read_sweeps(folder, ["s"]))[1][""]


@pytest.mark.parametrize(
    ("options", "columns"),
    [
        ({}, ["BR", "ML-kNN (k=5)", "ML-kNN (k=9)"]),
        ({"order": ["ML-kNN"]}, ["ML-kNN (k=5)", "ML-kNN (k=9)", "BR"]),
        ({"algorithms": ["mlknn (k=9)", "br"]}, ["ML-kNN (k=9)", "BR"]),
        ({"names": {"mlknn": "Near", "mlknn (k=9)": "Ours"}}, ["BR", "Near (k=5)", "Ours"]),
    ],
)
def test_columns_are_named_ordered_and_chosen_and_keep_their_values(folder, options, columns):
    plain, grid = Grid.of(read_sweeps(folder, ["s"])), shown(folder, **options)
    assert grid.algorithms == columns
    places = [plain.algorithms.index(each.by_config) for each in grid.algorithms]
    assert (grid.means("macro_auc") == plain.means("macro_auc")[:, places]).all()


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("order=bt", "unknown algorithm in order: 'bt'"),
        ("names={br: X, mlknn (k=5): X}", "2 columns the heading 'X'"),
        ("names={br: math(x)}", "between two"),
        (r"names={br: math($\input{x}$)}", "cannot set the formula"),
        ("names={br: math($β$)}", r"write \\beta"),
        ("names=br", "write names="),
        ("decimals=-1", "from 0 to 12"),
        ("decimals=two", "whole number"),
        ("control=mlknn", "could be any of"),
    ],
)
def test_bad_options_are_refused(folder, option, message):
    with pytest.raises(ValueError, match=message):
        report.main(["sweep=s", f"output_dir={folder}", option])


def test_hidden_algorithms_are_not_called_missing(tmp_path, undrawn):
    compute(tmp_path, ["+sweep=quickstart", "algorithm=br,lift", "split.folds=2"], skip=lambda *_: True)
    page = build_report(tmp_path, ["s"], ["coverage"], presentation=Presentation(algorithms=["br"]))
    assert "but not run: lsdm, ldfm, lsdm_plus, mlknn." in page.read_text("utf-8")


def test_a_title_is_no_part_of_a_result_and_is_not_inherited(tmp_path):
    sweep = ["algorithm=mlknn", "split.folds=2"]
    compute(tmp_path, sweep)
    assert compute(tmp_path, [*sweep, "algorithm._title_=Near"]) == 0
    settings = read_sweeps(tmp_path, ["s"]).settings
    node = settings["config"].iloc[0]["algorithm"]
    assert titles_of(settings) == {"mlknn": "Near"}
    assert "Near" not in json.dumps(settings["recipe"].iloc[0])
    del node["_title_"]  # as the release stored it
    assert titles_of(settings) == {"mlknn": "ML-kNN"}
    node["_title_"] = "ML-kNN"
    assert titles_of(settings.assign(algorithm="variant")) == {"variant": "variant"}
    node["_target_"] = "mine.Other"
    assert titles_of(settings) == {"mlknn": "mlknn"}


def test_marks_tallies_and_findings_follow_the_direction_of_the_metric(folder):
    grid = shown(folder, decimals=2)
    measured = grid.frames.values
    column = measured["setting"].map(grid.cells["column"])
    level = column.map(dict(zip(grid.algorithms, (0.5, 0.8, 0.2), strict=True)))
    measured["value"] = level + np.random.default_rng(0).normal(0, 0.001, len(measured))
    for name, marks, tally, best in [
        ("macro_auc", ["", "◦", "•"], ["0/0/1", "1/0/0"], "ML-kNN (k=5)"),
        ("hamming_loss", ["", "•", "◦"], ["1/0/0", "0/0/1"], "ML-kNN (k=9)"),
    ]:
        table = results(grid, measure(name), "", "BR")
        assert table.rows[0][1] == "0.50 ± 0.00"
        assert [cell.mark for cell in table.rows[0][1:]] == marks
        assert table.footer == [["Win/tie/loss", "–", *tally]]
        row = findings(grid, [measure(name)], "").parts[0].rows[0]
        assert (row[1], row[4]) == (best, "none")
    assert "•" not in results(grid, measure("macro_auc"), "").caption


def test_the_page_opens_with_the_answer_and_its_files_stand_alone(folder):
    page = build_report(folder, ["s"], control="mlknn (k=9)")
    text = page.read_text("utf-8")
    assert " the best of 3 on own" in re.search("<h2.*>(.*)</h2>", text)[1]
    links = re.findall('href="(?!data:)([^#"]+)', text)
    assert {"tables/macro_auc.tex", "tables/macro_auc.csv"} < set(links)
    assert all((page.parent / link).is_file() for link in links)
    assert ('"tables/all.pdf#page=1"' in text) == bool(shutil.which("pdflatex"))
    source = (page.parent / "tables" / "macro_auc.tex").read_text("utf-8")
    for words in (
        "4-fold cross-validation (seed 0)",
        "1] by the training rows",
        "Bold is the best",
        "worse than that of ML-kNN (k=9)",
        "no positive or no negative test row: 3 of 12 label-splits on own",
        r"\label{tab:s:macro_auc}",
    ):
        assert words in source
    assert "leaves out" not in (page.parent / "tables" / "hamming_loss.tex").read_text("utf-8")
    rows = list(csv.reader((page.parent / "tables" / "macro_auc.csv").read_text("utf-8").splitlines()))
    assert rows[0] == ["Data set", "br", "mlknn (k=5)", "mlknn (k=9)"]
    assert rows[-1][0] == "Mean rank"


def test_a_selectors_caption_names_the_judge_and_the_features(tmp_path):
    compute(tmp_path, ["algorithm=variance,br", "protocol.n_features=7", "split.folds=2"])
    notes = captions.setup(shown(tmp_path))
    assert re.search(r"features: ML-kNN \(k=10\) for Variance\. Features kept: the top 7 for Variance", notes)


@pytest.mark.parametrize("scaling", SCALINGS)
def test_a_caption_describes_every_scaling(tmp_path, scaling):
    compute(tmp_path, ["algorithm=mlknn", f"dataset.scaling={scaling}", "split=holdout", "split.repeats=1"])
    assert re.search(r"Feature scaling: (none|.*training rows)", captions.setup(shown(tmp_path)))


def test_a_figures_values_are_written_beside_it(tmp_path):
    data = pd.DataFrame({"algorithm": ["=1+1"], "value": [-1 / 3]})
    write_report(
        "t", [Section("s", [Picture("p", "c", Figure((1, 1)), data)])], tmp_path / "r", all_files=True
    )
    assert (tmp_path / "r/figures/p.csv").read_text() == f"algorithm,value\n'=1+1,{-1 / 3}\n"


def test_a_name_that_pdflatex_cannot_set_costs_only_the_pdf(tmp_path):
    page = write_report("t", [Section("s", [Table("t", "c", ["数据"], [["1"]])])], tmp_path / "r")
    assert "The tables have no PDF" in page.read_text("utf-8")
    assert {path.name for path in (tmp_path / "r/tables").iterdir()} == {"all.tex", "t.tex"}


def wide(methods, sets):
    def cell(i, j):
        text = (Best if i == j else Number)(f"{i}.{j:04d} ± 0.0123")
        text.mark = "•◦"[(i + j) % 2]
        return text

    names = [f"LSDM+ (no score centres) (β=0.{j})" if j % 3 else f"WMW{j}" for j in range(methods)]
    rows = [[f"rcv1_subset_{i}", *(cell(i, j) for j in range(methods))] for i in range(sets)]
    footer = [["Win/tie/loss", *[Number("10/1/1")] * methods]]
    caption = "A caption of the usual length. " * 25
    return Table(f"t{methods}_{sets}", caption, ["Data set", *names], rows, corner="Algorithm", footer=footer)


@needs_latex
def test_wide_and_long_tables_fit_an_article_at_seven_points_or_more(tmp_path):
    prose = [["W" * 70, "a_long=key, " * 30, "x" * 200]] * 9
    tables = [wide(16, 12), wide(16, 2), wide(2, 150), Table("prose", "W" * 90, ["a", "b", "c"], prose)]
    tables += [blocks(6, 6, 3), blocks(7, 6, 10)]
    for table in tables:
        source = latex.table(table, "r")
        (tmp_path / f"{table.name}.tex").write_text(source, "utf-8")
        assert "resizebox" not in source
        assert min(map(int, re.findall(r"\\fontsize{(\d+)}", source))) >= 7
        numbers = [cell.split()[0] for row in table.rows for cell in row if isinstance(cell, Number)]
        assert sorted(re.findall(r"(\d+\.\d+) \$\\pm", source)) == sorted(numbers)
    assert "Algorithm & " in latex.table(tables[1], "r")  # turned
    (tmp_path / "all.tex").write_text(latex.document([table.name for table in tables]))
    typeset(tmp_path)


def test_the_stacked_table_holds_the_cells_of_each_metrics_table(folder, tmp_path):
    both = [measure("macro_auc"), measure("hamming_loss")]
    one = shown(folder)
    table = stacked(one, both, "", "BR")
    assert table.header == ["Algorithm", "Macro-AUC ↑", "Hamming loss ↓"]
    assert [row[2] for row in table.rows] == results(one, both[1], "").rows[0][1:]

    for name in "ab":
        np.savez(tmp_path / name, **dict(zip("XY", make(40, 4, seed=ord(name)), strict=True)))
    compute(tmp_path, [f"dataset={tmp_path}/a.npz,{tmp_path}/b.npz", "algorithm=br,mlknn", "split.folds=2"])
    grid = shown(tmp_path)
    table = stacked(grid, both, "", "BR")
    header, *rows = csv.reader(formats.comma_separated(table).splitlines())
    assert header == ["Metric", "Algorithm", "a", "b"]
    assert [row[:2] for row in rows] == [[each.title, name] for each in both for name in ("br", "mlknn")]
    means = np.vstack([grid.means(each.name).T for each in both])
    assert np.array([[float(cell.split()[0]) for cell in row[2:]] for row in rows]) == pytest.approx(
        means, abs=5e-5
    )
    assert [isinstance(row[2], Best) for row in table.rows[2:]] == list(means[2:, 0] == means[2:, 0].min())
    assert r"\multicolumn{3}{c}{\itshape Hamming loss $\downarrow$}" in latex.table(table, "r")
    assert "| **Hamming loss ↓** |  |  |" in formats.markdown(table)
    assert '<th colspan="3" scope="rowgroup">Hamming loss ↓</th>' in formats.html_table(table)


def blocks(metrics, methods, sets):
    cells = wide(sets, 1).rows[0][1:]
    rows = [[Heading(f"Metric {m}"), f"ML-kNN{j}", *cells] for m in range(metrics) for j in range(methods)]
    header = ["Metric", "Algorithm", *(f"emotions{j}" for j in range(sets))]
    return Table(f"s{metrics}_{sets}", "Results.", header, rows, notes="A note of the usual length. " * 22)


def test_a_divided_table_has_even_panels_and_wrapped_rows_stand_apart():
    wide = Table("t", "", ["A", *"bcdefgh"], [["ML-kNN (k=10)", *[Best("0.1234 ± 0.1234")] * 7]])
    assert [len(panel.header) - 1 for panel in layout(wide).pages[0]] == [3, 2, 2]
    text = latex.table(Table("t", "", ["A", "B"], [["a", "word " * 40], ["b", "c"], ["d", "e"]]), "r")
    assert re.findall(r"addlinespace.*\n(\w)", text) == ["b"]


def test_one_beta_in_a_list_is_shown_as_a_number():
    assert symbols("LSDM (betas=[0.01])", "=") == "LSDM (β=0.01)"
    assert symbols("LSDM (betas=[0.1, 0.2], sizes=[3])", "=") == "LSDM (β=[0.1, 0.2], sizes=[3])"


def test_the_caption_of_declared_errors_leaves_their_meaning_to_the_note(folder, tmp_path):
    compute(tmp_path, [f"dataset={folder}/own.npz", "algorithm=ldfm", "split.folds=2"])
    (table,) = errors(Grid.of(read_sweeps(tmp_path, ["s"])), "")
    caption, note = captions.divided(table.caption)
    assert (caption, "numerical labels" in note) == ("Reconstruction error ↓, without PCA.", True)


def test_six_metrics_of_six_algorithms_take_one_page_and_no_page_divides_a_block():
    assert latex.table(blocks(6, 6, 3), "r").count(r"\begin{table}") == 1
    pages = latex.table(blocks(11, 7, 10), "r").split(r"\begin{tabular}")[1:]
    assert all(page.count("ML-kNN") == 7 * page.count("multicolumn") > 0 for page in pages)


@pytest.mark.parametrize(
    ("text", "caption", "note"),
    [
        ("AUC on St. Louis at 0.5. Bold is best. More.", "AUC on St. Louis at 0.5.", "Bold is best. More."),
        (
            "AUC (a: 1) by k: the mean" + " of it" * 20 + ".",
            "AUC (a: 1) by k.",
            "The mean" + " of it" * 20 + ".",
        ),
    ],
)
def test_a_caption_keeps_two_lines_and_the_rest_is_a_note_under_the_table(text, caption, note):
    above, below = latex.table(Table("t", text, ["a"], [["1"]], notes="Split."), "r").split(r"\end{tabular}")
    assert rf"\caption{{{caption}}}" in above
    assert f"{note} Split." in below


def test_only_a_name_in_the_explicit_form_holds_mathematics(folder, tmp_path):
    names = report._names(r"{br: math($\beta$-BR$_{f(2,1)}$ 5%), mlknn (k=5): $x^2$ US$5, mlknn: math}")
    ours, *others = shown(folder, names=names).algorithms
    forged = "\u206aother\u206b"  # like a stand-in, as a data file might hold it
    table = Table("t", f"By {ours}.", ["a", ours, *others, forged], [["1"] * 5])
    figure = Figure((3, 1))
    with matplotlib.rc_context({"text.parse_math": False}):
        figure.add_subplot(title=ours).set_xticks([0, 1], [ours, others[0]])
        mathematics.in_figure(figure)
        figure.draw_without_rendering()
    drawn = [
        (its.get_text(), its.get_parse_math())
        for its in [figure.axes[0].title, *figure.axes[0].get_xticklabels()]
    ]
    assert drawn == [(r"$\beta$-BR$_{f(2,1)}$ 5%", True)] * 2 + [(r"\$x^2\$ US\$5", True)]
    assert r"$\beta$-BR$_{f(2,1)}$ 5\% & \$x\textasciicircum{}2\$ US\$5 & math (k=9)" in latex.table(
        table, "r"
    )
    assert rf"| $\beta$-BR$_{{f(2,1)}}$ 5% | \$x^2\$ US\$5 | math (k=9) | {forged} |" in formats.markdown(
        table
    )
    assert formats.comma_separated(table).startswith("a,br,mlknn (k=5),")
    page = mathematics.in_page(f'<img alt="{ours}">{formats.html_table(table)}')
    assert (page.count("<math"), page.count("<mi>β</mi>"), "<th>$x^2$ US$5</th>" in page) == (2, 1, True)


@needs_latex
def test_one_paper_takes_the_tables_and_figures_of_several_reports(tmp_path):
    name, inputs = mathematics.marked(r"math($\ell_{2,1}$-LSDM)"), ""
    for width, sweep in enumerate(["a_b", "a b", "é"], start=1):
        (folder := tmp_path / f"r{width}").mkdir()
        Figure((width, 1)).savefig(folder / "f.pdf")
        (folder / "f.tex").write_text(latex.figure(Picture("f", "F. Note.", None), sweep), "utf-8")
        (folder / "t.tex").write_text(latex.table(Table("t", "T.", [name], [["1"]]), sweep), "utf-8")
        inputs += rf"\input{{r{width}/t}}\input{{r{width}/f}}"
    preamble = r"\documentclass{article}\usepackage{booktabs,graphicx}\graphicspath{{r1/}{r2/}{r3/}}"
    (tmp_path / "all.tex").write_text(rf"{preamble}\begin{{document}}{inputs}\end{{document}}")
    log = typeset(tmp_path)
    labels = re.findall(r"\\newlabel{(.*?)}", (tmp_path / "all.aux").read_text())
    assert len(set(labels)) == 6
    assert {"tab:a_b:t", "fig:a_b:f"} < set(labels)
    assert set(re.findall(r"r\d/f.pdf", log)) == {"r1/f.pdf", "r2/f.pdf", "r3/f.pdf"}


def typeset(folder):
    words = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "all.tex"]
    run = subprocess.run(words, cwd=folder, capture_output=True, text=True, errors="replace")
    assert run.returncode == 0, run.stdout[-2000:]
    assert not re.findall("Overfull.*|Float too large.*", run.stdout)
    return run.stdout
