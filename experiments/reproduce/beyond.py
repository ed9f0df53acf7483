"""What each ingredient of our own classifier adds."""

import pandas as pd

from experiments.reporting.measures import measure
from experiments.reporting.parts import Number, Table
from experiments.reproduce.means import ABLATED, DESIGN, count, merit


def ablation(means: pd.DataFrame) -> Table:
    columns = {}
    for name in ABLATED:
        table = merit(means, "best_ablation", name)
        leads, seen = table.rsub(table.pop("lsdm_plus"), axis=0), table.index.isin(DESIGN)
        for group, gains in {"design": leads[seen], "held-out": leads[~seen]}.items():
            columns[f"{measure(name).title[:-2]}, {group}"] = [
                Number(f"{gains[variant].mean():+.4f} ({count(gains[variant] > 0)})") for variant in table
            ]
    body = [list(line) for line in zip(table.columns, *columns.values(), strict=True)]
    caption = "By how much LSDMPlus is better than a variant without one ingredient, and on how many sets."
    return Table("best_ablation", caption, ["Variant", *columns], body)
