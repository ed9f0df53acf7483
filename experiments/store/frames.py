"""Stored results as three DataFrames, which are all that the terminal, the report and MLflow see."""

import logging
import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from experiments.config.hashing import digest
from experiments.config.setting import leaves
from experiments.store.manifests import Entry, folder_name, known_defaults, merged, read_manifest, sweep_names
from experiments.store.outdated import outdated
from experiments.store.recipes import Tree, comparable
from experiments.store.result_files import SplitResult, read_result, sound_result
from mltoolkit.evaluation.outcome import label_shares
from mltoolkit.evaluation.table import split_values
from mltoolkit.metrics import Metric, get

__all__ = [
    "Frames",
    "latest_settings",
    "read",
    "read_sweeps",
    "report_folder",
    "settings_frame",
    "sweep_names",
]

_VALUES = {"setting": str, "split": int, "metric": str, "value": float, "left_out": int}
_CURVES = ["setting", "split", "curve", "step", "value"]


@dataclass
class Frames:
    """Some settings, and those of their splits that are stored. docs/architecture.md lists the columns."""

    settings: pd.DataFrame
    """A row per setting, by its id."""
    values: pd.DataFrame
    """A row per setting, split and metric."""
    curves: pd.DataFrame
    """A row per point of each split's curves."""
    metrics: dict[str, Metric]
    _output_dir: Path
    _details: dict[str, Tree]
    """By the result file."""
    outdated: pd.DataFrame = field(default_factory=pd.DataFrame)
    """The settings that were left out, since others have results from newer code."""

    def details(self, setting: str) -> pd.DataFrame:
        """A row per finished split, with all that was stored beside its values, curves and scores."""
        paths = enumerate(self.settings.at[setting, "results"])
        found = {split: self._details[path] for split, path in paths if path in self._details}
        return pd.DataFrame(found.values(), pd.Index(found, name="split"), dtype=object)

    def scores(self, setting: str) -> Iterator[SplitResult]:
        """Each finished split's test rows, with their labels, scores and predicted sets."""
        paths = self.settings.at[setting, "results"]
        return (read_result(self._output_dir / path) for path in paths if path in self._details)

    def only(self, settings: Iterable[str]) -> Self:
        kept = self.settings.loc[list(settings)]
        values, curves = (each[each["setting"].isin(kept.index)] for each in (self.values, self.curves))
        return replace(self, settings=kept, values=values, curves=curves)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By setting and metric: the `mean` and `std` over the splits on which the value is `defined`."""
        summary = self.values.groupby(["setting", "metric"], sort=False).agg(
            mean=("value", "mean"),
            std=("value", "std"),
            defined=("value", "count"),
            splits=("value", "size"),
            left_out=("left_out", "sum"),
        )
        return summary.assign(std=summary["std"].mask(summary["defined"] == 1, 0.0))

    @cached_property
    def mean_curves(self) -> pd.DataFrame:
        """Each curve's mean over the splits that reach a step."""
        return self.curves.groupby(["setting", "curve", "step"], sort=False, as_index=False)["value"].mean()

    @cached_property
    def choices(self) -> pd.DataFrame:
        """A row per value that a label chose, with the share of the training rows that have the label."""
        rows = [
            (setting, name, share, value)
            for setting, paths in self.settings["results"].items()
            for split in filter(None, map(self._details.get, paths))
            for name, chosen in split["choices"].items()
            for share, value in zip(label_shares(split["details"]), chosen, strict=False)
        ]
        return pd.DataFrame(rows, columns=["setting", "choice", "frequency", "value"]).dropna()


def read_sweeps(
    output_dir: Path,
    sweeps: Iterable[str],
    metrics: Sequence[str] | None = None,
    reuse_stale: bool = False,
    only: Collection[str] | None = None,
) -> Frames:
    """The metrics are those given, else all that the runs asked for. `only` are settings' ids, in order."""
    listed = [(sweep, setting) for sweep in sweeps for setting in read_manifest(output_dir, sweep)]
    settings = merged([setting for _, setting in listed])
    if only is not None:
        settings = [*map({each.id: each for each in settings}.__getitem__, only)]
    frames = read(output_dir, settings, metrics or _asked(settings))
    frames.settings["sweep"] = pd.Series({setting.id: sweep for sweep, setting in listed})
    older = [] if reuse_stale else outdated(frames.settings, frames._details)
    return replace(frames.only(frames.settings.index.drop(older)), outdated=frames.settings.loc[older])


