"""Small files that ask for much memory. One process reads them all, under a cap."""

import bz2
import gzip
import io
import json
import struct
import subprocess
import sys
import zipfile
import zlib

import h5py
import numpy as np
import openpyxl
import pytest
from scipy import sparse
from scipy.io import savemat

from mltoolkit.datasets import load

READER = """
import json, pathlib, resource, sys
import bs4, h5py, openpyxl, pandas, scipy.io
from mltoolkit import datasets, load_model
from mltoolkit.models.trusted import trusted_types

trusted_types()
cap = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 200 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
outcomes = {}
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        loaded = load_model(path) if path.suffix == ".model" else datasets.load(path).X.shape
        outcomes[path.name] = str(loaded)
    except (ValueError, MemoryError) as error:
        outcomes[path.name] = repr(error)
print(json.dumps(outcomes))
"""
EXPECTED = {
    "features.xc": "columns for a file of",
    "labels.xc": "label values for a file of",
    "index.svm": "columns for a file of",
    "wide.npz": "rows or columns in 'X' for a file of",
    "less_wide.npz": "columns for a file of",
    "header.npz": "holds fewer values",
    "names.npz": "has 0 names for 2 columns",
    "bzip2.npz": "another method than deflate",
    "twice.npz.gz": "bytes, decompressed for a file of",
    "note.xlsx": "(3000, 1)",
    "far.xlsx": "cells for a file of",
    "tall.mat": "rows or columns in 'X' for a file of",
    "labels.mat": "label values for a file of",
    "unwritten.mat": "values in 'X' for a file of",
    "twice.mat.gz": "bytes, decompressed for a file of",
    "spaces.arff.bz2": "bytes, decompressed for a file of",
    "rows.arff.gz": "lines for a file of",
    "levels.arff": "nominals are coded for a file of",
    "rows.csv.gz": "lines for a file of",
    "columns.csv.gz": "columns for a file of",
    "tags.csv.gz": "label values for a file of",
    "copies.model": "uses 0.npy more than once",
    "members.model": "arrays unpack to",
    "bzip2.model": "another method than deflate",
    "header.model": "holds fewer values",
    "rows.model": "holds no list",
}


def npy(array=None, shape=None):
    """An array's bytes, or only a header that states the shape."""
    content = io.BytesIO()
    if shape:
        np.lib.format.write_array_header_1_0(
            content, {"descr": "<f8", "fortran_order": False, "shape": shape}
        )
    else:
        np.save(content, array)
    return content.getvalue()


