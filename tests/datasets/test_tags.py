"""A column of tags, in the ways that programs print a list."""

import json

import numpy as np
import pandas as pd
import pytest

from mltoolkit.datasets import load

ROWS = [["oak", "wet"], ["pine"], ["oak", "pine", "wet"], ["oak"], []]


def loaded(tmp_path, cells, **options):
    pd.DataFrame({"size": np.arange(len(cells)) + 0.5, "tags": cells}).to_csv(tmp_path / "a.csv", index=False)
    return load(tmp_path / "a.csv", **options)


def tags_of(data):
    return [[data.label_names[j] for j in np.flatnonzero(row)] for row in data.Y]


@pytest.mark.parametrize(
    "write",
    [
        str,
        json.dumps,
        ";".join,
        lambda tags: str(tuple(tags)),
        lambda tags: str(set(tags)),
        lambda tags: str(frozenset(tags)),
        lambda tags: str(np.array(tags, str)),
        lambda tags: repr(np.array(tags, str)),
        lambda tags: str(list(np.array(tags))),
        lambda tags: "[" + ", ".join(tags) + "]",
        lambda tags: "{" + ",".join(tags) + "}",
        lambda tags: "".join(f"<{tag}>" for tag in tags),
        lambda tags: "".join(f"|{tag}" for tag in tags) + "|",
        lambda tags: ", ".join(map(repr, tags)),
        lambda tags: f"c({json.dumps(tags)[1:-1]})" if tags else "character(0)",
    ],
)
def test_a_printed_list_is_read_as_that_list(tmp_path, write):
    assert tags_of(loaded(tmp_path, list(map(write, ROWS)))) == ROWS


@pytest.mark.parametrize("write", [str, json.dumps, lambda tags: str(np.array(tags, str))])
def test_any_character_survives_inside_a_listed_tag(tmp_path, write):
    rng, letters = np.random.default_rng(0), list("ab ,;|'\"\\[](){}<>:é😀\t")
    names = sorted({"x" + "".join(rng.choice(letters, 5)) + "z" for _ in range(40)})
    rows = [sorted(rng.choice(names, rng.integers(1, 12), replace=False).tolist()) for _ in range(60)]
    assert tags_of(loaded(tmp_path, list(map(write, rows)))) == rows


@pytest.mark.parametrize(
    "write",
    [
        str,
        lambda bits: str(np.array(bits)),
        lambda bits: str(np.array(bits, float)),
        lambda bits: str(np.array(bits, bool)),
        lambda bits: json.dumps([bool(bit) for bit in bits]),
        lambda bits: str([2 * bit - 1 for bit in bits]),
        lambda bits: " ".join(map(str, bits)),
        lambda bits: ",".join(map(str, bits)),
    ],
)
@pytest.mark.parametrize("width", [2, 12])
def test_a_vector_in_one_cell_gives_a_label_for_each_place(tmp_path, write, width):
    Y = np.random.default_rng(0).integers(0, 2, (9, width)).tolist()
    data = loaded(tmp_path, list(map(write, Y)))
    assert (data.Y.tolist(), data.label_names) == (Y, [f"tags[{j}]" for j in range(width)])


@pytest.mark.parametrize(
    "cells", [["[0, 3]", "[1]", "[0, 1]"], ["[0 3]", "[1]", "[0 1]"], ["0,3", "1", "0,1"]]
)
def test_the_numbers_of_labels_are_tags(tmp_path, cells):
    assert tags_of(loaded(tmp_path, cells)) == [["0", "3"], ["1"], ["0", "1"]]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["oak wet", "dry pine", "oak pine wet", "dry oak"], "tag_separator"),
        (["[oak wet]", "[oak]", "[wet]"], "tag_separator"),
        (["oak/wet", "oak", "wet"], "tag_separator"),
        (["oak + wet", "oak", "wet"], "tag_separator"),
        (["[oak][wet]", "[oak]"], "tag_separator"),
        (["Fruit (apple, pear)", "Nuts"], "tag_separator"),
        (["-", "oak"], "Give `blank`"),
        (["['oak', None]", "['wet']"], "has a gap"),
        (["oak;-", "wet"], "would give the label '-'"),
        (['[{"id": 1, "name": "oak"}]', "[]"], "holds objects"),
        (["{'oak': 0.9, 'wet': 0}", "{'oak': 0}"], "not a score"),
        (["oak:-1;wet:0", "oak:1;wet:1"], "mix 0 and -1"),
        (["oak:1;oak:0", "oak:1"], "two values"),
        (["{'id': 7}", "{'id': 8}"], "holds objects"),
        (["{'a': ['oak'], 'b': ['wet']}"], "holds objects"),
        (["[('oak', 0.9)]", "[]"], "not a score"),
        (["['oak', 'we", "['oak']"], "does not end"),
        (["[1 0 ... 1 1]", "[0 0 ... 1 1]"], "shortened"),
        (["[1, 0]", "[1, 0, 1]"], "vectors of 3 values"),
        (["[0.2, 0.8]", "[0.9, 0.1]"], "neither a list of tags nor a vector"),
        (["[2, 0, 0]", "[0, 1, 3]"], "neither a list of tags nor a vector"),
        (["[1, -1, 0]", "[1, 1, 0]"], "mix 0 and -1"),
    ],
)
def test_no_label_is_made_of_punctuation_or_of_a_combination(tmp_path, cells, cause):
    with pytest.raises(ValueError, match=f"line 2: .*{cause}"):
        loaded(tmp_path, cells)


