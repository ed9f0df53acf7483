from pathlib import Path

import yaml

from mltoolkit.datasets import CATALOGUE

CONFIGS = Path(__file__).parents[2] / "conf" / "dataset"


def test_python_and_the_command_line_scale_each_set_alike():
    configured = {path.stem: yaml.safe_load(path.read_text())["scaling"] for path in CONFIGS.glob("*.yaml")}
    del configured["file"]
    assert {name: entry.scaling for name, entry in CATALOGUE.items()} == configured
