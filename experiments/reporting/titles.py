"""The titles by which a report calls algorithms."""

from collections import Counter
from functools import cache
from typing import Any

import pandas as pd
import yaml

from experiments.config.groups import CONF
from experiments.config.schema import TITLE


def titles_of(settings: pd.DataFrame) -> dict[str, str]:
    """By the config's name. Configs that share a title, or have several, go by their own names."""
    titles = {}
    for name, configs in settings.groupby("algorithm")["config"]:
        found = {_title(name, config["algorithm"]) for config in configs}
        titles[name] = found.pop() if len(found) == 1 else name
    counts = Counter([*titles.values(), *(name for name in titles if titles[name] != name)])
    return {name: title if counts[title] == 1 else name for name, title in titles.items()}


def _title(name: str, node: dict[str, Any]) -> str:
    """A shipped title names one config and class: a variant or another `_target_` does not inherit it."""
    alike = {
        key: its.get(TITLE) for key, its in _shipped().items() if its.get("_target_") == node["_target_"]
    }
    if node.get(TITLE) and node[TITLE] not in (*alike.values(), _shipped().get(name, {}).get(TITLE)):
        return str(node[TITLE])
    return alike.get(name) or name  # results stored without a title find theirs here


@cache
def _shipped() -> dict[str, dict[str, Any]]:
    files = {path.stem: yaml.safe_load(path.read_bytes()) for path in (CONF / "algorithm").glob("*.yaml")}

    def composed(name: str) -> dict[str, Any]:
        bases = [composed(base) for base in files[name].get("defaults", []) if str(base) in files]
        return {key: value for node in [*bases, files[name]] for key, value in node.items()}

    return {name: composed(name) for name in files}


def config_of(name: str) -> dict[str, Any]:
    """The plainest shipped config that builds the class of this name, if there is one."""
    configs = {key: its for key, its in _shipped().items() if its.get("_target_", "").endswith(f".{name}")}
    return configs[min(configs, key=len)] if configs else {}
