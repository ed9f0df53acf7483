"""Arrow's reading of delimited text against Python's, which is slow and plain."""

import random

import pytest

from mltoolkit.datasets import load
from mltoolkit.datasets.readers.sheet import arrow, delimited

KINDS = [
    ["1.5", "-0.25", "1e-3", "+2.", ".5", "0.1000000000000000055511", "4.9E-324", "-0"],
    ["1", "007", "12", "9007199254740993", "+3"],
    ["1.234", "12.500", "7", "1.234e2"],
    ["1,5", "2,25", "3", "1,234"],
    ["1,234", "5"],
    ["0", "1", "1.0"],
    ["red", "Red", "a, b", 'say "x"', "two\nlines", "é"],
]
AWKWARD = [
    "",
    " ",
    "NA",
    "nan",
    "-nan",
    "?",
    "-",
    ".",
    "inf",
    "1e999",
    " 2 ",
    "5%",
    "1 000",
    "$5",
    "1_0",
    "0x1",
]
AWKWARD += ["yes", "−1", "\u00a03", "\x1c4", "٣", "Total", '3"', "\ufeff1", "1.5", "2,5", "nan(1)"]
OPTIONS = [{}, {}, {}, {"decimal": ","}, {"decimal": "."}, {"text": 0}, {"unknown": 0}, {"header": False}]


def random_sheet(rng):
    delimiter, n = rng.choice(",;\t|"), rng.choice([3, 12, 40])
    kinds = [
        *rng.choices(KINDS, [6, 3, 1, 1, 1, 1, 1], k=3),
        rng.choice([["0", "1"], ["a", "b"], ["1", "2", "3"]]),
    ]
    noise, end = rng.choice([0, 0.02, 0.1]), rng.choice(["", "", "", delimiter])

    def written(cell):
        needs_quotes = delimiter in cell or "\n" in cell or rng.random() < 0.05
        return rng.choice([""] * 9 + [" "]) + ('"' + cell.replace('"', '""') + '"' if needs_quotes else cell)

    rows = [[*rng.sample(["a", "b", "c", "d", "e", "id", "patient", "y"], 3), "tags"]]
    rows += [[rng.choice(AWKWARD if rng.random() < noise else kind) for kind in kinds] for _ in range(n)]
    lines = [delimiter.join(map(written, row)) + end for row in rows]
    lines.insert(rng.randrange(n), rng.choice(["", "", "", delimiter * 3, "a title"]))
    return "\n".join(lines) + rng.choice(["", "\n"])


def outcome(path, options):
    try:
        data = load(path, labels=-1, **options)
    except ValueError as error:
        return str(error)
    return data.checksum, data._origin


@pytest.mark.parametrize("seed", range(4))
def test_data_notices_and_refusals_equal_pythons(write, monkeypatch, seed):
    rng, parsed, parse = random.Random(seed), [], arrow._plain_numbers
    monkeypatch.setattr(arrow, "_plain_numbers", lambda column: parsed.append(parse(column)) or parsed[-1])
    cases = [(write(random_sheet(rng), f"{j}.csv"), rng.choice(OPTIONS)) for j in range(60)]
    fast = [outcome(*case) for case in cases]
    assert sum(map(bool, parsed)) > 60
    assert sum(isinstance(each, tuple) for each in fast) > 10
    monkeypatch.setattr(delimited, "unsplit", lambda *_: None)
    assert [outcome(*case) for case in cases] == fast


def test_a_long_file_has_the_same_columns_in_every_block(write, monkeypatch):
    rows = (f"{j % 977}.25,{'NA' if j > 8000 else j % 7},w{j // 3000},{j % 2}\n" for j in range(9000))
    path = write("a,b,c,y\n" + "".join(rows), "a.csv")
    fast = load(path, labels="y")
    monkeypatch.setattr(delimited, "unsplit", lambda *_: None)
    assert fast.checksum == load(path, labels="y").checksum
