"""Putting the tables into the pages, between `<!-- table NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from experiments.reporting.parts import Table
from experiments.reporting.writers.formats import markdown
from experiments.reproduce import ldfm, leaderboard, lsdm, readings

PAGES = ("reproduction.md", "beyond.md", "leaderboard.md")
_SLOT = re.compile(r"(<!-- table (\w+) -->\n).*?(<!-- end -->)", re.S)


def _claims(means: pd.DataFrame) -> Table:
    caption = "A case is one metric on one data set. Significant means Bonferroni-Dunn at α = 0.05."
    rows = [*lsdm.claims(means), *ldfm.claims(means)]
    return Table("claims", caption, ["Claim", "Measured here", "Holds?"], rows)


_TABLES: dict[str, Callable[[pd.DataFrame], Table]] = {
    "claims": _claims,
    "lsdm_precision": lsdm.precision,
    "lsdm_ablation": lsdm.ablation,
    "lsdm_betas": lsdm.betas,
    "lsdm_gaps": lsdm.gaps,
    "lsdm_alternative": readings.alternative,
    "libsvm_precision": readings.libsvm_precision,
    "libsvm_summary": readings.libsvm_summary,
    "ldfm_selection": ldfm.selection,
    "ldfm_reconstruction": ldfm.reconstruction,
    "best_ablation": leaderboard.ablation,
    **{
        f"{board.name}_{make.__name__}": make
        for board in (leaderboard.CLASSIFIERS, leaderboard.SELECTORS)
        for make in (board.standings, board.precision, board.published)
    },
}


def filled_pages(docs: Path) -> dict[Path, str]:
    """Each page's text, with its tables made from `means.csv` beside it."""
    means = pd.read_csv(docs / "means.csv")

    def fill(slot: re.Match[str]) -> str:
        return f"{slot[1]}\n{markdown(_TABLES[slot[2]](means))}\n{slot[3]}"

    return {docs / page: _SLOT.sub(fill, (docs / page).read_text("utf-8")) for page in PAGES}
