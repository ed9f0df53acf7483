"""Hydra's flags that show something and run nothing: --cfg, --info, --help and the like."""

import argparse
import sys
from typing import Any

import hydra
from omegaconf import OmegaConf

from experiments.config.cli import unknown
from experiments.config.compose import compose
from experiments.config.groups import CONF
from experiments.config.overrides import CommandLine, as_override
from experiments.config.schema import Config
from experiments.config.setting import Setting, lookup

_AS_TYPED = {"--hydra-help", "--version", "-sc", "--shell-completion"}
_FLAGS = {"-h", "--help", "-c", "--cfg", "-i", "--info", *_AS_TYPED}


def asks_to_show(arguments: list[str]) -> bool:
    return any(argument.partition("=")[0] in _FLAGS for argument in arguments)


def show_config(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m experiments.run", add_help=False, allow_abbrev=False)
    parser.add_argument("--help", "-h", action="store_true")
    parser.add_argument("--cfg", "-c", choices=["job", "hydra", "all"])
    parser.add_argument("--info", "-i", nargs="?", const="all")
    parser.add_argument("--package", "-p")
    parser.add_argument("--resolve", action="store_true")
    flags, rest = parser.parse_known_args(arguments)
    # Without a key to show, --help is spared the numerical stack that composing imports.
    if not _AS_TYPED & set(rest) and (not flags.help or any("=" in word for word in rest)):
        settings = compose(rest)
        if flags.cfg == "job" and not flags.help:
            return print(_as_yaml(settings, flags.package), end="")
        if len(settings) > 1:
            print("This shows the sweep's first setting; --cfg job shows them all.", file=sys.stderr)
        given = [f"--{name}" + f"={text}" * (text is not True) for name, text in vars(flags).items() if text]
        arguments = given + _overrides(settings[0], CommandLine.of(rest))
    sys.argv[1:] = arguments
    return hydra.main(str(CONF), "config", version_base="1.3")(lambda config: None)()


def _overrides(setting: Setting, line: CommandLine) -> list[str]:
    """A setting as a command line that Hydra alone can compose."""
    alone = CommandLine.of(setting["arguments"])
    values = {key: lookup(setting.config, key, ...) for key in {**alone.values, **line.values}}
    return [
        *line.for_hydra(),
        *(f"{group}='{name}'" for group, name in setting["choices"].items()),
        *(f"~{key}" for key in alone.removed if key in line.removed),
        *(
            f"++{key}={as_override(value)}"
            for key, value in values.items()
            if value is not ... and key not in setting["choices"]
        ),
    ]


def _as_yaml(settings: list[Setting], package: str | None) -> str:
    """One document per setting. An axis that does not reach a setting does not repeat it."""
    documents = []
    for setting in settings:
        shown: Any = {key: setting[key] for key in Config.__annotations__}
        title = " ".join(f"{group}={name}" for group, name in setting["choices"].items())
        if package and package != "_global_":
            shown, title = lookup(shown, package, ...), f"@package {package}"
        if shown is not ...:
            text = OmegaConf.to_yaml(shown) if isinstance(shown, dict | list) else f"{shown}\n"
            documents.append(f"# {title}\n{text}")
    if not documents:
        raise unknown("package", str(package), {*Config.__annotations__, *settings[0].values})
    return "---\n".join(dict.fromkeys(documents))
