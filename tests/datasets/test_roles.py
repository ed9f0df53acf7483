"""What each column becomes by default: on the tables that mislead, and on ordinary ones."""

import numpy as np
import pandas as pd
import pytest

from experiments import describe
from mltoolkit.datasets import load
from mltoolkit.datasets._unlabelled import new_rows

N = 120
ROWS = np.arange(N)
SHUFFLED = np.random.default_rng(0).permutation(N)


def table(**columns):
    """Noise, sorted by its label."""
    size = np.random.default_rng(1).normal(size=N)
    return pd.DataFrame({**columns, "size": size, "tags": np.repeat(["oak", "oak;wet", "wet"], N // 3)})


@pytest.fixture
def loaded(tmp_path):
    def _loaded(columns, **options):
        table(**columns).to_csv(tmp_path / "a.csv", index=False)
        return load(tmp_path / "a.csv", **options)

    return _loaded


def partition(values):
    return pd.factorize(np.asarray(values))[0].tolist()


@pytest.mark.parametrize("name", ["index", "No.", "Nr", "#", "Row Number", "Unnamed: 0", "anything"])
@pytest.mark.parametrize("values", [ROWS, ROWS + 1, ROWS[::-1], ROWS + 1001, ROWS + ROWS // 9])
def test_a_count_of_the_rows_is_no_feature(loaded, name, values):
    data = loaded({name: values})
    assert (data.feature_names, data.groups) == (["size"], None)


@pytest.mark.parametrize("values", [SHUFFLED, ROWS % 40, 3 * ROWS])
def test_under_its_name_a_count_may_be_shuffled_or_start_again(loaded, values):
    assert loaded({"No.": values}).feature_names == ["size"]


def test_a_matrix_whose_count_was_left_out_takes_new_rows_of_its_own_width(tmp_path):
    np.savez(tmp_path / "a.npz", X=np.c_[ROWS, SHUFFLED / 7], Y=np.c_[ROWS % 2, ROWS < 9])
    data = load(tmp_path / "a.npz")
    np.save(tmp_path / "new.npy", [[500, 0.5]])
    rows = new_rows(tmp_path / "new.npy", data._columns, [], data._origin.options, {})
    assert (data.feature_names, rows.inputs.X.tolist()) == (["x1"], [[0.5]])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("index", SHUFFLED / 7),
        ("No", SHUFFLED % 4),
        ("age", ROWS // 3 + 20),
        ("year", ROWS + 1900),
        ("rank", SHUFFLED),
        ("patient", SHUFFLED % 2),
        ("user_type", SHUFFLED % 12),
        ("n_users", SHUFFLED % 30),
        ("group", SHUFFLED % 3),
        ("user", SHUFFLED * (SHUFFLED > 100)),
        ("humid", SHUFFLED % 30),
        ("session_length", SHUFFLED % 30),
    ],
)
def test_an_ordinary_column_stays_as_it_is(loaded, name, values, caplog):
    data = loaded({name: values})
    assert (data.feature_names, data.groups, caplog.text) == ([name, "size"], None, "")
    np.testing.assert_array_equal(data.X[:, 0], values)


@pytest.mark.parametrize("name", ["subject", "subject_id", "patient_id", "userId", "speaker", "Recording ID"])
@pytest.mark.parametrize("count", [2, 3, 60])
@pytest.mark.parametrize("form", ["{}", "p{}"])
def test_a_repeated_identifier_of_a_person_gives_the_groups(loaded, name, count, form):
    data = loaded({name: [form.format(each) for each in SHUFFLED % count + 1]})
    assert (data.feature_names, partition(data.groups)) == (["size"], partition(SHUFFLED % count))


def test_a_row_without_its_identifier_stands_alone(loaded):
    groups = loaded({"patient_id": np.where(ROWS < 2, np.nan, ROWS // 4)}).groups
    assert partition(groups)[:6] == [0, 1, 2, 2, 3, 3]


def test_another_identifier_is_nominal_below_ten_values(loaded):
    data = loaded({"category_id": SHUFFLED % 9})
    assert (data.feature_names[:-1], data.groups) == ([f"category_id={j}" for j in range(9)], None)
    np.testing.assert_array_equal(data.X[:, :9], np.eye(9)[SHUFFLED % 9])


def test_from_ten_values_on_it_has_two_readings(loaded):
    columns = {"category_id": SHUFFLED % 10}
    with pytest.raises(ValueError, match=r"`groups=category_id`.*`groups=false`"):
        loaded(columns)
    assert loaded(columns, groups=False).feature_names == ["category_id", "size"]
    assert partition(loaded(columns, groups="category_id").groups) == partition(SHUFFLED % 10)


def test_serial_numbers_are_an_identifier_under_any_name(loaded):
    with pytest.raises(ValueError, match="`groups=who`"):
        loaded({"who": [f"P{row // 3:03}" for row in ROWS]})


@pytest.mark.parametrize("inner", ["recording_id", "visit_id"])
def test_of_nested_identifiers_the_outer_one_gives_the_groups(loaded, inner):
    data = loaded({inner: ROWS // 2, "patient_id": ROWS // 6})
    assert (data.feature_names, partition(data.groups)) == (["size"], partition(ROWS // 6))


@pytest.mark.parametrize("other", ["speaker", "item_id"])
def test_identifiers_that_do_not_nest_are_refused(loaded, other):
    columns = {"patient_id": ROWS // 6, other: ROWS % 11}
    with pytest.raises(ValueError, match="groups"):
        loaded(columns)
    assert partition(loaded(columns, groups="patient_id").groups) == partition(ROWS // 6)


def test_an_identifier_that_only_copies_share_gives_the_groups():
    data = load(table(id=SHUFFLED).iloc[[*ROWS, 0, 1]])
    assert (data.feature_names, partition(data.groups)) == (["size"], [*ROWS, 0, 1])


def test_with_a_test_file_the_split_stands_and_the_overlap_is_reported(caplog):
    frame = table(subject_id=ROWS // 8)
    data = load(frame[:100], test_path=frame[100:])
    assert (data.feature_names, data.n_train, len(data.Y)) == (["size"], 100, N)
    assert "1 value(s) of 'subject_id', in 4 row(s), are also in the training file" in caplog.text


def test_the_groups_of_an_npz_file_are_used_only_if_named(tmp_path):
    np.savez(path := tmp_path / "a.npz", X=np.c_[SHUFFLED / 7], Y=np.c_[ROWS % 2, ROWS < 9], groups=ROWS // 4)
    assert load(path).groups is None
    assert partition(load(path, groups="groups").groups) == partition(ROWS // 4)


@pytest.mark.parametrize(
    ("form", "is_prose"),
    [
        ("the brook runs dry {}", True),
        ("Printer does not work {}", True),
        ("今天天气很好{}", True),
        ("नदी सूख गई {}", True),
        ("dry brook{}", False),
        ("天气好{}", False),
        ("Anna Maria Berg{}", False),
        ("Ludwig van der Berg{}", False),
        ("{} Mill Road, Leeds", False),
        ("Lange Straße {}, 10115 Berlin", False),
        ("C:\\My Files\\field trip\\photo {}.jpg", False),
        ("https://example.org/a/{}", False),
    ],
)
def test_prose_beside_a_number_is_used_but_names_addresses_and_paths_are_not(loaded, form, is_prose):
    texts = [form.format(row) for row in ROWS]
    data = loaded({"about": texts})
    assert data.feature_names == ["size"]
    assert {name: list(each) for name, each in data.text.items()} == ({"about": texts} if is_prose else {})
    assert list(loaded({"about": texts}, text="about").text) == ["about"]


def test_a_few_long_answers_are_nominal(loaded):
    data = loaded({"answer": np.resize(["I do not agree", "I agree with it"], N)})
    assert (data.text, data.X.shape[1]) == ({}, 3)


@pytest.mark.parametrize("suffix", ["csv", "svm"])
def test_a_label_that_only_the_test_file_has_is_in_the_truth(write, suffix):
    train, test = {
        "csv": ("x,tags\n1.5,a\n2.5,a;b\n", "x,tags\n3.5,a;c\n"),
        "svm": ("1 1:1.5\n1,2 1:2.5\n", "1,3 1:3.5\n"),
    }[suffix]
    data = load(write(train, f"a.{suffix}"), test_path=write(test, f"b.{suffix}"))
    assert data.Y.tolist() == [[1, 0, 0], [1, 1, 0], [1, 0, 1]]


def test_describe_gives_each_decision_with_its_reason(loaded, tmp_path, capsys):
    loaded({"Nr": ROWS, "userId": ROWS // 4, "about": [f"one more row {j}" for j in ROWS]})
    describe.main([f"dataset={tmp_path / 'a.csv'}"])
    lines = capsys.readouterr().out.partition("What became of each column\n")[2].splitlines()
    assert dict(line.split(None, 1) for line in lines) == {
        "tags": "tags: 2 labels",
        "Nr": "left out: it counts the rows",
        "about": "text, weighted by its terms: it holds prose",
        "userId": "the groups: a repeated identifier of a person or a recording, with 30 values",
        "size": "a feature: it holds numbers or truth values",
    }
