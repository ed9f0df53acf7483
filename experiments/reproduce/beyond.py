"""Our own methods against the rest."""

import pandas as pd

from experiments.reporting.papers import published
from experiments.reporting.parts import Number, Table, number
from experiments.reporting.wording import title
from experiments.reproduce.means import (
    ABLATED,
    DESIGN,
    PRECISION,
    SIX,
    count,
    grid,
    mean_ranks,
    merit,
    row,
    rows,
)
from mltoolkit import stats

_BOTH = "best best_large"
_EXTRA = ["birds", "flags"]


def _groups(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    seen = table.index.isin(DESIGN)
    return {"design sets": table[seen], "held-out sets": table[~seen]}


def precision(means: pd.DataFrame) -> Table:
    table, regular = grid(means, _BOTH, PRECISION), grid(means, "best", PRECISION).drop(_EXTRA)
    theirs = pd.Series({name: published.value(name, "lsdm", PRECISION) for name in table.index}, dtype=float)
    body = []
    for group, part in _groups(table).items():
        body += [[*line, number(theirs[line[0]], ".3f")] for line in rows(part)]
        body.append([*row(f"Mean, {group}", part.mean()), ""])
    body.append([*row("Mean, ten regular sets", regular.mean()), number(theirs[regular.index].mean(), ".3f")])
    return Table(
        "best_precision", "Average precision ↑.", ["Data set", *table.columns, "lsdm, in its paper"], body
    )


def ranks(means: pd.DataFrame) -> Table:
    tables = {title(name): _groups(merit(means, _BOTH, name)) for name in SIX}
    body = []
    for name, groups in tables.items():
        design, held_out = (row("", mean_ranks(part), ".1f", min)[1:] for part in groups.values())
        body.append([name, *(type(new)(f"{new} ({old})") for new, old in zip(held_out, design, strict=True))])
    caption = "Mean rank on the held-out sets, and in brackets on the design sets."
    return Table("best_ranks", caption, ["Metric", *grid(means, _BOTH, PRECISION).columns], body)


def _against_first(table: pd.DataFrame) -> list[str]:
    counts = stats.win_tie_loss(table)[0, 1:]
    p_values = stats.wilcoxon_holm(table, control=0).p_values[0, 1:]
    return [Number(f"{won}–{lost} (p {p:.2g})") for (won, _, lost), p in zip(counts, p_values, strict=True)]


def significance(means: pd.DataFrame) -> Table:
    table = grid(means, _BOTH, PRECISION)
    body = [[group, *_against_first(part)] for group, part in _groups(table).items()]
    caption = (
        "LSDMPlus's wins–losses in average precision, "
        "and Wilcoxon's p with Holm's correction over the comparisons with it."
    )
    return Table("best_significance", caption, ["Against", *table.columns[1:]], body)


def ablation(means: pd.DataFrame) -> Table:
    columns = {}
    for name in ABLATED:
        table = merit(means, "best_ablation", name)
        for group, gains in _groups(table.rsub(table.pop("lsdm_plus"), axis=0)).items():
            columns[f"{title(name)[:-2]}, {group.removesuffix(' sets')}"] = [
                Number(f"{gains[variant].mean():+.4f} ({count(gains[variant] > 0)})") for variant in table
            ]
    body = [list(line) for line in zip(table.columns, *columns.values(), strict=True)]
    caption = "By how much LSDMPlus is better than a variant without one ingredient, and on how many sets."
    return Table("best_ablation", caption, ["Variant", *columns], body)
