"""The header of an ARFF file: the relation and the attributes."""

import re
from collections.abc import Iterator
from functools import lru_cache

from mltoolkit.datasets._errors import shown
from mltoolkit.datasets._table import Column, Source
from mltoolkit.datasets.readers.arff import syntax
from mltoolkit.datasets.readers.arff.syntax import LineError

KEEL = (
    "is KEEL's format, not ARFF. Remove its @inputs and @outputs lines, save it as .arff, and name the "
    "outputs as `labels`."
)
_ATTRIBUTE = re.compile(rf"""@attribute\s++({syntax.QUOTED}|[^\s{{'"][^\s{{]*+)\s*+(.+)""", re.IGNORECASE)
_NUMERIC = re.compile(r"(?:numeric|real|integer)(?:\s*[\[(].*[\])])?", re.IGNORECASE)  # Weka allows a range
_TEXT = re.compile(r"string|date(?:\s.*)?", re.IGNORECASE)
_LABEL_COUNT = re.compile(r"""(?<![^\s:'"])-[Cc]\s++([-+]?[0-9]{1,9})(?![0-9.])""")
_FILTER = re.compile(r"weka\.filters\.\w+\.attribute\.(.*?)(?=weka\.filters\.|$)")
_IN_PLACE = re.compile(r"Normalize|Standardize|Center|Replace|Rename|Discretize|Math|\w+To(?:Nominal|Binary)")
_APPENDING = re.compile(r"StringToWordVector|Copy|AddExpression|Add(?:ID)?-.*Clast")


def read_header(source: Source, lines: Iterator[tuple[int, str]]) -> tuple[list[Column], int | None]:
    """Consume the lines up to @data. Gives the columns and MEKA's label count, if there is one."""
    columns: dict[str, Column] = {}
    label_count = None
    for number, line in lines:
        if line.lower() == "@data" and columns:
            return list(columns.values()), label_count
        if line[:9].lower() == "@relation":
            label_count = _label_count(line)
            continue
        try:
            column = _column(line)
        except LineError as error:
            raise source.error(str(error), number) from None
        if columns.setdefault(column.name, column) is not column:
            raise source.error(f"the attribute {shown(column.name)} is declared twice. Rename one.", number)
        source.check_columns(len(columns), source.n_known)
    raise source.error("ends before its @data line. Check that it is a whole ARFF file.")


def _label_count(relation: str) -> int | None:
    # Weka appends each filter to the relation: a filter's own -C is no label count,
    # and one that moved columns has made the count stale.
    match = _LABEL_COUNT.search(relation.partition("weka.filters.")[0])
    count = int(match[1]) if match else 0
    moving = [each for each in _FILTER.findall(relation) if not _IN_PLACE.match(each)]
    return count if match and all(count > 0 and _APPENDING.match(each) for each in moving) else None


def _column(line: str) -> Column:
    if line.lower().startswith(("@input", "@output")):
        raise LineError(f"this {KEEL}")
    if not (match := _ATTRIBUTE.fullmatch(line)):
        raise LineError(f"expected `@attribute NAME TYPE`, found {shown(line)}. Start a comment with %.")
    name, kind = syntax.unquoted(match[1]), match[2]
    if _NUMERIC.fullmatch(kind):
        return Column(name)
    if kind.startswith("{") and kind.endswith("}"):
        return Column(name, "nominal", _levels(kind[1:-1]))
    if _TEXT.fullmatch(kind):
        return Column(name, "text")
    if kind.lower().startswith("hierarchical"):
        problem = f"{shown(name)} is a hierarchical class, as Clus writes it, and is not read"
        raise LineError(f"{problem}. Give each class of the hierarchy a {{0,1}} attribute of its own.")
    remedy = "Use numeric, string, date or {a,b,...}, and quote a name that has spaces."
    raise LineError(f"the attribute {shown(name)} has the unsupported type {shown(kind)}. {remedy}")


@lru_cache(maxsize=16)
def _levels(text: str) -> tuple[str, ...]:
    levels = tuple(level.replace(syntax.LITERAL_MARK, "?") for level in syntax.values(text))
    if not levels or len(set(levels)) < len(levels):
        raise LineError(f"the nominal values {shown(text)} are empty or repeat. List each value once.")
    return levels
