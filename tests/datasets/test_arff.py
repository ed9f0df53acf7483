import bz2
import gzip

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from mltoolkit.datasets import _file, load

HEADER = """@relation 'demo: -C -2'
@attribute größe numeric
@attribute colour {red,'dark, blue'}
@attribute a {0,1}
@attribute b {YES,NO}
@data
"""
TEXT = HEADER + "1.5,red,1,NO\n-2e1,'dark, blue',0,YES\n"


def dense(X):
    return X.toarray() if sparse.issparse(X) else X


SPELLINGS = {
    "plain": TEXT,
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "bom": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "windows-1252": TEXT.encode("cp1252"),
    "gzip": gzip.compress(TEXT.encode()),
    "bzip2": bz2.compress(TEXT.encode()),
    "case": TEXT.replace("@attribute", "@ATTRIBUTE").replace("@data", "@Data").replace("numeric", "REAL"),
    "double quotes": TEXT.replace("'", '"'),
    "comments": "% it's a set\n" + TEXT.replace("\n", " % it's 5%, or {so}\n\n"),
    "tabs in the header": TEXT.replace("@attribute ", "\t@attribute\t").replace(" {", "\t{"),
    "no space before the levels": TEXT.replace(" {", "{"),
    "tabs": HEADER + "1.5\tred\t1\tNO\n-2e1\t'dark, blue'\t0\tYES",
    "spaces and trailing commas": HEADER + " 1.5 , red,\t1, NO,\n'-20', 'dark, blue' ,0,YES ,,",
    "weights": HEADER + "1.5,red,1,NO,{.5}\n{0 -20,1 'dark, blue'}, {0.5}",
    "sparse": HEADER + "{0 1.5,2 1,3 NO}\n{ 1 'dark, blue' , 0\t-20, }",
    "sparse with tabs": HEADER + "{0 1.5\t2 1\t3 NO}\n{0 -20\t1 'dark, blue'}",
    "levels as floats": HEADER + "1.5,red,1.0,NO\n-20,'dark, blue',0.0,YES",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_set(spelling, write):
    data = load(write(SPELLINGS[spelling]))
    assert_array_equal(dense(data.X), [[1.5, 1, 0], [-20, 0, 1]])
    assert_array_equal(data.Y, [[1, 0], [0, 1]])
    assert data.feature_names == ["größe", "colour=red", "colour=dark, blue"]
    assert data.label_names == ["a", "b"]


def test_bare_question_mark_is_missing_and_quoted_one_is_text(write):
    text = "@attribute x real\n@attribute c {'?',O'Neil,'5%'}\n@attribute y {0,1}\n@data\n"
    data = load(write(text + "?,'?',1\n1,?,0\n2,O'Neil,0 % it's\n3,'5%',1"), labels=-1)
    assert_array_equal(data.X, [[np.nan, 1, 0, 0], [1, np.nan, np.nan, np.nan], [2, 0, 1, 0], [3, 0, 0, 1]])
    assert data.feature_names == ["x", "c=?", "c=O'Neil", "c=5%"]


def test_shape_comes_from_the_header(write):
    text = "@attribute x real\n@attribute f {1,0}\n@attribute y {0,1}\n@attribute z {0,1}\n@data\n"
    data = load(write(text + "{0 2,1 0,2 1}\n{}"), labels=-2)
    assert_array_equal(data.X.toarray(), [[2, 0], [0, 1]])
    assert_array_equal(data.Y, [[1, 0], [0, 0]])
    assert load(write(text + "{}"), labels=-2).Y.tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,red,1", "3 values, but the header declares 4"),
        ("1,5,red,1,NO", "5 values"),
        ("1;red;1;NO", "with commas"),
        (",red,1,NO", "'größe' is '', which is not a finite number"),
        ("1_0,red,1,NO", "not a finite number"),
        ("1e999,red,1,NO", "not a finite number"),
        ("'?',red,1,NO", "not a finite number"),
        ("1,green,1,NO", "'colour' is 'green', which is not among 'red'"),
        ("1,'red,1,NO", "quote does not end"),
        ("{4 1}", "index 4 is beyond"),
        ("{0 1,2 1,0 2}", "index 0 occurs twice"),
        ("{-1 1}", "not a sparse entry"),
        ("{0 1,2}", "not a sparse entry"),
        ("{99999999999999999999 1}", "not a sparse entry"),
        ("{0 1,2 1", "does not end with }"),
        ("1,red,1,NO\0", "binary data"),
    ],
)
def test_bad_row_is_named_with_its_line(row, message, write):
    with pytest.raises(ValueError, match=rf"set\.arff, line 10: .*{message}"):
        load(write(f"{TEXT}\n{row}\n1,red,1,NO\n"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "ends before its @data"),
        (HEADER, "has no rows"),
        ("x,y\n1,0\n", "line 1: expected `@attribute"),
        (TEXT.replace("@attribute a", "@attribute b"), "line 5: .*'b' is declared twice"),
        (TEXT.replace("numeric", "relational"), "line 2: .*unsupported type"),
        (TEXT.replace("größe", "my size"), "line 2: .*quote a name"),
        (TEXT.replace("{0,1}", "{0,1,0}"), "line 4: .*repeat"),
        (gzip.compress(TEXT.encode())[:-12], "cut short"),
        (b"BZh9 nonsense", "damaged"),
        (b"\x81\x8d", "not text"),
    ],
    ids=range(10),
)
def test_bad_file_is_named(content, message, write):
    with pytest.raises(ValueError, match=rf"set\.arff.*{message}"):
        load(write(content))


