import csv
import gzip
import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from openpyxl.worksheet.filters import CustomFilter, CustomFilters, FilterColumn

from mltoolkit.datasets import load


@pytest.fixture
def text(tmp_path):
    def load_text(content, test=None, **options):
        (tmp_path / "a.csv").write_text(content, "utf-8")
        if test:
            (tmp_path / "b.csv").write_text(test, "utf-8")
        return load(tmp_path / "a.csv", test_path=test and tmp_path / "b.csv", **{"labels": -1, **options})

    return load_text


@pytest.mark.parametrize("seed", range(48))
def test_round_trip(tmp_path, seed):
    rng = np.random.default_rng(seed)
    n, delimiter = rng.integers(25, 60), [",", ";", "\t", "xlsx"][seed % 4]
    X = rng.normal(size=(n, 3)) * 10.0 ** rng.integers(-6, 6, size=3)
    X[rng.random(X.shape) < 0.1] = np.nan
    Y, colours = rng.integers(2, size=(n, 3)), rng.choice(['a, "b"', "grün", "x;y"], n)
    Y[0] = 1
    no, yes = [("0", "1"), ("-1", "+1"), ("no", "Yes"), ("FALSE", "TRUE")][rng.integers(4)]
    comma, tagged = delimiter != "xlsx" and rng.random() < 0.5, rng.random() < 0.4
    rows = [[" größe ", "b", "c", "colour", "doc_id", "note", *(["tags"] if tagged else "pqr")]]
    for i in range(n):
        numbers = ["" if np.isnan(v) else repr(v).replace(".", ",") if comma else v for v in X[i].tolist()]
        labels = ["|".join(np.array([*"pqr"])[Y[i] > 0])] if tagged else [yes if y else no for y in Y[i]]
        rows.append([*numbers, str(colours[i]), i, f"line {i}\nand more", *labels])
    rows[:0] = [["A title"] + [""] * rng.choice([0, len(rows[0]) - 1]), []][: rng.integers(3)]
    rows.insert(9, [""] * len(rows[-1]))
    if delimiter == "xlsx":
        path, book = tmp_path / "a.xlsx", openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        buffer, packed = io.StringIO(), rng.random() < 0.3
        csv.writer(buffer, delimiter=delimiter, lineterminator=rng.choice(["\n", "\r\n"])).writerows(rows)
        content = buffer.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
        path = tmp_path / ("a.csv.gz" if packed else "a.txt")
        path.write_bytes(gzip.compress(content) if packed else content)
    data = load(path, labels=None if tagged else ["r", "p", "q"])
    assert data.feature_names == ["größe", "b", "c", 'colour=a, "b"', "colour=grün", "colour=x;y"]
    assert (data.label_names, data.Y.tolist()) == (["p", "q", "r"], Y.tolist())
    np.testing.assert_allclose(data.X, np.c_[X, colours[:, None] == np.unique(colours)], rtol=1e-15)


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ("a;y\n1.234,5;0\n1.234;1", [1234.5, 1234]),
        ('a,y\n"1,234.5",0\n"1,234",1', [1234.5, 1234]),
        ("a;b;y\n1,234;0,5;0\n2;1;1", [1.234, 2]),
        ("a,y\n1.234,0\n2,1", [1.234, 2]),
        ("sep=;\na;y\n1\u00a0234,5;0\n−2;1", [1234.5, -2]),
        ("a,y\n12.5%,0\n1E+3,1", [0.125, 1000]),
        ("a,y,\nyes,0,\nNo,1,", [1, 0]),
        ("a,y\nNA,0\n#N/A,1\n?,1\n3,0", [np.nan, np.nan, np.nan, 3]),
        ("Exported,today\na,b,y\n1,5,0\n2,5,1", [1, 2]),
    ],
)
def test_spellings(text, content, values):
    np.testing.assert_array_equal(text(content).X[:, 0], values)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a;y\n1.234;0\n2;1", "line 2: 'a' is '1.234'.*thousands"),
        ('a,y\n2,0\n"1,234",1', "line 3: 'a' is '1,234'.*thousands"),
        ("a;y\n1.5;0\n2,5;1", "line 3.*one decimal mark"),
        ("a,y\n1,0\n2,1\n3o,1", "line 4: 'a' is '3o'"),
        ("a,y\n$1,0\n$2,1", r"line 2: 'a' is '\$1'"),
        ("a,y\ninf,0\n2,1", "line 2.*finite"),
        ("a,y\n1,0\n\n2,7", "line 4: the label 'y' is 7"),
        ("a,y\n1,yes\n2,no\n3,maybe", "line 4: the label 'y' is 'maybe'"),
        ("a,y\n1,0\n2,1\n3,2", "line 4: the label 'y' is 2"),
        ("a,y\n1,0\n2,-1\n3,1", "mix 0 and -1"),
        ("a,b,y\n1,2,0\n2,1\n3,4,1", "line 3: has 2 cells"),
        ("a,y\n1,0\n2,5,1\n3,1", "line 3: has 3 cells"),
        ('a,y\n1,0\n"2,1\n3,1', "line 3.*quote"),
        ("1.5,0\n2.5,1", "line 1.*column names"),
        ("red,1.5,0\nblue,2.5,1\nred,3,0", "line 1.*column names"),
        ("a,a,y\n1,2,0", "several columns named 'a'"),
        ("a,,c,y\n1,2,3,0", "after 'a' has no name"),
        ("a,y\n1,p;q\n2,p|q", "line 3.*separated by ';'"),
        ("a,y\n1,p\n2,q\n3,p q", "line 4.*one tag or several"),
        ("a,y\n", "rows of values"),
        ("", "column names"),
    ],
)
def test_what_is_doubtful_is_refused(text, content, message):
    with pytest.raises(ValueError, match=message):
        text(content)


