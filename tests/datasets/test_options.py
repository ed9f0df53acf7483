"""The options that overrule a guess, and the refusals that name them."""

import struct
import zipfile

import numpy as np
import openpyxl
import pytest
from scipy.io import savemat

from mltoolkit.datasets import load

X, Y = np.array([[1.5, 20], [2.5, 35], [3.5, 10]]), np.array([[1, 0, 1], [0, 1, 0], [1, 1, 0]])
CLEAN = "size,age,tags\n1.5,20,oak|wet\n2.5,35,pine\n3.5,10,oak|pine\n"
ARFF = "@relation r\n@attribute size numeric\n{}\n@data\n{}\n"


def file(tmp_path, text, name="a.csv", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


def book(tmp_path, **sheets):
    made = openpyxl.Workbook()
    made.remove(made.active)
    for title, rows in sheets.items():
        sheet = made.create_sheet(title)
        for row in rows:
            sheet.append(row)
    made.save(tmp_path / "a.xlsx")
    return tmp_path / "a.xlsx"


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CLEAN.replace(",", "~"), {"separator": "~"}, "`separator`"),
        (CLEAN.partition("\n")[2], {"header": False, "labels": -1}, "header=false"),
        ("made,by,us\n" + CLEAN, {"header": 2}, "units or a second header"),
        (
            "size,cost,age,tags\n1.5,$3,20,oak|wet\n2.5,$4,35,pine\n3.5,$5,10,oak|pine",
            {"drop": "cost"},
            "cost",
        ),
        ("size,cost,age,tags\n1.5,$3,20,oak|wet\n2.5,$4,35,pine\n3.5,$5,10,oak|pine", {"drop": [1]}, "cost"),
    ],
)
def test_an_option_gives_the_clean_files_result(tmp_path, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        load(file(tmp_path, text), labels=options.get("labels"))
    data = load(file(tmp_path, text), **options)
    assert (data.X.tolist(), data.Y.tolist()) == (X.tolist(), Y.tolist())


@pytest.mark.parametrize(("decimal", "value"), [(",", 1.234), (".", 1234)])
def test_the_decimal_mark_settles_a_doubt(tmp_path, decimal, value):
    path = file(tmp_path, "size;tags\n1,234;oak\n2;wet\n")
    with pytest.raises(ValueError, match="`decimal`"):
        load(path)
    assert load(path, decimal=decimal).X[0, 0] == value


def test_a_given_decimal_mark_is_not_overruled_by_the_values(tmp_path):
    with pytest.raises(ValueError, match=r"line 2.*with `decimal` ','"):
        load(file(tmp_path, CLEAN), decimal=",")


def test_an_encoding_is_named_or_its_guess_is_announced(tmp_path, caplog):
    path = file(tmp_path, "size,tags\n1,дуб\n2,сосна\n", encoding="cp1251")
    assert load(path, encoding="cp1251").label_names == ["дуб", "сосна"]
    assert not caplog.text
    load(path)
    assert "`encoding`" in caplog.text
    with pytest.raises(ValueError, match="not text in utf-8"):
        load(path, encoding="utf-8")


def test_names_that_are_numbers_load_with_a_notice_that_header_silences(tmp_path, caplog):
    path = file(tmp_path, CLEAN.replace("size,age,tags", "400.5,401,kinds"))
    assert load(path, labels=-1, header=True).feature_names == ["400.5", "401"]
    assert not caplog.text
    assert load(path, labels=-1).X.tolist() == X.tolist()
    assert "header=false" in caplog.text


@pytest.mark.parametrize("choice", ["Data", "data", 1])
def test_a_later_sheet_is_named_in_the_refusal_and_can_be_chosen(tmp_path, choice):
    path = book(tmp_path, Notes=[["Read me"]], Data=[line.split(",") for line in CLEAN.splitlines()])
    with pytest.raises(ValueError, match=r"later sheet.*'Data'.*`sheet`"):
        load(path)
    assert load(path, sheet=choice).X.tolist() == X.tolist()
    with pytest.raises(ValueError, match=r"no sheet 2.*'Notes', 'Data'"):
        load(path, sheet=2)


def test_a_strict_workbook_is_called_so(tmp_path):
    with (
        zipfile.ZipFile(book(tmp_path, Data=[["a"]])) as usual,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as strict,
    ):
        for name in usual.namelist():
            old, new = (
                b"schemas.openxmlformats.org/officeDocument/2006",
                b"purl.oclc.org/ooxml/officeDocument",
            )
            strict.writestr(name, usual.read(name).replace(old, new))
    with pytest.raises(ValueError, match="strict OOXML"):
        load(tmp_path / "b.xlsx")


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("a.csv", CLEAN, {"sheet": "Data"}, "`sheet` does not apply to delimited text"),
        ("a.svm", "1 1:2\n", {"text": "x1"}, "`text` does not apply to LIBSVM"),
        ("a.arff", ARFF.format("@attribute y {0,1}", "1,1"), {"header": False}, "does not apply to ARFF"),
        ("a.csv", CLEAN, {"drop": "sise"}, "named in `drop`. Did you mean 'size'"),
        ("a.csv", CLEAN, {"text": 3}, "no position 3"),
        ("a.csv", CLEAN, {"text": "age", "drop": 1}, "both `text` and `drop`"),
        ("a.csv", CLEAN, {"text": "tags"}, "both a label and in `text`"),
        ("a.csv", CLEAN, {"labels": -1, "drop": "tags"}, "both a label and in `drop`"),
        ("a.csv", CLEAN, {"header": 0}, "`header` must be"),
        ("a.csv", CLEAN, {"header": 9}, "nothing in line 9"),
        ("a.csv", CLEAN, {"encoding": "rot13"}, "`encoding` must be"),
        ("a.csv", CLEAN, {"labels": "Y.csv"}, "neither a column nor a file"),
        ("a.csv", "x,a,b\n2,0,1\n", {"labels": -2, "tag_separator": ";"}, "for one column of tags"),
        ("a.csv", CLEAN.replace("\n", "\n-,-,\n", 1), {}, "line 2: looks like a row of units"),
        ("a.csv", CLEAN.replace("\n", "\ncm,years,list\n", 1), {}, "line 2: looks like a row of units"),
        ("a.csv", "x,a\n2,0\n3,1\n4,unknown\n", {"labels": -1}, "name it in `unknown`"),
        ("a.tsv", "So nice of you\t27\te1\nNo, it is not\t4,27\te2\nOh well\t27\te3\n", {}, "no header"),
        ("a.arff", ARFF.format("@attribute y hierarchical 1,1/1", "1,1"), {}, "hierarchical class"),
        ("a.arff", ARFF.format("@attribute y {0,1}\n@inputs size\n@outputs y", "1,1"), {}, "KEEL"),
        ("a.dat", ARFF.format("@attribute y {0,1}\n@inputs size\n@outputs y", "1,1"), {}, "KEEL"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, name, text, options, cause):
    with pytest.raises(ValueError, match=cause):
        load(file(tmp_path, text, name), **options)


def test_a_first_row_with_gaps_is_no_row_of_units(tmp_path):
    assert len(load(file(tmp_path, CLEAN.replace("\n", "\n-,NA,oak\n", 1))).X) == 4


def test_an_empty_column_gets_a_notice(tmp_path, caplog):
    load(file(tmp_path, "size,none,gap,tags\n1,,,oak\n2,,3,wet\n"))
    assert "left out 'none': it has no value at all." in caplog.text


def test_a_test_file_is_read_with_the_same_options_and_need_not_have_what_is_dropped(tmp_path):
    train = file(tmp_path, "cost~size~tags\n$3~1,5~a b\n$4~2~b\n")
    test = file(tmp_path, "tags~size\nb a~1,250\n", "b.csv")
    data = load(train, test_path=test, separator="~", decimal=",", tag_separator=" ", drop=0)
    assert (data.X.ravel().tolist(), data.Y.tolist()) == ([1.5, 2, 1.25], [[1, 1], [0, 1], [1, 1]])


def test_a_cell_array_is_called_so(tmp_path):
    savemat(tmp_path / "a.mat", {"X": np.array([X, X[:1]], object), "Y": Y})
    with pytest.raises(ValueError, match="'X' is a cell array"):
        load(tmp_path / "a.mat")


def element(kind, body):
    return struct.pack("<II", kind, len(body)) + body + bytes(-len(body) % 8)


def matrix(name, kind, data_type, values):
    shape = element(5, struct.pack("<ii", len(values), 1))
    flags = element(6, struct.pack("<II", kind, 0))
    return element(14, flags + shape + element(1, name) + element(data_type, values.tobytes()))


@pytest.mark.parametrize("name", [b"note", b"labels"])
def test_a_matlab_string_beside_the_matrices_is_passed_over(tmp_path, name):
    savemat(tmp_path / "a.mat", {"X": X, "Y": Y, "about": {"year": 2020}})
    reference = matrix(b"", 13, 6, np.array([0xDD000000, 2, 1, 1, 1, 1], "<u4"))
    names = b"".join(element(1, each) for each in (name, b"MCOS", b"string"))
    with (tmp_path / "a.mat").open("ab") as stream:
        stream.write(element(14, element(6, struct.pack("<II", 17, 0)) + names + reference))
        stream.write(matrix(b"", 9, 2, np.zeros(16, np.uint8)))
    assert load(tmp_path / "a.mat").Y.tolist() == Y.tolist()


@pytest.mark.parametrize("suffix", ["mat", "npz"])
def test_other_labels_in_a_file_get_a_notice(tmp_path, caplog, suffix):
    variables = {"data": X, "labels": Y, "noisy_labels": np.ones_like(Y), "num_labels": np.array([3])}
    path = tmp_path / f"a.{suffix}"
    savemat(path, variables) if suffix == "mat" else np.savez(path, **variables)
    assert load(path).Y.tolist() == Y.tolist()
    assert "ignored 'noisy_labels'." in caplog.text
