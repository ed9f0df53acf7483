"""The means of the shipped studies as one table, from which the docs' tables are made."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from experiments.reporting.measures import measure
from experiments.reporting.papers import published
from experiments.store.frames import Frames, read_sweeps
from mltoolkit import stats
from mltoolkit.evaluation.table import CURVE_MEAN

PRECISION = "average_precision"
SIX = (PRECISION, "macro_auc", "hamming_loss", "coverage", "one_error", "ranking_loss")
THREE = (PRECISION, "hamming_loss", "micro_f1")
ABLATED = (PRECISION, "macro_auc", "ranking_loss")
ERRORS = tuple(f"reconstruction_{kind}" for kind in ("logical", "predicted", "test", "mean"))

DESIGN = ["emotions", "medical", "enron", "yeast", "cal500"]
"""The sets on which our own methods were designed."""
SECONDS = ("fit_seconds", "tuning_seconds")

STUDIES: dict[str, tuple[str, ...]] = {
    "lsdm_regular": SIX,
    "lsdm_large": SIX,
    "lsdm_ablation": (PRECISION,),
    "lsdm_alternative": (PRECISION,),
    "lsdm_libsvm": SIX,
    "beta_sensitivity": (PRECISION,),
    "ldfm_selection": tuple(CURVE_MEAN + name for name in THREE),
    "ldfm_reconstruction": ERRORS,
    "ldfm_missing": (*THREE, *(f"all_features/{name}" for name in THREE)),
    "ldfm_sensitivity": (),
    "best_ablation": ABLATED,
    "leaderboard": (*SIX, "micro_f1", *SECONDS),
    "leaderboard_selectors": (*(CURVE_MEAN + name for name in THREE), *SECONDS),
}


def collect(output_dir: Path, sweeps: list[str]) -> pd.DataFrame:
    """A row per setting of each study."""
    rows = []
    for sweep in sweeps:
        frames = read_sweeps(output_dir, [sweep])
        if len(frames.outdated):
            raise ValueError(f"{sweep} has settings of older code; run the whole sweep again")
        for its in frames.settings.itertuples():
            if not its.complete:
                raise ValueError(f"{sweep} is unfinished: {its.algorithm} on {its.dataset} lacks splits")
            key = {"sweep": sweep, "dataset": its.dataset, "algorithm": its.algorithm}
            values = {name: frames.summary["mean"].get((its.Index, name), np.nan) for name in STUDIES[sweep]}
            size = {"condition": _condition(sweep, its.recipe), "splits": its.splits}
            rows.append(key | size | values | _sensitivity(frames, its.Index))
    means = pd.DataFrame(rows)
    if (twice := means["sweep"][means.duplicated(["sweep", "dataset", "algorithm", "condition"])]).size:
        raise ValueError(f"{twice.iloc[0]} holds settings besides its own; delete its manifest and rerun")
    return means


def updated(old: pd.DataFrame, new: pd.DataFrame) -> pd.DataFrame:
    """`new`, with the other studies of `old`."""
    others = old[old["sweep"].isin(STUDIES.keys() - set(new["sweep"]))]
    both = pd.concat([others, new]).dropna(axis=1, how="all")
    return both.sort_values("sweep", key=lambda names: names.map(list(STUDIES).index), kind="stable")


def _condition(sweep: str, recipe: dict[str, Any]) -> str:
    if sweep == "beta_sensitivity":
        return f"β = {recipe.get('algorithm.beta') or recipe['algorithm.betas'][0]}"
    if sweep == "ldfm_missing":
        return f"{recipe['protocol.meaning']} {recipe['protocol.missing']}"
    return "PCA" if recipe.get("protocol.pca") else "plain"


def _sensitivity(frames: Frames, setting: str) -> dict[str, float]:
    if not (trials := frames.details(setting).at[0, "details"].get("sensitivity")):
        return {}
    points = pd.DataFrame([trial["setting"] | trial["values"] for trial in trials])
    by_lambda = points.groupby("lam")[PRECISION].mean()
    objective = frames.only([setting]).mean_curves.query("curve == 'objective'").set_index("step")["value"]
    return {
        "gain_from_lambda": by_lambda.iloc[-1] - by_lambda.iloc[0],
        "fall_by_10_iterations": (objective[1] - objective[10]) / (objective[1] - objective[100]),
    }


def grid(means: pd.DataFrame, sweeps: str, name: str, condition: str = "plain") -> pd.DataFrame:
    """Data sets × algorithms, in the sweeps' order. `sweeps` is separated by spaces."""
    rows = means[means["sweep"].isin(sweeps.split()) & (means["condition"] == condition)]
    table = rows.pivot(index="dataset", columns="algorithm", values=name)
    return table.loc[rows["dataset"].unique(), rows["algorithm"].unique()]


def merit(means: pd.DataFrame, sweeps: str, name: str, condition: str = "plain") -> pd.DataFrame:
    """`grid`, signed so that higher is better."""
    return grid(means, sweeps, name, condition) * measure(name).sign


def printed(table: pd.DataFrame) -> pd.DataFrame:
    """The papers' average precision, where `table` has ours."""
    values = {name: [published.value(each, name, PRECISION) for each in table.index] for name in table}
    return pd.DataFrame(values, table.index, dtype=float).where(table.notna())


def mean_ranks(table: pd.DataFrame) -> pd.Series:
    return pd.Series(stats.friedman(table).ranks, table.columns)


def significant(tables: list[pd.DataFrame]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Metrics × algorithms: whether Bonferroni-Dunn finds the first algorithm better; and worse."""
    tests = map(stats.bonferroni_dunn, tables)
    signs = pd.DataFrame([t.different * (t.ranks - t.ranks[0]) for t in tests], columns=tables[0].columns)
    return signs > 0, signs < 0
