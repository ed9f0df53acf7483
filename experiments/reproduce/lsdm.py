"""The LSDM paper's claims against our means."""

from collections.abc import Iterator

import pandas as pd

from experiments.reporting.parts import Number, Table, number
from experiments.reproduce.cells import by_columns, cells, count, rows, verdict
from experiments.reproduce.means import PRECISION, SIX, grid, mean_ranks, merit, printed, significant

_BOTH = "lsdm_regular lsdm_large"
_DENSE = ["cal500", "emotions", "image", "scene", "yeast", "corel5k", "corel16k1", "corel16k2"]
"""As the paper counts them."""
_FAR = 0.03


def claims(means: pd.DataFrame) -> Iterator[list[str]]:
    tables = [merit(means, _BOTH, name) for name in SIX]
    cases = pd.concat(tables)
    first = cases.eq(cases.max(axis=1), axis=0)
    shares = f"LSDM in {first['lsdm'].mean():.0%} of {len(cases)} cases, LIFT in {first['lift'].mean():.0%}"
    yield ["LSDM ranks first in 77.5% of cases", shares, verdict(first["lsdm"])]
    ahead = cases["lsdm"] > cases["lift"]
    yield ["It is mostly ahead of LIFT", f"in {count(ahead)} cases", verdict(ahead)]

    better, worse = significant(tables)
    alike = ~(better | worse)["lift"]
    yield ["It does not differ significantly from LIFT", f"on {count(alike)} metrics", verdict(alike)]
    measured = f"significantly better on {count(better['br'])} metrics, worse on {worse['br'].sum()}"
    yield ["It is at least comparable with BR", measured, verdict(~worse["br"])]
    for name, title in {"mlknn": "ML-kNN", "cc": "CC", "ecc": "ECC"}.items():
        yield [f"It significantly beats {title}", f"on {count(better[name])} metrics", verdict(better[name])]

    dense = first.index.isin(_DENSE)
    on_dense, on_sparse = first["lsdm"][dense].mean(), first["lsdm"][~dense].mean()
    measured = f"{on_dense:.0%} against {on_sparse:.0%}"
    yield ["It is first more often on dense sets (85% against 71%)", measured, verdict(on_dense > on_sparse)]
    yield from _parts(means)


def _parts(means: pd.DataFrame) -> Iterator[list[str]]:
    variants, lift = grid(means, "lsdm_ablation", PRECISION), grid(means, "lsdm_regular", PRECISION)["lift"]
    gains = variants["lsdm_beta_0.1"] - lift
    measured = f"at β = 0.1 they raise average precision on {count(gains > 0)} sets; mean {gains.mean():+.3f}"
    yield ["The linear-representation features help", measured, _helps(gains)]
    gains = variants["lsdm"] - variants["lsdm_beta_0.1"]
    measured = f"it beats a fixed β = 0.1 on {count(gains > 0)} sets; mean {gains.mean():+.3f}"
    yield ["Choosing β by sLDA helps", measured, _helps(gains)]


def _helps(gains: pd.Series) -> str:
    return verdict((gains > 0) & (gains.mean() > 0))


def precision(means: pd.DataFrame) -> Table:
    table, splits = grid(means, _BOTH, PRECISION), grid(means, _BOTH, "splits")
    body, theirs = [], printed(table)["lsdm"]
    for dataset, *ours in rows(table):
        fewer = (f" ({n})" * (n != 10) for n in splits.loc[dataset].tolist())
        marked = (type(cell)(cell + note) for cell, note in zip(ours, fewer, strict=True))
        body.append([dataset, *marked, number(theirs[dataset], ".3f")])
    body.append(["Mean rank", *cells(mean_ranks(table), ".2f", "min"), ""])
    caption = "Average precision ↑, the mean of ten splits"
    caption += " or of as many as the brackets say." if (splits != 10).any(axis=None) else "."
    return Table("lsdm_precision", caption, ["Data set", *table.columns, "lsdm, in the paper"], body)


def ablation(means: pd.DataFrame) -> Table:
    table = grid(means, "lsdm_ablation", PRECISION)
    wins = [Number(count(table[name] > table["lsdm"]) if name != "lsdm" else "") for name in table]
    columns = {"Variant": table.columns, "Mean": cells(table.mean()), "Sets ahead of lsdm": wins}
    return by_columns("lsdm_ablation", "Average precision ↑ over the ten regular sets.", columns)


def betas(means: pd.DataFrame) -> Table:
    study = means[means["sweep"] == "beta_sensitivity"]
    table = study.pivot_table(PRECISION, "algorithm", "condition")
    caption = f"Average precision ↑ at a fixed β, the mean of {study['dataset'].nunique()} sets."
    return Table("lsdm_betas", caption, ["Algorithm", *table.columns], rows(table))


def gaps(means: pd.DataFrame) -> Table:
    table = grid(means, _BOTH, PRECISION)
    body = [
        [name, ", ".join(f"{dataset} {gap:+.3f}" for dataset, gap in gaps.items() if abs(gap) > _FAR)]
        for name, gaps in (table - printed(table)).items()
    ]
    caption = f"Where our average precision is more than {_FAR} from the paper's."
    return Table("lsdm_gaps", caption, ["Algorithm", "Ours minus theirs"], body)
