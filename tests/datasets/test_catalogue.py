from pathlib import Path

import pytest
import yaml

from mltoolkit.datasets import CATALOGUE

CONFIGS = Path(__file__).parents[2] / "conf" / "dataset"


def test_python_and_the_command_line_scale_each_set_alike():
    configs = {path.stem: yaml.safe_load(path.read_text()) for path in CONFIGS.glob("*.yaml")}
    configured = {name: config["scaling"] for name, config in configs.items() if "path" not in config}
    assert {name: entry.scaling for name, entry in CATALOGUE.items()} == configured


@pytest.mark.parametrize("name", ["eurlex_sm", "eurlex_dc", "mediamill"])
def test_only_the_data_of_a_large_set_comes_from_git_lfs(name):
    data, xml = CATALOGUE[name].files
    assert xml.name == data.name.replace(".arff", ".xml")
    assert (data.url.split("/")[2], xml.url.split("/")[2]) == (
        "media.githubusercontent.com",
        "raw.githubusercontent.com",
    )
