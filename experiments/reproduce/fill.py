"""Putting the tables into the pages, between `<!-- table NAME -->` and `<!-- end -->`."""

import re
from pathlib import Path

import pandas as pd

from experiments.reporting.parts import Table
from experiments.reporting.writers.formats import markdown
from experiments.reproduce import beyond, ldfm, lsdm

PAGES = ("reproduction.md", "beyond.md")
_SLOT = re.compile(r"(<!-- table (\w+) -->\n).*?(<!-- end -->)", re.S)


def _claims(means: pd.DataFrame) -> Table:
    caption = "A case is one metric on one data set. Significant means Bonferroni-Dunn at α = 0.05."
    rows = [*lsdm.claims(means), *ldfm.claims(means)]
    return Table("claims", caption, ["Claim", "Measured here", "Holds?"], rows)


def filled_pages(docs: Path) -> dict[Path, str]:
    """Each page's text, with its tables made from `means.csv` beside it."""
    means = pd.read_csv(docs / "means.csv")
    makers = [
        _claims,
        lsdm.precision,
        lsdm.ablation,
        lsdm.betas,
        lsdm.gaps,
        ldfm.selection,
        ldfm.reconstruction,
    ]
    makers += [beyond.precision, beyond.ranks, beyond.significance, beyond.ablation, beyond.selectors]
    tables = {table.name: markdown(table) for table in (make(means) for make in makers)}

    def fill(slot: re.Match[str]) -> str:
        return f"{slot[1]}\n{tables[slot[2]]}\n{slot[3]}"

    return {docs / page: _SLOT.sub(fill, (docs / page).read_text("utf-8")) for page in PAGES}
