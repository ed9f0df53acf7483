"""The papers' own figures."""

import csv
from functools import cache
from pathlib import Path


def _rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((Path(__file__).parent / "papers" / name).read_text("utf-8").splitlines()))


@cache
def lsdm() -> dict[tuple[str, str, str], float]:
    """By data set, algorithm and metric."""
    return {
        (row["dataset"], row["algorithm"], row["metric"]): float(row["mean"])
        for row in _rows("lsdm_tables_3_4.csv")
    }


@cache
def lsdm_friedman() -> dict[str, tuple[float, float]]:
    return {
        row["metric"]: (float(row["friedman_f"]), float(row["critical_value"]))
        for row in _rows("lsdm_table_5.csv")
    }


@cache
def ldfm_reconstruction() -> dict[tuple[str, str], float]:
    rows = _rows("ldfm_table_2.csv")
    return {(row["dataset"], name): float(row[name]) for row in rows for name in row if name != "dataset"}


@cache
def ldfm_missing() -> dict[tuple[str, str, float, str], float]:
    """By data set, "base" or "ldfm", the missing share and metric."""
    rows = _rows("ldfm_table_3.csv")
    return {
        (row["dataset"], row["algorithm"], float(row["missing"]), row["metric"]): float(row["value"])
        for row in rows
    }