def test_a_cell_is_never_run(tmp_path):
    code = f"[__import__('pathlib').Path({str(tmp_path / 'ran')!r}).touch()]"
    loaded(tmp_path, [code, "oak"], tag_separator=";")
    assert not (tmp_path / "ran").exists()


def test_names_of_several_words_stay_whole_with_a_notice(tmp_path, caplog):
    cells = ["Science Fiction", "Computer Science", "Art"]
    assert tags_of(loaded(tmp_path, cells)) == [[cell] for cell in cells]
    assert "tag_separator" in caplog.text


@pytest.mark.parametrize(
    ("cells", "separator", "rows"),
    [
        (["oak  wet", "oak"], " ", [["oak", "wet"], ["oak"]]),
        (["a, b;c", "c"], ";", [["a, b", "c"], ["c"]]),
        (["a b", "a", "b"], ";", [["a b"], ["a"], ["b"]]),
        (["a::b", "a"], "::", [["a", "b"], ["a"]]),
        ([3, 5], ",", [["3"], ["5"]]),
    ],
)
def test_a_given_separator_is_the_only_one(tmp_path, cells, separator, rows):
    assert tags_of(loaded(tmp_path, cells, tag_separator=separator)) == rows


def valued(tags):
    return {name: int(name in tags) for name in ("oak", "pine", "wet")}


@pytest.mark.parametrize("pair", ["{}-{}", "{}:{}", "{}: {}", "{} = {}"])
@pytest.mark.parametrize(("between", "words"), [(";", "01"), (", ", ("no", "Yes"))])
def test_a_name_with_a_value_is_one_label(tmp_path, pair, between, words):
    cells = [between.join(pair.format(name, words[bit]) for name, bit in valued(row).items()) for row in ROWS]
    assert tags_of(loaded(tmp_path, cells)) == ROWS


@pytest.mark.parametrize("kind", ["csv", "json", "parquet", "frame"])
@pytest.mark.parametrize(
    "write",
    [valued, lambda tags: dict.fromkeys(tags, True), lambda tags: {"choices": tags}],
    ids=["all names", "true names", "choices"],
)
def test_an_object_gives_its_tags_from_any_source(tmp_path, write, kind):
    source = pd.DataFrame({"size": np.arange(5) + 0.5, "tags": list(map(write, ROWS))})
    if kind != "frame":
        getattr(source, f"to_{kind}")(source := tmp_path / f"a.{kind}")
    assert tags_of(load(source)) == ROWS


@pytest.mark.parametrize(
    ("cells", "rows"),
    [
        (
            ["#oak #wet", "#c# #oak#pine", "#oak, #wet"],
            [["#oak", "#wet"], ["#c#", "#oak", "#pine"], ["#oak", "#wet"]],
        ),
        (["oak:1 wet:0", "oak:0 wet:1"], [["oak"], ["wet"]]),
        (['{"choices": ["oak", "wet"]}', "Home, Garden"], [["oak", "wet"], ["Home, Garden"]]),
        (["type-1;stage-0", "type-0", "type-1"], [["stage-0", "type-1"], ["type-0"], ["type-1"]]),
        (["year:2020;tier:1", "year:2021;tier:2"], [["tier:1", "year:2020"], ["tier:2", "year:2021"]]),
        (["Oak;OAK", "Oak;wet", "oak;WET"], [["Oak"], ["Oak", "wet"], ["Oak", "wet"]]),
        (["Am;AM", "Am"], [["AM", "Am"], ["Am"]]),
        (["oak;wet", "None"], [["oak", "wet"], []]),
        (["oak;None", "None"], [["None", "oak"], ["None"]]),
        (["EU;NA", "NA"], [["EU", "NA"], ["NA"]]),
    ],
)
def test_the_whole_column_decides_what_a_cell_means(tmp_path, cells, rows):
    assert tags_of(loaded(tmp_path, cells)) == rows


def test_a_test_file_takes_the_letter_case_of_the_training_file(tmp_path):
    test = pd.DataFrame({"size": [1.5, 2.5], "tags": ["OAK;wet", "OAK"]})
    data = loaded(tmp_path, ["oak", "Wet;oak"], test_path=test)
    assert (data.label_names, data.Y[2:].tolist()) == (["Wet", "oak"], [[1, 1], [0, 1]])
