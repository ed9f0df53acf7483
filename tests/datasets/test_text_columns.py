"""Columns of raw text in files."""

import csv
import io

import pandas as pd
import pytest

from mltoolkit.datasets import load

TEXTS = [
    '"Great" film, I think',
    "Ça va; très bien | ou non",
    "it was 3,5 or so",
    '12" of snow fell here',
    "NA",
]
TAGS = ["fun", "fun|sad", "sad", "sad", "fun"]


def sheet(delimiter=",", ending="\n", **columns):
    buffer = io.StringIO()
    columns = {"body": TEXTS, **columns, "tags": TAGS}
    csv.writer(buffer, delimiter=delimiter, lineterminator=ending).writerows(
        [list(columns), *zip(*columns.values(), strict=True)]
    )
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        *(sheet(delimiter).encode() for delimiter in ",;\t"),
        *(sheet().encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-32", "cp1252")),
        sheet(ending="\r\n").encode(),
        sheet(ending="\r").encode(),
        ("Reviews of 2020\n\n" + sheet(ending="\n\n")).encode(),
        sheet().replace("Ç", "C\u0327").encode(),
        "\n".join(map("\t".join, [("body", "tags"), *zip(TEXTS, TAGS, strict=True)])).encode(),
    ],
    ids=range(12),
)
def test_a_file_of_nothing_but_text_is_used_however_it_was_saved(tmp_path, caplog, content):
    (tmp_path / "a.csv").write_bytes(content)
    data = load(tmp_path / "a.csv")
    assert (data.X.shape, data.text["body"].tolist()) == ((5, 0), TEXTS)
    assert data.checksum == load(pd.DataFrame({"body": TEXTS, "tags": TAGS})).checksum
    assert "'body' is read as text" in caplog.text


def test_unquoted_tab_separated_rows_are_not_merged_by_their_quotes(tmp_path):
    texts = ['"It opens a quote here', "and goes on for long", 'till it is closed here"']
    (tmp_path / "a.tsv").write_text("body\ttags\n" + "".join(f"{text}\ta\n" for text in texts))
    assert load(tmp_path / "a.tsv").text["body"].tolist() == texts


def test_identifiers_and_dates_are_not_taken_for_the_text(tmp_path):
    (tmp_path / "a.csv").write_text(sheet(id=range(5), when=[f"{day} March 2020" for day in range(1, 6)]))
    assert list(load(tmp_path / "a.csv").text) == ["body"]


def test_a_test_file_has_the_training_files_text(tmp_path):
    (tmp_path / "a.csv").write_text(sheet())
    (tmp_path / "b.csv").write_text("tags,body\nfun,12\n")
    assert load(tmp_path / "a.csv", test_path=tmp_path / "b.csv", part="test").text["body"].tolist() == ["12"]


def test_an_arff_string_is_text(tmp_path):
    header = "@relation 'r: -C -1'\n@attribute body string\n@attribute y {0,1}\n@data\n"
    (tmp_path / "a.arff").write_text(header + "'it\\'s a day',1\n?,0\n{0 'one more',1 1}\n")
    assert load(tmp_path / "a.arff").text["body"].tolist() == ["it's a day", "", "one more"]
