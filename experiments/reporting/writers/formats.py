"""A table as Markdown, CSV and HTML. Users' names stay text in each."""

import csv
import html
import io
import re
from typing import Any

import pandas as pd

from experiments.reporting import mathematics
from experiments.reporting.parts import Best, Heading, Name, Number, Table, mark_of, one_line
from experiments.reporting.writers.spreadsheet import spreadsheet_text


def _alignments(table: Table) -> list[bool]:
    """Whether each column holds numbers."""
    return [any(isinstance(row[column], Number) for row in table.rows) for column in range(len(table.header))]


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))
    escaped = mathematics.written(escaped, formula=lambda its: "${}$".format(its.replace("|", r"\vert{}")))
    escaped = f"**{escaped}**" if isinstance(text, Best | Heading) else escaped
    return f"{escaped} {mark_of(text) or ''}".rstrip()


def markdown(table: Table) -> str:
    table = table.with_headings()
    header, *rows = (
        f"| {' | '.join(map(_markdown, row))} |" for row in [table.header, *table.rows, *table.footer]
    )
    rule = f"| {' | '.join('--:' if numeric else '---' for numeric in _alignments(table))} |"
    return (
        "\n".join([_markdown(table.caption), "", header, rule, *rows, "", _markdown(table.notes)]).strip()
        + "\n"
    )


def _field(cell: str) -> str:
    if isinstance(cell, Number):
        return cell
    return spreadsheet_text(cell.by_config if isinstance(cell, Name) else mathematics.written(cell))


def comma_separated(table: Table) -> str:
    buffer = io.StringIO()
    rows = (map(_field, row) for row in [table.header, *table.rows])
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def values(frame: pd.DataFrame) -> str:
    """A figure's data as CSV, in full precision."""

    def safe(cell: Any) -> Any:
        return spreadsheet_text(mathematics.written(cell)) if isinstance(cell, str) else cell

    frame = frame.reset_index() if any(frame.index.names) else frame
    return frame.astype(object).map(safe).rename(columns=safe).to_csv(index=False, lineterminator="\n")


def _html(cell: str) -> str:
    text = html.escape(cell)
    text = re.sub("± .*", r'<span class="spread">\g<0></span>', text) if isinstance(cell, Number) else text
    text = f"<b>{text}</b>" if isinstance(cell, Best) else text
    return text if (mark := mark_of(cell)) is None else f'{text}<span class="mark">{mark}</span>'


def html_table(table: Table) -> str:
    table = table.with_headings()
    classes = [' class="number"' if numeric else "" for numeric in _alignments(table)]

    def line(row: list[str], tag: str) -> str:
        if isinstance(row[0], Heading):
            return f'<tr><th colspan="{len(row)}" scope="rowgroup">{_html(row[0])}</th></tr>'
        texts = map(_html, row)
        cells = (f"<{tag}{kind}>{text}</{tag}>" for kind, text in zip(classes, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    head = re.sub(r"(?<=\w{6}[=_])(?=\w)", "<wbr>", line(table.header, "th"))  # so that long names may wrap
    lines, end = (
        [line(row, "td") for row in [*table.rows, *table.footer]],
        len(table.rows) - table.summary_rows,
    )
    body = f"<tbody>{''.join(lines[:end])}</tbody><tfoot>{''.join(lines[end:])}</tfoot>"
    return f'<div class="scroll"><table><thead>{head}</thead>{body}</table></div>'