def latest_settings(output_dir: Path, sweep: str) -> list[str]:
    """The ids of those that the sweep's last command listed."""
    settings = read_manifest(output_dir, sweep)
    last = max(each.planned for each in settings)
    return [each.id for each in settings if each.planned == last]


def report_folder(output_dir: Path, sweeps: Iterable[str], algorithms: Collection[str] = ()) -> Path:
    """Each choice of `algorithms` has its own. A hash tells apart those that a name cannot spell."""
    chosen = "+".join(sorted(set(algorithms)))
    spelt = re.sub(r"[^a-z0-9_+-]+", "_", chosen)[:60]
    suffix = f"+only={spelt}" + f"-{digest(chosen)[:6]}" * (spelt != chosen) if chosen else ""
    return output_dir / "reports" / ("+".join(map(folder_name, sweeps)) + suffix)


def read(
    output_dir: Path, settings: list[Entry], metrics: Sequence[str] | None = None, sweep: str = ""
) -> Frames:
    """The metrics are those given, else each setting's own."""
    known = {name: _metric(name, settings) for name in metrics or _asked(settings)}
    absent = {name for name, metric in known.items() if metric.function is _absent}
    values, curves, details = [], [], dict[str, Tree]()
    for setting in settings:
        for split, path in enumerate(setting.results):
            if not (result := sound_result(output_dir / path)):
                continue
            record, names = result.record, metrics or setting.setting["metrics"]
            details[path] = _details(result)
            left_out = {name: known[name].left_out(result.labels, None, result.predicted) for name in names}
            measured = {
                name: record.metrics.get(name, math.nan) if name in absent else result.metric(name)
                for name in names
            }
            found = split_values(measured, record.values, record.curves)
            values += [(setting.id, split, *each, left_out.get(each[0], 0)) for each in found.items()]
            curves += [
                (setting.id, split, name, *point)
                for name, curve in record.curves.items()
                for point in zip(curve["steps"], curve["values"], strict=True)
            ]
    return Frames(
        settings_frame(settings, details).assign(sweep=sweep),
        pd.DataFrame(values, columns=list(_VALUES)).astype(_VALUES),
        pd.DataFrame(curves, columns=_CURVES),
        known,
        output_dir,
        details,
    )


def settings_frame(settings: Sequence[Entry], details: dict[str, Tree] | None = None) -> pd.DataFrame:
    """The first of the three frames. Without the results' `details`, no split counts as finished."""
    ids = pd.Index([each.id for each in settings], name="setting")
    spelt = zip(settings, _spelt_alike(settings), strict=True)
    rows = [_row(each, details or {}) | {"parameters": parameters} for each, parameters in spelt]
    keys = dict.fromkeys(key for row in rows for key in row["parameters"])
    typed = {key: _typed([row["parameters"].get(key) for row in rows]) for key in keys}
    typed["failure"] = pd.Series([each.failure for each in settings], dtype=object)
    return pd.concat([pd.DataFrame(rows), pd.DataFrame(typed)], axis=1).set_axis(ids)


def _row(setting: Entry, details: dict[str, Tree]) -> Tree:
    splits = [details[path] for path in setting.results if path in details]
    built = {part: node for part, node in setting.recipe.items() if part != "given"}
    return vars(setting.data) | {
        "dataset": setting.dataset,
        "algorithm": setting.algorithm,
        "recipe": leaves(built, every_key=True) | setting.given,
        "defaults": setting.defaults,
        "config": setting.setting.config,
        "choices": setting.setting["choices"],
        "results": setting.results,
        "split_keys": [Path(path).stem for path in setting.results],
        "splits": len(setting.results),
        "finished": len(splits),
        "complete": len(splits) == len(setting.results),
        "versions": splits[0]["versions"] if splits else {},
        "warnings": Counter(line for split in splits for line in split["warnings"]),
        "notices": setting.notices,
        "planned": setting.planned,
        "command": setting.command,
    }


