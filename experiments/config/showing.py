"""Hydra's flags that show something and run nothing: --cfg, --info, --help and the like."""

import argparse
import sys
from dataclasses import asdict, fields
from typing import Any

import hydra
from omegaconf import OmegaConf

from experiments.config.cli import unknown
from experiments.config.composing import CONF, Sweep, compose_sweep
from experiments.config.overrides import CommandLine
from experiments.config.schema import Config
from experiments.config.trees import holder, leaves

_AS_TYPED = {"--hydra-help", "--version", "-sc", "--shell-completion"}
_FLAGS = {"-h", "--help", "-c", "--cfg", "-i", "--info", *_AS_TYPED}


def asks_to_show(arguments: list[str]) -> bool:
    return any(argument.partition("=")[0] in _FLAGS for argument in arguments)


def show(arguments: list[str]) -> None:
    if _AS_TYPED & set(arguments):
        return _ask_hydra(arguments)
    parser = argparse.ArgumentParser("python -m experiments.run", add_help=False, allow_abbrev=False)
    parser.add_argument("--help", "-h", action="store_true")
    parser.add_argument("--cfg", "-c", choices=["job", "hydra", "all"])
    parser.add_argument("--info", "-i", nargs="?", const="all")
    parser.add_argument("--package", "-p")
    parser.add_argument("--resolve", action="store_true")
    flags, rest = parser.parse_known_args(arguments)
    line = CommandLine.of(rest)
    if flags.help and not line.values:  # composing would import the numerical stack
        return _ask_hydra(arguments)
    sweep = compose_sweep(rest)
    if flags.cfg == "job" and not flags.help:
        return print(_settings_as_yaml(sweep, flags.package), end="")
    if len(sweep.configs) > 1:
        print("This shows the sweep's first setting; --cfg job shows them all.", file=sys.stderr)
    given = [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in vars(flags).items() if value
    ]
    return _ask_hydra([*given, *sweep.first_overrides])


def _settings_as_yaml(sweep: Sweep, package: str | None) -> str:
    """One document per setting. An axis that does not reach a setting does not repeat it."""
    documents: dict[str, None] = {}
    known: set[str] = set()
    for config in sweep.configs:
        plain = asdict(config)
        shown: Any = {each.name: plain[each.name] for each in fields(Config)}
        known |= {*shown, *leaves(shown)}
        title = " ".join(f"{group}={name}" for group, name in config.choices.items())
        if package not in (None, "_global_"):
            node, name = holder(shown, str(package))
            if not node:
                continue
            shown, title = node[name], f"@package {package}"
        text = OmegaConf.to_yaml(shown) if isinstance(shown, dict | list) else f"{shown}\n"
        documents[f"# {title}\n{text}"] = None
    if not documents:
        raise unknown("package", str(package), known)
    return "---\n".join(documents)


def _ask_hydra(arguments: list[str]) -> None:
    sys.argv[1:] = arguments
    hydra.main(str(CONF), "config", version_base="1.3")(lambda config: None)()
