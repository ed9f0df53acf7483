"""Seeds and repeats of one setting, joined into one setting with more splits."""

from dataclasses import replace

import pandas as pd

from experiments.naming.keys import Keys
from experiments.store.frames import Frames


def redraws(key: str) -> bool:
    """Whether other values of a key only give further samples of the same experiment."""
    part, last = key.partition(".")[0], key.rpartition(".")[2]
    return key == "seed" or (part == "split" and last in ("repeats", "n_repeats", "random_state"))


def pooled(frames: Frames) -> Frames:
    """One setting per cell, over the seeds and repeats that all algorithms on its data set share.

    Where they share no seed, the seeds stay apart. The column `unshared` counts the splits that are left out.
    """
    cells = _cells(frames.settings)
    splits = cells.join(frames.settings[["results", "split_keys", "failure"]], on="setting")
    splits = splits.explode(["results", "split_keys"], ignore_index=True)
    splits["split"] = splits.groupby("setting").cumcount()
    draws = splits.groupby(["pool", "seed", "split_keys"])["setting"]
    splits = splits[splits["setting"] == draws.transform("last")]  # more repeats begin with the same splits
    shared = _in_every_column(splits, "seed", "split_keys")
    # Under `split=auto`, a selector and a classifier may share seeds and yet no split.
    shared = shared.where(shared.groupby(splits["row"]).transform("any"), splits["shared_seed"])
    kept = splits[shared].assign(place=splits[shared].groupby("pool").cumcount())

    def moved(table: pd.DataFrame) -> pd.DataFrame:
        table = table.merge(kept[["setting", "split", "pool", "place"]])
        return table.assign(setting=table.pop("pool"), split=table.pop("place"))

    values, pools = moved(frames.values), kept.groupby("pool")
    settings = frames.settings.loc[cells["pool"].unique()]
    settings = settings.assign(
        **pools[["results", "split_keys"]].agg(list),
        failure=pools["failure"].agg(lambda causes: next(filter(None, causes), "")),
        splits=pools.size(),
        finished=values.groupby("setting")["split"].nunique().reindex(settings.index, fill_value=0),
        complete=lambda its: its["finished"] == its["splits"],
        unshared=(~shared).groupby(splits["pool"]).sum(),
    )
    # The cells of a row take one description of the split, so that they get one name.
    firsts = settings.loc[cells.groupby("row")["pool"].transform("first")[~cells["pool"].duplicated()]]
    settings["parameters"] = [
        own | {key: value for key, value in first.items() if redraws(key)}
        for own, first in zip(settings["parameters"], firsts["parameters"], strict=True)
    ]
    return replace(frames, settings=settings, values=values, curves=moved(frames.curves))


def _cells(settings: pd.DataFrame) -> pd.DataFrame:
    """Each setting's `row` and `column`, and its `pool`: the id of the cell's least shared seed."""
    keys, cells = Keys(settings), settings[["seed"]].reset_index()
    for place, name, varying in (
        ("row", "dataset", keys.by_dataset),
        ("column", "algorithm", keys.by_algorithm),
    ):
        cells[place] = [
            its + keys.text(id_, (key for key in varying[its] if place == "column" or not redraws(key)))
            for id_, its in settings[name].items()
        ]
    shared = _in_every_column(cells, "seed")
    apart = ~shared.groupby(cells["row"]).transform("any")
    rows = cells.assign(apart=cells["seed"].where(apart, -1)).groupby(["row", "apart"], sort=False).ngroup()
    cells = cells.assign(row=rows, shared_seed=shared | apart)
    least = cells.sort_values(["shared_seed", "seed"], ascending=[False, True]).groupby(["row", "column"])
    return cells.assign(pool=least["setting"].transform("first")).sort_values("row", kind="stable")


def _in_every_column(table: pd.DataFrame, *keys: str) -> pd.Series:
    having, everyone = (table.groupby(["row", *by])["column"].transform("nunique") for by in (keys, ()))
    return having == everyone
