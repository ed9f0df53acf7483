"""What a sweep consists of, and which of its splits are still to be computed."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from experiments._files import digest
from experiments._manifest import Entry
from experiments._results import DamagedResultError, read_result
from experiments._setting import Setting, split_key
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation.preprocessing import count_missing

_log = logging.getLogger(__name__)


@dataclass
class Planned:
    entry: Entry
    code: str
    missing: list[int]


def plan(configs: list[dict[str, Any]], output_dir: Path) -> list[Planned]:
    """Build every setting, then load (and if need be download) each data set once. Repeats are dropped."""
    settings = [Setting(config) for config in configs]
    sources = [digest(setting.source) for setting in settings]
    planned: dict[str, Planned] = {}
    for source in dict.fromkeys(sources):
        group = [setting for setting, its in zip(settings, sources, strict=True) if its == source]
        report_missing(group[0].dataset, group[0].dataset_name)
        _report_no_selection(group)
        data = {"source": group[0].source, **characteristics(group[0].dataset)}
        for setting in group:
            recipe = {**setting.recipe, "split": setting.split_description()}
            names = [setting.dataset_name, setting.config["choices"]["algorithm"]]
            entry = Entry(
                digest([names, source, recipe]), names[0], names[1], recipe, data, setting.config, []
            )
            longer = entry.id in planned and len(setting.splits()) > len(planned[entry.id].entry.results)
            if entry.id not in planned or longer:
                planned[entry.id] = _locate(setting, entry, output_dir)
    return list(planned.values())


def report_missing(dataset: Dataset, name: str) -> None:
    if missing := count_missing(dataset.X):
        _log.warning("%s: %d missing feature values are imputed with the training rows' means", name, missing)


def _report_no_selection(group: list[Setting]) -> None:
    """Selectors that keep every feature all get the same metrics."""
    name, d = group[0].dataset_name, group[0].dataset.X.shape[1]
    for setting in (each for each in group if hasattr(each.protocol, "classifier")):
        kept = setting.protocol.n_features or getattr(setting.estimator, "n_features", None)
        if isinstance(kept, int) and kept >= d:
            _log.warning(
                "%s has only %d features, so the table judges all of them; protocol.n_features=N keeps fewer",
                name,
                d,
            )
            return


def characteristics(dataset: Dataset) -> dict[str, Any]:
    (n, d), q = dataset.X.shape, dataset.Y.shape[1]
    return {
        "checksum": dataset.checksum,
        "label_names": list(dataset.label_names),
        "rows": n,
        "features": d,
        "labels": q,
        "cardinality": float(dataset.Y.sum() / n),
        "label_sets": len({row.tobytes() for row in np.packbits(dataset.Y > 0, axis=1)}),
    }


def _locate(setting: Setting, entry: Entry, output_dir: Path) -> Planned:
    planned = Planned(entry, setting.code(), [])
    folder = output_dir / "results" / setting.result_folder()
    for number, split in enumerate(setting.splits()):
        path = folder / planned.code / f"{split_key(split)}.npz"
        candidates = [] if setting.config["force"] else [path]
        if candidates and setting.config["reuse_stale"]:
            candidates += sorted(
                set(folder.glob(f"*/{path.name}")) - {path}, key=lambda p: -p.stat().st_mtime
            )
        found = next(filter(_is_whole, candidates), None)
        if found is None:
            planned.missing.append(number)
        entry.results.append((found or path).relative_to(output_dir).as_posix())
    return planned


def _is_whole(path: Path) -> bool:
    try:
        read_result(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    except DamagedResultError as error:
        _log.warning("%s and will be redone", error)
        return False
    return True