def _spelt_alike(settings: Sequence[Entry]) -> Iterator[Tree]:
    """Each setting's parameters. Where 1 and 1.0 are one value, all have the spelling of the first."""
    defaults, spellings = known_defaults(settings), dict[tuple[str, str, str], Any]()
    for setting in settings:
        recipe = setting.parameters(known := defaults[setting.algorithm])
        given, exact = (_parameters(setting, each) for each in (recipe, comparable(recipe, known)))
        for key in given:  # to another algorithm, the two may be a count and a share
            owner = setting.algorithm if key.startswith(("algorithm.", "protocol.grid.")) else ""
            given[key] = spellings.setdefault((owner, key, repr(exact[key])), given[key])
        yield given


def _parameters(setting: Entry, recipe: Tree) -> Tree:
    """Every parameter, by its dotted key in a config."""
    source = dict(setting.data.source)
    tree = {part: recipe[part] for part in ("algorithm", "protocol", "split")}
    tree["dataset"] = {"path": source.pop("name_or_path"), **source, "scaling": recipe["scaling"]}
    tree |= {key: recipe[key] for key in ("dataset.vectorizer", "encoder", "seed") if key in recipe}
    written = {part: setting.setting[part] for part in ("algorithm", "protocol")}
    built, written = (leaves(_as_config(each), every_key=True) for each in (tree, written))
    targets = {key: value for key, value in written.items() if key.endswith("._target_")}
    return built | targets | setting.given | {"dataset.checksum": setting.data.checksum[:8]}


def _as_config(node: Any) -> Any:
    """A list that holds objects, such as a pipeline's steps, has a key for each place."""
    if isinstance(node, dict):
        return {"_target_" if key == "class" else key: _as_config(value) for key, value in node.items()}
    if not isinstance(node, list):
        return node
    items = {str(place): _as_config(item) for place, item in enumerate(node)}
    return items if any(isinstance(item, dict) for item in items.values()) else node


def _details(result: SplitResult) -> Tree:
    record, declared = vars(result.record), vars(result.record.declared)
    kept = ("created", "values", "seconds", "code", "code_parts", "versions", "warnings", "details")
    shown = {"own_curves" if key == "curves" else key: value for key, value in declared.items()}
    sizes = {"seed": record["recipe"]["seed"], "test_rows": len(result.test_rows)}
    return {key: record[key] for key in kept} | shown | sizes


def _metric(name: str, settings: list[Entry]) -> Metric:
    """A user's metric that cannot be imported is known by what the last run noted about it."""
    try:
        return get(name)
    except ValueError as error:
        if not (having := [each for each in settings if name in each.own_metrics]):
            raise
        logging.getLogger(__name__).warning("%s; its stored values are used", error)
        return Metric(_absent, **max(having, key=lambda each: each.planned).own_metrics[name], name=name)


def _absent(*_: object) -> float:
    raise ValueError("this metric's module cannot be imported")


def _asked(settings: list[Entry]) -> list[str]:
    return list(dict.fromkeys(name for setting in settings for name in setting.setting["metrics"]))


def _typed(values: list[Any]) -> pd.Series:
    """None is an empty cell, and does not turn whole numbers into floats."""
    kinds = {type(value) for value in values if value is not None}
    if kinds in ({int}, {bool}) and None in values:
        return pd.Series(values, dtype="Int64" if kinds == {int} else "boolean")
    dtype = float if kinds == {int, float} else None if len(kinds) == 1 else object
    return pd.Series(list(map(_hashable, values)), dtype=dtype)


def _hashable(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple((key, _hashable(item)) for key, item in value.items())
    return tuple(map(_hashable, value)) if isinstance(value, list) else value
