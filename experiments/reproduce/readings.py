"""Two ways nearer to the LSDM paper: another reading of its method, and its own learner."""

import pandas as pd

from experiments.reporting.parts import MISSING, Number, Table, number
from experiments.reproduce.cells import by_columns, cells, count, rows
from experiments.reproduce.means import PRECISION, SIX, grid, merit, printed


def alternative(means: pd.DataFrame) -> Table:
    table = grid(means, "lsdm_alternative", PRECISION)
    theirs = printed(table)["lsdm"]
    body = [[*line, number(theirs[line[0]], ".3f")] for line in rows(table)]
    near = (Number(count(abs(table[name] - theirs) <= 0.01)) for name in table)
    ahead = (Number(count(table[name] > table["lift"]) * (name != "lift")) for name in table)
    body.append(["Mean", *cells(table.mean()), number(theirs.mean(), ".3f")])
    body += [["Within 0.01 of the paper's LSDM", *near, ""], ["Ahead of lift", *ahead, ""]]
    header = ["Data set", *table.columns, "lsdm, in the paper"]
    return Table("lsdm_alternative", "Average precision ↑ on new splits.", header, body)


def libsvm_precision(means: pd.DataFrame) -> Table:
    ours = grid(means, "lsdm_libsvm", PRECISION)
    default, theirs = grid(means, "lsdm_regular", PRECISION), printed(ours)

    def cell(dataset: str, name: str) -> Number:
        values = [table.loc[dataset, name] for table in (default, ours, theirs)]
        return Number(MISSING if pd.isna(values[1]) else " / ".join(f"{value:.3f}" for value in values))

    body = [[dataset, *(cell(dataset, name) for name in ours)] for dataset in ours.index]
    caption = "Average precision ↑ on the same ten folds: with LIBLINEAR / with LIBSVM / in the paper."
    return Table("libsvm_precision", caption, ["Data set", *ours.columns], body)


def libsvm_summary(means: pd.DataFrame) -> Table:
    ran = grid(means, "lsdm_libsvm", PRECISION)
    theirs, columns = printed(ran), dict[str, list[str]]()
    for learner, sweep in {"LIBLINEAR": "lsdm_regular", "LIBSVM": "lsdm_libsvm"}.items():
        ours = grid(means, sweep, PRECISION).reindex_like(ran).where(ran.notna())
        cases = pd.concat(merit(means, sweep, name).reindex_like(ran).where(ran.notna()) for name in SIX)
        column = {
            f"{n} is within 0.02 of the paper": count(abs(ours[n] - theirs[n]).dropna() <= 0.02) for n in ran
        }
        for rival in ran.columns.drop("lsdm"):
            gains, leads = ((table["lsdm"] - table[rival]).dropna() for table in (ours, cases))
            column[f"lsdm is ahead of {rival}"] = f"{count(gains > 0)}; mean {gains.mean():+.3f}"
            column[f"lsdm is ahead of {rival}, counting all six metrics"] = count(leads > 0)
        columns |= {"Statement": list(column), learner: list(map(Number, column.values()))}
    caption = "On how many sets each statement holds, by average precision unless it says otherwise."
    return by_columns("libsvm_summary", caption, columns)
