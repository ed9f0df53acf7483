"""Choices that would change nothing: a notice for each, or a refusal where the result would mislead."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.config.groups import Composer
from experiments.config.points import Point
from experiments.config.schema import BUILT, GROUPS, TUNING, Resolved
from experiments.config.trees import holder, leaves, within

_log = logging.getLogger(__name__)

_INDIRECT = (*(group for group in GROUPS if group not in ("dataset", *BUILT)), TUNING)
"""The parts of a config that act only where another part refers to them."""


def refuse_unread(chosen: Iterable[str], points: list[Point], composer: Composer) -> None:
    for key in chosen:
        part = next((part for part in _INDIRECT if within(key, part)), None)
        if part and not any(_reads(point, key) for point in points):
            readers = _readers(part, composer)
            hint = f" It is read by {readers}, unless the key that refers to it is set." if readers else ""
            raise ValueError(f"{key} would have no effect, as no setting of this sweep reads it.{hint}")


def _reads(point: Point, key: str) -> bool:
    """Whether other values under `key` would change what runs."""
    plain: Any = OmegaConf.to_container(point.config)
    before = _what_runs(plain)
    for leaf in leaves(plain):
        if within(leaf, key):
            node, name = holder(plain, leaf)
            node[name] = "another value"
    try:
        return _what_runs(plain) != before
    except OmegaConfBaseException:
        return True


def _what_runs(plain: dict[str, Any]) -> str:
    resolved: Any = OmegaConf.to_container(OmegaConf.create(plain), resolve=True)
    parts = {group: resolved[group] for group in ("dataset", *BUILT)}
    return repr([item for item in leaves(parts).items() if not within(item[0], TUNING)])


def _readers(part: str, composer: Composer) -> str:
    """The options whose files refer to `part`, as they are typed."""
    found: dict[tuple[str, bool], list[str]] = defaultdict(list)
    for group in BUILT:
        for path in composer.files(group):
            with suppress(yaml.YAMLError, OSError):  # a file that this sweep does not use may be broken
                values = leaves({group: yaml.safe_load(path.read_bytes())}).items()
                keys = [key for key, value in values if "${" in str(value) and part in str(value)]
                if keys:
                    found[group, part != TUNING and all(within(key, TUNING) for key in keys)].append(
                        path.stem
                    )
    return " or ".join(
        f"{group}={','.join(names)}" + (f" with {_readers(TUNING, composer)}" if in_grid else "")
        for (group, in_grid), names in found.items()
    )


def report_passed_over(points: list[Point]) -> None:
    passed: dict[str, dict[str, None]] = defaultdict(dict)
    for point in points:
        for key in point.passed_over:
            passed[key][point.choices[key.split(".")[0]]] = None
    for key, names in passed.items():
        _log.warning(
            "%s is not passed to %s, where it is not named; +%s passes it", key, ", ".join(names), key
        )


def check_grids(points: list[Point], configs: list[Resolved], part_of_a_sweep: bool) -> None:
    """A protocol that asks for the algorithm's grid runs it as it stands if it has none."""
    has_grid: dict[tuple[str, str], bool] = {}
    for point, config in zip(points, configs, strict=True):
        if "grid" in config.protocol and OmegaConf.is_interpolation(point.config.protocol, "grid"):
            has_grid[config.choices["protocol"], config.choices["algorithm"]] = bool(config.protocol["grid"])
    for protocol in dict.fromkeys(protocol for protocol, _ in has_grid):
        own = {name: has for (each, name), has in has_grid.items() if each == protocol}
        without = ", ".join(name for name, has in own.items() if not has)
        if not any(own.values()) and not part_of_a_sweep:
            raise ValueError(
                f"protocol={protocol} needs a grid, and there is none for {without}. "
                "Give one as protocol.grid='{NAME:[1,2]}', or choose another protocol"
            )
        if without:
            _log.warning("These have no grid, and run untuned under protocol=%s: %s", protocol, without)


def refuse_replaced(chosen: Iterable[str], configs: list[Resolved]) -> None:
    """A parameter that is set, and that the protocol's grid varies too."""
    for key in (key for key in chosen if key.startswith("algorithm.")):
        name = key.removeprefix("algorithm.").replace(".", "__")
        varied = {
            each.choices["algorithm"]: None for each in configs if name in (each.protocol.get("grid") or ())
        }
        if varied:
            raise ValueError(
                f"{key} would have no effect where the grid of {', '.join(varied)} is tried; "
                f"protocol.grid='{{{name}:[…]}}' sets the grid"
            )
