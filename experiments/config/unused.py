"""Choices that would change nothing: a notice for each, or a refusal where the result would mislead."""

import copy
import logging
import re
from collections import defaultdict
from contextlib import suppress
from typing import Any

import yaml
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.config.groups import CONF
from experiments.config.schema import BUILT, GROUPS, TUNING
from experiments.config.setting import Tree, assign, leaves, within
from experiments.config.sweep import Sweep

_log = logging.getLogger(__name__)

_INDIRECT = (*(group for group in GROUPS if group not in ("dataset", *BUILT)), TUNING)
"""The parts of a config that act only where another part refers to them."""


def check(sweep: Sweep, written: list[Tree], resolved: list[Tree]) -> None:
    """`written` are the sweep's configs with their `${…}`, which show what refers to what."""
    is_declared = written[0]["choices"]["protocol"] in sweep.declared.get("protocol", ())
    is_own = "protocol" in sweep.optional or is_declared  # the sweep's own protocol, not a typed one
    _check_grids(written, resolved, part_of_a_sweep=is_own and bool(sweep.optional))
    for key, names in sweep.passed_over.items():
        _log.warning(
            "%s is not passed to %s, where it is not named; +%s passes it", key, ", ".join(names), key
        )
    defaults = yaml.safe_load((CONF / "config.yaml").read_bytes())["defaults"]
    changed = [group for group, name in written[0]["choices"].items() if {group: name} not in defaults]
    for key in dict.fromkeys([*changed, *sweep.axes]):
        if key not in sweep.optional and not any(reads(config, key) for config in written):
            reference = rf"\$\{{[^}}]*{next(part for part in _INDIRECT if within(key, part))}".encode()
            files = {f"{g}={name}": path for g in BUILT for name, path in sweep.groups.files(g).items()}
            readers = [name for name in sorted(files) if re.search(reference, files[name].read_bytes())]
            raise ValueError(
                f"{key} would have no effect, as no setting of this sweep reads it. It is read by "
                f"{', '.join(readers)}, unless the key that refers to it is set; "
                "in a grid, only under a protocol that tunes, such as protocol=tuning."
            )
        if key.startswith("algorithm.") and (sweep.line.folders or key in sweep.line.values):
            name = key.removeprefix("algorithm.").replace(".", "__")
            varied = {
                c["choices"]["algorithm"] for c in resolved if name in (c["protocol"].get("grid") or ())
            }
            if varied:
                raise ValueError(
                    f"{key} would have no effect where the grid of {', '.join(sorted(varied))} is tried; "
                    f"protocol.grid='{{{name}:[…]}}' sets the grid"
                )


def reads(config: Tree, key: str) -> bool:
    """Whether other values under `key` would change what runs."""
    if not within(key, *_INDIRECT):
        return True
    other = copy.deepcopy(config)
    for leaf in (leaf for leaf in leaves(config) if within(leaf, key)):
        assign(other, leaf, "another value")
    with suppress(OmegaConfBaseException):
        return _what_runs(other) != _what_runs(config)
    return True


def _what_runs(config: Tree) -> str:
    resolved: Any = OmegaConf.to_container(OmegaConf.create(config | {"overrides": None}), resolve=True)
    return repr([item for item in leaves(resolved).items() if not within(item[0], *_INDIRECT)])


def _check_grids(written: list[Tree], resolved: list[Tree], part_of_a_sweep: bool) -> None:
    """A protocol that asks for the algorithm's grid runs it as it stands if it has none."""
    has_grid: dict[str, Tree] = defaultdict(dict)
    for before, after in zip(written, resolved, strict=True):
        if isinstance(before["protocol"].get("grid"), str):
            has_grid[after["choices"]["protocol"]][after["choices"]["algorithm"]] = after["protocol"]["grid"]
    for protocol, algorithms in has_grid.items():
        without = ", ".join(name for name, grid in algorithms.items() if not grid)
        if not any(algorithms.values()) and not part_of_a_sweep:
            raise ValueError(
                f"protocol={protocol} needs a grid, and there is none for {without}. "
                "Give one as protocol.grid='{NAME:[1,2]}', or choose another protocol"
            )
        if without:
            _log.warning("These have no grid, and run untuned under protocol=%s: %s", protocol, without)
