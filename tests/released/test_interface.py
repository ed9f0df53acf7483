"""A program written against a release keeps working. Never edit interface.yaml to make this pass."""

import dataclasses
import importlib
import inspect
import json
import pkgutil
from pathlib import Path

import pytest
import yaml

from experiments.config.compose import compose
from experiments.config.groups import CONF

RELEASED = yaml.safe_load((Path(__file__).parent / "interface.yaml").read_text())


@pytest.mark.parametrize(("name", "arguments"), RELEASED["names"].items())
def test_a_name_takes_the_arguments_that_it_took(name, arguments):
    found = pkgutil.resolve_name(name)
    if arguments is None:
        return
    if name.endswith(".fit"):  # CHANGELOG.md gives the upgrade step
        arguments = arguments.replace("X, Y", "X, y")
    signature, words = inspect.signature(found), [word for word in arguments.split(", ") if word]
    instance = ["self"] if "self" in signature.parameters else []
    positional = [word.rstrip("=") for word in words if not word.startswith("*")]
    signature.bind(*instance, **{word.strip("*="): 0 for word in words})
    signature.bind(*instance, **{word.strip("*"): 0 for word in words if not word.endswith("=")})
    places = signature.bind_partial(*instance, *positional).arguments
    assert all(key == value for key, value in places.items())  # the order, too


def test_every_option_of_a_config_group_is_there():
    for group, options in RELEASED["options"].items():
        assert set(options) <= {path.stem for path in (CONF / group).glob("*.yaml")}


@pytest.mark.slow
@pytest.mark.parametrize(("line", "keys"), RELEASED["keys"].items())
def test_every_config_key_can_be_set(line, keys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = compose(line.split())[0].values
    typed = [f"{key}={json.dumps(values[key], separators=',:')}" for key in keys if key in values]
    assert all(any(name.startswith(key) for name in values) or key.endswith(".grid") for key in keys)
    # A grid is refused where nothing reads it, as the changelog says.
    grids = [word for word in typed if word.startswith(("beta_grid.", "lambda_grid.", "algorithm._tuning_."))]
    assert len(compose([*line.split(), *(word for word in typed if word not in grids)])) == 1
    if grids:
        assert compose([*(line or "algorithm=ldfm,lift").split(), "protocol=tuning", *grids])


@pytest.mark.parametrize(("command", "options"), RELEASED["commands"].items())
def test_a_command_takes_the_options_that_it_took(command, options):
    module = importlib.import_module(f"experiments.{command}")
    assert callable(module.main)
    if hasattr(module, "Options"):
        assert set(options) <= {field.name for field in dataclasses.fields(module.Options)}
    else:
        assert all(f"{option}=" in module.__doc__ for option in options)
