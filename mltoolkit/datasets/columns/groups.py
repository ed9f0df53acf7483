"""The column that says which rows belong together, and the columns that look as if they might."""

import re
from collections.abc import Sequence

import numpy as np

from mltoolkit.datasets._errors import file_error, shown
from mltoolkit.datasets._table import Column, FileTable
from mltoolkit.datasets.columns.features import ID_NAME

_UNIT_NAME = re.compile(
    r"(patient|subject|participant|person|speaker|user|customer|animal|session|recording|group)"
    r"[\W_]?(id|no|nr|num|number|code)?|pid|mrn",
    re.IGNORECASE,
)
_SERIAL = re.compile(r"(\D+)\d{2,}")
_WHOLE = re.compile(r"(-?\d+)\.0")
# Categories have few values, and counts have one, such as 0, that fills many rows.
_FEWEST_GROUPS, _FEWEST_SERIALS, _LARGEST_SHARE = 10, 30, 0.2


def check_group_column(table: FileTable, name: str, labels: list[str]) -> None:
    if table.unnamed:
        raise file_error(table.path, "has no column names for `groups`. Pass `groups` to a Dataset instead.")
    if name in labels or name == table.tags:
        raise file_error(table.path, f"{shown(name)} is both a label and `groups`. Change one of the two.")
    table.locate([name], "`groups`")


def group_ids(table: FileTable, name: str) -> np.ndarray:
    """Each row's group as text, so that files which declare the column differently still agree."""
    texts = table.strings(name, "`groups`")
    (vector,) = table.vectors([table.positions[name]])
    if (missing := np.flatnonzero(np.isnan(vector) | (texts == ""))).size:
        raise table.row_error(
            missing[0], f"the group {shown(name)} is missing. Fill it in or remove the row."
        )
    return np.array([whole[1] if (whole := _WHOLE.fullmatch(text)) else text for text in texts], object)


def group_notices(table: FileTable, candidates: Sequence[Column]) -> list[str]:
    """One for each column that looks like an identifier and has the same value in several rows."""
    suspects = [column for column in candidates if _may_identify(column)]
    notices = []
    for column, vector in zip(
        suspects, table.vectors(table.positions[c.name] for c in suspects), strict=True
    ):
        values, counts = np.unique(vector[~np.isnan(vector)], return_counts=True)
        spread = len(values) >= _FEWEST_GROUPS and 1 < counts.max() <= _LARGEST_SHARE * counts.sum()
        if spread and (values == values.round()).all():
            notices.append(
                f"{shown(column.name)} looks like a repeated identifier, with {len(values)} values in "
                f"{len(vector)} rows. If rows that share one belong together, scores will be too good unless "
                "you name it as dataset.groups (in Python, `groups` of `load`)."
            )
    return notices


def _may_identify(column: Column) -> bool:
    if ID_NAME.fullmatch(column.name) or _UNIT_NAME.fullmatch(column.name):
        return True
    if len(column.levels) < _FEWEST_SERIALS:
        return False
    prefixes = {serial[1] if (serial := _SERIAL.fullmatch(level)) else None for level in column.levels}
    return len(prefixes) == 1 and None not in prefixes  # such as P001, P002
