from pathlib import Path

import pandas as pd
import pytest

from experiments import reproduce
from experiments.reproduce import lsdm
from experiments.reproduce.fill import filled_pages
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


def test_nothing_is_rewritten_without_the_studies(tmp_path):
    for name in ("reproduction.md", "beyond.md", "means.csv"):
        (tmp_path / name).write_text("old")
    with pytest.raises(ValueError, match="lsdm_regular"):
        reproduce.main([f"docs={tmp_path}", f"output_dir={tmp_path / 'none'}"])
    assert {path.read_text() for path in tmp_path.iterdir()} == {"old"}
