"""Two ways nearer to the LSDM paper: another reading of its method, and its own learner."""

import pandas as pd

from experiments.reporting.papers import published
from experiments.reporting.parts import MISSING, Number, Table, number
from experiments.reproduce.means import PRECISION, SIX, count, grid, merit, row, rows


def _printed(table: pd.DataFrame) -> pd.DataFrame:
    """The paper's figures, where `table` has ours."""
    values = {name: [published.value(each, name, PRECISION) for each in table.index] for name in table}
    return pd.DataFrame(values, table.index, dtype=float).where(table.notna())


def alternative(means: pd.DataFrame) -> Table:
    table = grid(means, "lsdm_alternative", PRECISION)
    theirs = _printed(table)["lsdm"]
    body = [[*line, number(theirs[line[0]], ".3f")] for line in rows(table)]
    body += [
        [*row("Mean", table.mean()), number(theirs.mean(), ".3f")],
        [
            "Within 0.01 of the paper's LSDM",
            *(Number(count(abs(table[n] - theirs) <= 0.01)) for n in table),
            "",
        ],
        ["Ahead of lift", *(Number(count(table[n] > table["lift"]) * (n != "lift")) for n in table), ""],
    ]
    header = ["Data set", *table.columns, "lsdm, in the paper"]
    return Table("lsdm_alternative", "Average precision ↑ on new splits.", header, body)


def libsvm_precision(means: pd.DataFrame) -> Table:
    ours = grid(means, "lsdm_libsvm", PRECISION)
    default, theirs = grid(means, "lsdm_regular", PRECISION), _printed(ours)

    def cell(dataset: str, name: str) -> Number:
        values = [table.loc[dataset, name] for table in (default, ours, theirs)]
        return Number(MISSING if pd.isna(values[1]) else " / ".join(f"{value:.3f}" for value in values))

    body = [[dataset, *(cell(dataset, name) for name in ours)] for dataset in ours.index]
    caption = "Average precision ↑ on the same ten folds: with LIBLINEAR / with LIBSVM / in the paper."
    return Table("libsvm_precision", caption, ["Data set", *ours.columns], body)


def libsvm_summary(means: pd.DataFrame) -> Table:
    ran = grid(means, "lsdm_libsvm", PRECISION)
    theirs, columns = _printed(ran), []
    for sweep in ("lsdm_regular", "lsdm_libsvm"):
        ours = grid(means, sweep, PRECISION).reindex_like(ran).where(ran.notna())
        cases = pd.concat(merit(means, sweep, name).reindex_like(ran).where(ran.notna()) for name in SIX)
        column = {
            f"{n} is within 0.02 of the paper": count(abs(ours[n] - theirs[n]).dropna() <= 0.02) for n in ran
        }
        for rival in ran.columns.drop("lsdm"):
            gains, leads = ((table["lsdm"] - table[rival]).dropna() for table in (ours, cases))
            column[f"lsdm is ahead of {rival}"] = f"{count(gains > 0)}; mean {gains.mean():+.3f}"
            column[f"lsdm is ahead of {rival}, counting all six metrics"] = count(leads > 0)
        columns.append(column)
    body = [[key, *(Number(column[key]) for column in columns)] for key in columns[0]]
    caption = "On how many sets each statement holds, by average precision unless it says otherwise."
    return Table("libsvm_summary", caption, ["Statement", "LIBLINEAR", "LIBSVM"], body)
