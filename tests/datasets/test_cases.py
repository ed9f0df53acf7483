"""Small files of the kinds that readers get wrong, each with its right reading."""

import json
import os
from pathlib import Path

import pytest

from mltoolkit.datasets import load
from mltoolkit.datasets._matrices import dense

FOLDER = Path(os.environ.get("MLTOOLKIT_CASES", "no cases"))
CASES = json.loads((FOLDER / "cases.json").read_text()) if FOLDER.is_dir() else []
CAUSES = {
    "space_tags.csv": "tag_separator",
    "object_list.csv": "holds objects",
    "headerless_tags.csv": "header=false",
    "clus_hierarchical.arff": "hierarchical class",
    "mat_cells.mat": "cell array",
    "later_sheet.xlsx": "later sheet.*`sheet`",
    "stale_meka_count.arff": "count that can be trusted",
    "units_row_tags.csv": "row of units",
}


@pytest.mark.parametrize("case", CASES, ids=[case["file"] for case in CASES])
def test_a_case_loads_right_or_is_refused_for_its_cause(case, monkeypatch):
    monkeypatch.chdir(FOLDER)
    path, arguments = FOLDER / case["file"], case["arguments"]
    if case["file"] in CAUSES:
        assert not case["must_load"]
        with pytest.raises(ValueError, match=CAUSES[case["file"]]):
            load(path, **arguments)
        if "must_load_with" not in case:
            return
    data = load(path, **arguments, **case.get("must_load_with", {}))
    assert dense(data.X).tolist() == case["X"]
    assert [list(texts) for texts in data.text.values()] == ([case["text"]] if "text" in case else [])
    assert data.Y.tolist() == case["Y"]
    assert data.label_names == case.get("label_names", data.label_names)