@pytest.mark.parametrize(
    ("limit", "value"),
    [("MAX_BYTES", 99), ("MAX_LINE_LENGTH", 30), ("MAX_COLUMNS", 3), ("MAX_ROWS", 1), ("MAX_VALUES", 5)],
)
def test_limits(limit, value, write, monkeypatch):
    monkeypatch.setattr(_file, limit, value)
    with pytest.raises(ValueError, match=f"limit of {value} "):
        load(write(gzip.compress(TEXT.encode()), "set.arff.gz"))


def quoted(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"


def as_sparse(cells, defaults):
    return "{" + ",".join(f"{j} {cell}" for j, cell in enumerate(cells) if cell != defaults[j]) + "}"


@pytest.mark.parametrize("is_sparse", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_round_trip(seed, is_sparse, write, monkeypatch):
    monkeypatch.setattr("mltoolkit.datasets.readers.arff.reader._BLOCK_VALUES", 50)
    rng = np.random.default_rng(seed)
    n, d, q = rng.integers(1, 40), rng.integers(1, 8), rng.integers(1, 5)
    names = [f"{j}" + "".join(rng.choice(list("ab '\"\\,%{}?é\n"), 6)) for j in range(d + q + 3)]
    names, levels = names[:-3], names[-3:]
    numbers = rng.choice([0, 1, np.nan], (n, d), p=[0.5, 0.4, 0.1]) * rng.normal(size=(n, d)) + 0.0
    codes, Y = rng.integers(3, size=n), rng.integers(2, size=(n, q))
    lines = [f"@relation 'r: -C {q}'", *(f"@attribute {quoted(name)} {{1,0}}" for name in names[:q])]
    lines.append(f"@attribute kind {{{','.join(map(quoted, levels))}}}")
    lines += [*(f"@attribute {quoted(name)} numeric" for name in names[q:]), "@data"]
    for y, code, x in zip(Y, codes, numbers.tolist(), strict=True):
        cells = [*map(str, y), quoted(levels[code]), *(repr(value).replace("nan", "?") for value in x)]
        defaults = ["1"] * q + [quoted(levels[0])] + ["0.0"] * d
        lines.append(as_sparse(cells, defaults) if is_sparse else ",".join(cells))

    data = load(write("\n".join(lines)))
    assert sparse.issparse(data.X) == is_sparse
    assert_array_equal(dense(data.X), np.hstack([np.eye(3)[codes], numbers]))
    assert_array_equal(data.Y, Y)
    assert data.label_names == names[:q]
    assert data.feature_names == [f"kind={level}" for level in levels] + names[q:]