def test_labels_must_be_named_unless_a_column_says_so(text):
    with pytest.raises(ValueError, match="Give `labels`"):
        text("a,b\n1,0", labels=None)


def test_what_pandas_writes(text, caplog):
    frame = pd.DataFrame(
        {"a": [0.5, 1, 2], "when": pd.date_range("2020", periods=3), "Labels": [["x y", "a"], [], ["a"]]}
    )
    data = text(frame.to_csv(), labels=None)
    assert (data.feature_names, data.label_names) == (["a"], ["Labels=a", "x y"])
    assert data.Y.tolist() == [[1, 1], [0, 0], [1, 0]]
    assert all(notice in caplog.text for notice in ("row index", "'when'", "1 row(s) have nothing"))


def test_a_test_file_is_read_by_the_training_files_columns(text, caplog):
    train = "size,kind,ok,tags\n1.5,1,y,p;q\n2,x,n,q\n3,z,n,r"
    data = text(train, "tags;extra;ok;kind;size\nr;?;n;1;7,5\nnew;!;n;2;8", labels="tags")
    assert data.X[3:].tolist() == [[7.5, 1, 0, 0, 0], [8, 0, 0, 0, 0]]
    assert (data.Y[3:].tolist(), data.n_train) == ([[0, 0, 0, 1], [1, 0, 0, 0]], 3)
    assert all(notice in caplog.text for notice in ("'kind' is '2'", "'new'"))
    with pytest.raises(ValueError, match="has no column 'size'"):
        text(train, "sise,kind,ok,tags\n1,x,y,p", labels="tags")


def test_workbooks(tmp_path, caplog):
    book = openpyxl.Workbook()
    for row in [["a", 2020, "y"], [1.234, "2,5", True], [2, "3", False]]:
        book.active.append(row)
    book.create_sheet("notes")
    book.save(tmp_path / "a.xlsx")
    data = load(tmp_path / "a.xlsx", labels="y")
    assert (data.X.tolist(), data.Y.tolist(), data.feature_names) == (
        [[1.234, 2.5], [2, 3]],
        [[1], [0]],
        ["a", "2020"],
    )
    assert "not 'notes'" in caplog.text
    book.active["A3"] = "=A2*2"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(ValueError, match="line 3: the formula in A3"):
        load(tmp_path / "a.xlsx", labels="y")


def test_values_that_look_alike(text):
    data = text("a,y\ncafé,0\ncafe\u0301,1\nCafé.,1\ntea,0")
    assert (data.feature_names, data.X[:, 1].tolist()) == (["a=café", "a=tea"], [0, 0, 0, 1])


def test_a_whole_number_written_as_a_float_matches_its_nominal_value(tmp_path):
    (tmp_path / "a.arff").write_text(
        "@relation r\n@attribute a {1,2,3}\n@attribute y {0,1}\n@data\n1,0\n2,1\n"
    )
    (tmp_path / "b.csv").write_text("a,y\n3.0,1\n1,0\n")
    data = load(tmp_path / "a.arff", test_path=tmp_path / "b.csv", labels=-1)
    assert data.X[2:].tolist() == [[0, 0, 1], [1, 0, 0]]


def test_a_sheet_that_is_filtered_by_text_is_read_whole(tmp_path):
    """This sets the floor of openpyxl."""
    book = openpyxl.Workbook()
    for row in [["a", "tags"], [1, "u"], [2, "v"]]:
        book.active.append(row)
    book.active.auto_filter.ref = "A1:B3"
    filters = CustomFilters(customFilter=[CustomFilter(operator="notEqual", val="v")])
    book.active.auto_filter.filterColumn.append(FilterColumn(1, customFilters=filters))
    book.active.row_dimensions[3].hidden = True
    book.save(tmp_path / "a.xlsx")
    assert load(tmp_path / "a.xlsx").Y.tolist() == [[1, 0], [0, 1]]
