"""What the run of one setting holds: its params, its metrics and its files."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

import yaml

from experiments.config.hashing import digest
from experiments.store.keys import with_singulars
from experiments.store.settings import StoredSetting
from experiments.store.table import Results

_MAX_KEY = 250


class Point(NamedTuple):
    key: str
    value: float
    step: int = 0


def valid_keys(names: Iterable[str]) -> dict[str, str]:
    """A key for each name that MLflow accepts, and no two alike. One bad key would lose the whole batch."""
    keys = {name: _valid_key(name) for name in names}
    uses = Counter(keys.values())
    return {
        name: key if key == name or uses[key] == 1 else f"{key[: _MAX_KEY - 17]}_{digest(name)}"
        for name, key in keys.items()
    }


def _valid_key(name: str) -> str:
    """MLflow wants few characters, and a relative path in normal form."""
    key = re.sub(r"[^\w\-. /]|(?<=/)/|^/|^\.(?=\.)", "_", name)[:_MAX_KEY]
    key = "/".join("_" * len(part) if part in (".", "..") else part for part in key.split("/"))
    return key[: _MAX_KEY - 1] + "_" if key.endswith("/") or not key else key


def fingerprints(results: Results) -> dict[str, str]:
    """By the setting's id: a hash that changes when its run would. Stored runs carry it: keep its form."""
    columns = results.measured.groupby(["setting", "metric"])["value"].agg(list).to_dict()
    found = {}
    for setting in results.settings:
        records = list(results.records[setting.id].values())
        values = {name: columns[setting.id, name] for name in setting.config.metrics if records}
        for name in {name for record in records for name in record.values}:
            values[name] = [record.values[name] for record in records if name in record.values]
        found[setting.id] = digest([[record.created for record in records], values, setting.failure])
    return found


def params(setting: StoredSetting) -> dict[str, str]:
    named = {"dataset": setting.dataset, "algorithm": setting.algorithm, "splits": len(setting.results)}
    values = with_singulars(setting.config.choices | named | setting.params())
    return {key: as_param(value) for key, value in values.items()}


def as_param(value: Any) -> str:
    return str(value)[:6000]


def points(results: Results) -> Iterator[Point]:
    """The metrics of the one setting in `results`."""
    for row in results.summary.reset_index().itertuples():
        yield Point(row.metric, row.mean)
        yield Point(f"{row.metric}_std", row.std)
        if row.metric in results.settings[0].config.metrics:  # Compare sorts by name, with capitals first
            yield Point(f"Mean/{row.metric}", row.mean)
        if row.left_out:
            yield Point(f"left_out/{row.metric}", row.left_out)
    yield from (Point(f"split/{row.metric}", row.value, row.split) for row in results.measured.itertuples())
    yield from (Point(row.curve, row.value, row.step) for row in results.mean_curves.itertuples())
    shares = results.choices.groupby("choice")["value"].value_counts(normalize=True)
    yield from (Point(f"{name}_share/{value}", share) for (name, value), share in shares.items())


def files(results: Results) -> dict[str, str]:
    """The text files of the one setting in `results`. A detail that is a list of names gets its own."""
    (setting,) = results.settings
    splits = {split: record.details for split, record in results.records[setting.id].items()}
    details = {
        "label_names": setting.data.label_names,
        "results": setting.results,
        "splits": [*splits.values()],
    }
    texts = {
        "config.yaml": yaml.safe_dump(asdict(setting.config), sort_keys=False, allow_unicode=True),
        "details.json": json.dumps(_without_nan(details), ensure_ascii=False),
    }
    for split, found in splits.items():
        for name, value in found.items():
            if name.isidentifier() and isinstance(value, list) and {type(item) for item in value} == {str}:
                texts[f"{name}_{split}.txt"] = "\n".join(value) + "\n"
    return texts


def _without_nan(value: Any) -> Any:
    """Strict JSON, which the UI's viewer needs, has null in place of NaN and infinity."""
    return json.loads(json.dumps(value), parse_constant=lambda _: None)
