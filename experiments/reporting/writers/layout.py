"""How a table is fitted to an article's page: its type size, its panels, and where it breaks.

Widths are in points, estimated from above for Computer Modern, which is wider than most text fonts.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from experiments.reporting.parts import Best, Heading, Number, Table, mark_of

LINE, PAGE, GAP = 345.0, 535.0, 6.0
"""The line of the class `article`, the height that a float may take, and the least gap between columns."""
AFTER_WRAPPED = 3
"""The space below a row of several lines."""
_EM = {9: 9.3, 8: 8.55, 7: 8.05}
"""By type size. The small sizes are cut wider."""
LEADING = {9: 11.0, 8: 9.5, 7: 8.0}
_WIDTHS = {
    character: width
    for characters, width in {
        "ijl.,:;'!": 0.28,
        " -": 0.335,
        "Ifrst()[]": 0.395,
        "0123456789aceogz/•◦↑↓": 0.5,
        "bdhknpquvxy_–": 0.56,
        "ABCDEFGHJKLNOPQRSTUVXYZw=+±×−": 0.78,
        "m%": 0.84,
    }.items()
    for character in characters
}
_WRAPS_FROM, _LONGEST_NUMBER, _MOST_KEYS = 62.0, 150.0, 4


@dataclass
class Panel:
    """Some columns of some rows, under their header."""

    header: list[str]
    rows: list[list[str]]
    widths: list[float]
    numeric: list[bool]
    rule_at: int | None = None
    """The row with which the summary begins."""

    @property
    def gap(self) -> float:
        """The space between columns: LaTeX's usual, if the line has room for it."""
        return min(2 * GAP, (LINE - sum(self.widths)) / max(len(self.widths) - 1, 1))


@dataclass
class Layout:
    size: int
    pages: list[list[Panel]]


def width(text: str, size: int) -> float:
    if isinstance(text, Heading):  # it spans all columns
        return 0.0
    shown = text.replace("-", "−") if isinstance(text, Number) else text
    ems = sum(_WIDTHS.get(character, 1.03) for character in shown) * (1.16 if isinstance(text, Best) else 1)
    return (ems + (0 if mark_of(text) is None else 0.7)) * _EM[size]


def layout(table: Table) -> Layout:
    """The fewest pages, then panels; among those, upright before turned and large type before small."""
    cells = [table.header, *table.rows, *table.footer]
    summary = len(table.rows) - table.summary_rows if table.summary_rows or table.footer else None
    ways = [(cells, summary)]
    if table.corner:
        turned = [list(column) for column in zip(*cells, strict=True)]
        ways.append(([[table.corner, *turned[0][1:]], *turned[1:]], None))
    caption = 36 + 9.5 * (1 + width(table.full_caption, 8) // LINE)
    options = [
        Layout(size, list(_pages(_panels(its, table.keys, size, rule), size, caption)))
        for its, rule in ways
        for size in _EM
    ]
    return min(options, key=lambda option: (len(option.pages), sum(map(len, option.pages))))


def _panels(cells: list[list[str]], keys: int | None, size: int, rule_at: int | None) -> list[Panel]:
    columns = list(zip(*cells, strict=True))
    numeric = [any(isinstance(cell, Number) for cell in column[1:]) for column in columns]
    if keys is None:
        keys = numeric.index(True) if any(numeric) else 1
    keys = min(max(keys, 1), _MOST_KEYS)
    wanted = [max(width(cell, size) for cell in column) + 1 for column in columns]
    least = [_least(column, size) + 1 for column in columns]
    room = LINE + GAP - sum(least[:keys]) - GAP * keys
    groups, panels = _packed(least, keys, room), []
    even = [each.tolist() for each in np.array_split(np.arange(keys, len(columns)), len(groups))]
    for group in even if all(sum(least[j] + GAP for j in each) <= room for each in even) else groups:
        shown = [*range(min(keys, len(columns))), *group]
        widths = _shared([least[j] for j in shown], [wanted[j] for j in shown])
        header, *rows = ([row[j] for j in shown] for row in cells)
        panels.append(Panel(header, rows, widths, [numeric[j] for j in shown], rule_at))
    return panels


def _least(column: tuple[str, ...], size: int) -> float:
    """Numbers stay on one line, and the header may break between its words."""
    header, *cells = column
    words = [min(width(word, size), _WRAPS_FROM) for word in header.split()]
    limits = (_LONGEST_NUMBER if isinstance(cell, Number) else _WRAPS_FROM for cell in cells)
    return max([0.0, *words, *map(min, (width(cell, size) for cell in cells), limits)])


def _packed(widths: list[float], first: int, room: float) -> list[list[int]]:
    groups: list[list[int]] = [[]]
    for column in range(first, len(widths)):
        taken = sum(widths[j] + GAP for j in [*groups[-1], column])
        if groups[-1] and taken > room:
            groups.append([])
        groups[-1].append(column)
    return groups


def _shared(least: list[float], wanted: list[float]) -> list[float]:
    """What is left of the line goes to the columns that would wrap, first to those that lack little."""
    spare = LINE - GAP * (len(least) - 1) - sum(least)
    if spare < 0:
        return [each * (1 + spare / sum(least)) for each in least]
    widths = list(least)
    for done, j in enumerate(sorted(range(len(least)), key=lambda j: wanted[j] - least[j])):
        more = min(wanted[j] - least[j], spare / (len(least) - done))
        widths[j] += more
        spare -= more
    return widths


def _height(row: list[str], widths: list[float], size: int) -> float:
    def lines(cell: str, room: float) -> int:
        count, used = 1, 0.0
        for word in cell.split() if width(cell, size) > room else []:
            length = width(word, size)
            if used and used + length > room:
                count, used = count + 1, 0.0
            count += int(length // room)
            used += length % room + width(" ", size)
        return count

    count = max(map(lines, row, widths))
    return LEADING[size] * count + 6 * isinstance(row[0], Heading) + AFTER_WRAPPED * (count > 1)  # 6: a rule


def _pages(panels: list[Panel], size: int, caption: float) -> Iterator[list[Panel]]:
    """A panel is broken only if it cannot stand whole on the page that it begins."""
    page: list[Panel] = []
    room = PAGE - caption
    for panel in panels:
        head = _height(panel.header, panel.widths, size) + 26  # with the rules and the space below
        heights = [_height(row, panel.widths, size) for row in panel.rows]
        start = 0
        while True:
            if page and head + sum(heights[start:]) > room:
                yield page
                page, room = [], PAGE - 24
            stop, room = start, room - head
            while stop < len(heights) and (stop == start or heights[stop] <= room):
                room -= heights[stop]
                stop += 1
            if stop < len(heights):  # a block stays with its heading, and whole if the page can hold it
                stop = max(
                    (i for i in range(start + 1, stop + 1) if isinstance(panel.rows[i][0], Heading)),
                    default=stop,
                )
                room = 0
            rule_at = None if panel.rule_at is None else panel.rule_at - start
            page.append(Panel(panel.header, panel.rows[start:stop], panel.widths, panel.numeric, rule_at))
            if (start := stop) == len(heights):
                break
    yield page