def zipped(members, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def model(tree, arrays, method=zipfile.ZIP_DEFLATED):
    members = {f"{number}.npy": array for number, array in enumerate(arrays)}
    return zipped({"model.json": json.dumps({"format": 1, "model": tree}), **members}, method)


def workbook(path, n_rows, far=()):
    book = openpyxl.Workbook()
    book.active.append(["a", "tags"])
    for row in range(n_rows):
        book.active.append([row % 2, "uv"[row % 2]])
    for cell in far:
        book.active[cell] = "checked"
    book.save(path)
    return path


def write_files(folder):
    Y, zeros = npy(np.eye(2)), npy(np.zeros(2**21))
    savemat(header := io.BytesIO(), {})
    variable = zlib.compress(struct.pack("<II", 14, 2**24) + bytes(2**24))
    levels = ",".join(f"v{j}" for j in range(10_000))
    arff = "@relation 'r: -C -1'\n@attribute a {}\n@attribute y {{0,1}}\n@data\n".format
    contents = {
        "features.xc": b"1 9999999 1\n0 1:1\n",
        "labels.xc": b"900 2 999999\n" + b"0 1:1\n" * 900,
        "index.svm": b"0 9999990:1\n",
        "header.npz": zipped({"X.npy": npy(shape=(10**5, 10**4)), "Y.npy": Y}),
        "names.npz": zipped({"X.npy": Y, "Y.npy": Y, "feature_names.npy": npy(shape=(10**9, 0))}),
        "bzip2.npz": zipped({"X.npy": Y, "Y.npy": Y}, zipfile.ZIP_BZIP2),
        "twice.npz.gz": gzip.compress(zipped({"X.npy": zeros, "Y.npy": zeros})),
        "twice.mat.gz": gzip.compress(header.getvalue() + struct.pack("<II", 15, len(variable)) + variable),
        "spaces.arff.bz2": bz2.compress(b" " * 2**20) * 1000,
        "rows.arff.gz": gzip.compress(arff("real").encode() + b"{}\n" * 2_000_000),
        "levels.arff": (arff(f"{{{levels}}}") + "v0,1\n" * 40_000).encode(),
        "rows.csv.gz": gzip.compress(b"a,tags\n" + b"1,u\n" * 2_000_000),
        "columns.csv.gz": gzip.compress(b"a," * 2_000_000),
        "tags.csv.gz": gzip.compress(("a,tags\n1," + levels.replace(",", ";") + "\n1,v0" * 40_000).encode()),
        "copies.model": model([{"array": 0}] * 1000, [zeros]),
        "members.model": model([{"array": j} for j in range(5)], [zeros] * 5),
        "bzip2.model": model({"array": 0}, [Y], zipfile.ZIP_BZIP2),
        "header.model": model({"array": 0}, [npy(shape=(2 * 10**9,))]),
        "rows.model": model({"tuple": {"array": 0}}, [npy(shape=(10**9, 0))]),
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    for name, width in [("wide.npz", 10**8), ("less_wide.npz", 9_999_990)]:
        np.savez(
            folder / name, X_data=[1.0], X_indices=[0], X_indptr=[0, 1, 1], X_shape=[2, width], Y=np.eye(2)
        )
    workbook(folder / "note.xlsx", 3000, ["XFD1"])
    book = openpyxl.Workbook()
    for row in range(1, 2601):
        book.active.cell(row, 16384, 1)
    book.save(folder / "far.xlsx")
    for name, (n, q) in {"tall.mat": (10**8, 1), "labels.mat": (10**6, 900)}.items():
        savemat(folder / name, {"X": sparse.csc_array((n, 2)), "Y": sparse.csc_array((n, q))})
    with h5py.File(folder / "unwritten.mat", "w") as file:
        file.create_dataset("X", (30_000, 30_000), "f8", chunks=True)
        file.create_dataset("Y", (2, 30_000), "f8", chunks=True)


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    write_files(folder := tmp_path_factory.mktemp("limits"))
    command = [sys.executable, "-c", READER, folder]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=120).stdout)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize("name", EXPECTED)
def test_a_small_file_is_refused_or_stays_small(name, outcomes):
    assert EXPECTED[name] in outcomes[name]


def test_files_that_pack_as_well_as_deflate_can_still_load(tmp_path):
    variables = {"X": np.zeros((2000, 1000)), "Y": np.ones((2000, 2))}
    np.savez_compressed(tmp_path / "a.npz", **variables)
    savemat(tmp_path / "a.mat", variables, do_compression=True)
    for path in tmp_path.iterdir():
        assert path.stat().st_size < variables["X"].nbytes / 900
        assert load(path).X.shape == (2000, 1000)


def test_a_small_test_file_may_be_as_wide_as_its_training_file(write, monkeypatch):
    monkeypatch.setattr("mltoolkit.datasets._file._ANY_LENGTH", 10)
    train, test = write("50 200 1\n" + "0 1:1\n" * 50, "a.xc"), write("1 200 1\n0 1:1\n", "b.xc")
    assert load(train, test_path=test).X.shape == (51, 200)
    with pytest.raises(ValueError, match="columns for a file of 14 bytes"):
        load(test)


@pytest.mark.parametrize("cell", ["XFD1", "D3"])
def test_a_note_beside_the_table_changes_nothing(cell, tmp_path, caplog):
    clean, noted = workbook(tmp_path / "a.xlsx", 4), workbook(tmp_path / "b.xlsx", 4, [cell])
    assert load(noted).checksum == load(clean).checksum
    assert "left out 'checked'" in caplog.text
