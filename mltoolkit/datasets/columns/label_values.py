"""What the cells of the labels mean: yes, no or unknown."""

import math
from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from mltoolkit.datasets._errors import listed, shown
from mltoolkit.datasets._matrices import canonical, join, translate
from mltoolkit.datasets._reading import plain_spelling
from mltoolkit.datasets._table import Column, Table
from mltoolkit.datasets.columns.spelling import BLANK, TICKS, is_number, meaning, truth

MIXED = "Give the one that means unknown as `unknown`, such as unknown=-1, or unknown=[] if both mean no."
_CODINGS = "Correct it, name it in `unknown` if it means that, or choose other columns with `labels`."


def label_matrix(tables: Sequence[Table], names: list[str]) -> sparse.csr_array:
    """The labels of a training table and any test table: 1 where a row has one, and NaN if it is unknown."""
    parts, readings = [], list[str | None]()
    for table in tables:
        table.source.check_values(table.n_rows * len(names), "label values")
        held = [name for name in names if name in table.positions]
        marks = _as_written(table, held)
        readings.append(_blanks(table, marks, held, readings))
        marks.data[marks.data == BLANK] = math.nan if readings[-1] == "unknown" else 0
        marks.data[marks.data == -1] = 0
        parts.append(_widened(table, marks, names))
    return canonical(join(parts, axis=0))


def _as_written(table: Table, names: list[str]) -> sparse.coo_array:
    """The `meaning` of each cell that is not 0. Plain columns go at once, as a file may state a million."""
    unknown = None if table.tags else table.source.reading.unknown
    positions = np.array([table.positions[name] for name in names])
    columns = [table.columns[j] for j in positions]
    is_plain = np.array([not unknown and (c.kind == "numeric" or c.levels == ("0", "1")) for c in columns])
    blocks, others = [table.block(positions[is_plain])], np.flatnonzero(~is_plain)
    blocks += [sparse.csc_array(_meanings(table, columns[j], unknown or ())[:, None]) for j in others]
    marks = sparse.hstack(blocks, format="csc")[:, np.argsort(np.r_[np.flatnonzero(is_plain), others])]
    marks.eliminate_zeros()
    marks = marks.tocoo()
    if (wrong := np.flatnonzero(np.isfinite(marks.data) & (abs(marks.data) != 1))).size:
        problem = f"the label {shown(names[marks.col[wrong[0]]])} is {marks.data[wrong[0]]:g}, not 0/1 or ±1"
        raise table.row_error(marks.row[wrong[0]], f"{problem}. {_CODINGS}")
    has_zero = np.bincount(marks.row, minlength=table.n_rows) < len(names)
    if unknown is None and has_zero.any() and (minus := marks.row[marks.data == -1]).size:
        raise table.row_error(int(max(has_zero.argmax(), minus.min())), f"the labels mix 0 and -1. {MIXED}")
    return marks


def _meanings(table: Table, column: Column, unknown: Collection[str]) -> np.ndarray:
    vector = table.vector(column.name)
    if column.kind == "numeric":
        distinct = [each for each in np.unique(vector).tolist() if plain_spelling(each) in unknown]
        return np.where(np.isin(vector, distinct), math.nan, vector)
    meanings = np.array([meaning(level, unknown) for level in column.levels], object)
    wrong = np.equal(meanings, None)  # type: ignore[call-overload]
    if any(truth(level) is not None for level in column.levels):  # beside 0 and 1, a cross may mean anything
        wrong |= (meanings == 1) & [level.lower() in TICKS for level in column.levels]
    label = f"the label {shown(column.name)}"
    if table.declared and (not column.levels or (wrong | (meanings == BLANK)).any()):
        raise table.source.error(f"{label} takes {listed(column.levels) or 'text'}. {_CODINGS}")
    if (rows := np.flatnonzero(translate(vector, wrong.tolist()) == 1)).size:
        value = column.levels[int(vector[rows[0]])]
        problem = f"{label} is {value if is_number(value) else shown(value)}"
        raise table.row_error(rows[0], f"{problem}, not 0/1, ±1, yes/no or true/false. {_CODINGS}")
    if table.declared and 0 not in meanings:  # {-1,1} is clear, whatever other columns declare
        meanings[meanings == -1] = 0
    return translate(vector, meanings.tolist())


def _blanks(table: Table, marks: sparse.coo_array, names: list[str], earlier: list[str | None]) -> str | None:
    """Who writes zeros leaves a cell blank for another reason. `earlier` has the training file's reading."""
    if not (is_blank := marks.data == BLANK).any():
        return None
    if table.source.reading.blank:
        return table.source.reading.blank
    has_zeros = np.bincount(marks.col[marks.data != -1], minlength=len(names)) < table.n_rows
    with_blanks = np.unique(marks.col[is_blank])
    both = [names[j] for j in with_blanks if has_zeros[j]]
    levels = {level for j in with_blanks for level in table.columns[table.positions[names[j]]].levels}
    spellings = sorted(level for level in levels if meaning(level) == BLANK)
    is_typed = table.lines is None  # such as a DataFrame, whose NaN is a blank only among ticks
    is_unticked = has_zeros.any() and not np.isin(marks.col[marks.data == 1], with_blanks).any()
    doubts = {
        f"of the {len(with_blanks)} labels with blanks, only {listed(both)} also hold zeros": both,
        f"{shown(names[with_blanks[0]])} has no tick at all, while other labels hold zeros": is_unticked,
        "the training file has no blanks": earlier == [None],
        f"blanks are written {listed(spellings)}": len(spellings) > 1,
    }
    if 2 * len(both) > len(with_blanks) or earlier == ["unknown"] or (is_typed and has_zeros.any()):
        reading, why = "unknown", "other cells say no"
    elif doubt := next(filter(doubts.get, doubts), None):
        remedy = "Give `blank`: 'unknown' if nobody checked, or 'negative' if a blank means no."
        raise table.row_error(marks.row[is_blank].min(), f"a label is blank, and {doubt}. {remedy}")
    else:
        reading, why = "negative", "their columns hold only ticks"
    table.source.note(f"took {is_blank.sum()} blank label(s) as {reading}: {why}. `blank` overrules this.")
    return reading


def _widened(table: Table, marks: sparse.coo_array, names: list[str]) -> sparse.csr_array:
    """No row has a label that the table lacks, unless nothing is known of that row."""
    is_held = np.array([name in table.positions for name in names])
    if is_held.all():
        return marks.tocsr()
    is_unknown = np.bincount(marks.row[np.isnan(marks.data)], minlength=table.n_rows) == marks.shape[1]
    lacking = sparse.csc_array(np.where(is_unknown, math.nan, 0)[:, None])[:, np.zeros(sum(~is_held), int)]
    order = np.argsort(np.r_[np.flatnonzero(is_held), np.flatnonzero(~is_held)])
    return sparse.hstack([marks, lacking], format="csr")[:, order]
