import shutil
from pathlib import Path

import pandas as pd
import pytest

from experiments import reproduce
from experiments.reproduce import leaderboard, lsdm
from experiments.reproduce.fill import filled_pages
from tests.lab import compute
from tests.problems import guo_2019

DOCS = Path(__file__).parents[2] / "docs"


def test_the_docs_tables_are_those_of_the_committed_means():
    for page, text in filled_pages(DOCS).items():
        assert "| --- | --: |" in text
        assert page.read_text("utf-8") == text


def test_the_papers_own_figures_bear_out_its_claims():
    table = pd.Series(guo_2019()).unstack().rename_axis(["dataset", "algorithm"]).reset_index()
    table = table.sort_values("algorithm", key=lambda names: names != "lsdm", kind="stable")
    claims = lsdm.claims(table.assign(sweep="lsdm_regular", condition="plain"))
    first, ahead, alike, *_ = (next(claims) for _ in range(3))
    assert first[1].startswith("LSDM in 78% of 120 cases")
    assert (first[2], ahead[2], alike[2]) == ("mostly", "mostly", "yes")


def test_the_standings_rank_micro_f1_once_it_is_measured_and_only_methods_that_ran_on_every_set():
    means = pd.read_csv(DOCS / "means.csv").query("sweep == 'leaderboard' and algorithm != 'auto'")
    best = means.query("algorithm == 'br'").assign(algorithm="auto", average_precision=1.0, micro_f1=1.0)
    board, without = leaderboard.CLASSIFIERS, means.assign(micro_f1=float("nan"))
    assert "Rank: Micro-F1" not in board.standings(without).header
    table = board.standings(pd.concat([means.assign(micro_f1=0.5), best]))
    assert (table.rows[0][0], table.rows[0][table.header.index("Rank: Micro-F1")]) == ("auto", "1.0")

    partly = pd.concat([without, best[1:]])
    assert board.standings(partly) == board.standings(without)
    assert board.precision(partly).rows[-1][:3] == ["auto", "–", "1.000"]


def test_nothing_is_rewritten_without_the_studies(tmp_path):
    for name in ("reproduction.md", "beyond.md", "means.csv"):
        (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match="lsdm_regular"):
        reproduce.main([f"docs={tmp_path}", f"output_dir={tmp_path / 'none'}"])
    assert {path.read_text() for path in tmp_path.iterdir()} == {"old"}


def test_a_folder_with_one_study_rewrites_that_study_alone(tmp_path):
    docs, outputs = tmp_path / "docs", tmp_path / "outputs"
    shutil.copytree(DOCS, docs, ignore=shutil.ignore_patterns("figures", "api"))
    arguments = ["dataset=digits", "algorithm=lift", "algorithm.beta=0.1,0.2", "split=kfold", "split.folds=2"]
    compute(outputs, arguments, sweep="beta_sensitivity")
    reproduce.main([f"docs={docs}", f"output_dir={outputs}"])

    old, new = (pd.read_csv(folder / "means.csv", index_col="sweep") for folder in (DOCS, docs))
    assert new.loc["beta_sensitivity", "condition"].tolist() == ["β = 0.1", "β = 0.2"]
    pd.testing.assert_frame_equal(new.drop("beta_sensitivity"), old.drop("beta_sensitivity"))
