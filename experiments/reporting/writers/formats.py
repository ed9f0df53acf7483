"""A table as LaTeX, Markdown, CSV and HTML. Users' names stay text in each."""

import csv
import html
import io
import re

from experiments.reporting.parts import Best, Number, Table
from experiments.reporting.writers.spreadsheet import spreadsheet_text

_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's end, [ and * would be read as its options
    "*": "{*}",
    "`": "{`}",
    "±": r"$\pm$",
    "×": r"$\times$",
    "−": "$-$",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "α": r"$\alpha$",
    "β": r"$\beta$",
    "λ": r"$\lambda$",
}


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _latex(text: str) -> str:
    escaped = re.sub("-(?=-)", "-{}", _one_line(text).translate(str.maketrans(_LATEX)))
    escaped = escaped.replace("-", "$-$") if isinstance(text, Number) and text.startswith("-") else escaped
    return rf"\textbf{{{escaped}}}" if isinstance(text, Best) else escaped


def _alignments(table: Table) -> list[bool]:
    """Whether each column holds numbers."""
    return [any(isinstance(row[column], Number) for row in table.rows) for column in range(len(table.header))]


def latex(table: Table) -> str:
    """Needs booktabs, and graphicx for shrinking a table that is wider than the line."""
    header, *rows = (" & ".join(map(_latex, row)) + r" \\" for row in [table.header, *table.rows])
    columns = "".join("r" if numeric else "l" for numeric in _alignments(table))
    opening = [r"\begin{table}[htbp]", r"\centering", rf"\caption{{{_latex(table.caption)}}}", r"\smallskip"]
    opening += [
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
    ]
    closing = [r"\bottomrule", r"\end{tabular}}", r"\end{table}", ""]
    return "\n".join([*opening, r"\toprule", header, r"\midrule", *rows, *closing])


def latex_document(names: list[str]) -> str:
    opening = [r"\documentclass{article}", r"\usepackage{booktabs,graphicx}", r"\begin{document}"]
    return "\n".join(
        [*opening, *(rf"\input{{{name}.tex}}\clearpage" for name in names), r"\end{document}", ""]
    )


def _markdown(text: str) -> str:
    escaped = re.sub(r"[\\`*\[\]<>|$&~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", _one_line(text))
    return f"**{escaped}**" if isinstance(text, Best) else escaped


def markdown(table: Table) -> str:
    header, *rows = (f"| {' | '.join(map(_markdown, row))} |" for row in [table.header, *table.rows])
    rule = f"| {' | '.join('--:' if numeric else '---' for numeric in _alignments(table))} |"
    return "\n".join([_markdown(table.caption), "", header, rule, *rows, ""])


def comma_separated(table: Table) -> str:
    buffer = io.StringIO()
    rows = (
        [cell if isinstance(cell, Number) else spreadsheet_text(cell) for cell in row]
        for row in [table.header, *table.rows]
    )
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def html_table(table: Table) -> str:
    classes = [' class="number"' if numeric else "" for numeric in _alignments(table)]

    def line(row: list[str], tag: str) -> str:
        texts = (
            f"<b>{html.escape(cell)}</b>" if isinstance(cell, Best) else html.escape(cell) for cell in row
        )
        cells = (f"<{tag}{kind}>{text}</{tag}>" for kind, text in zip(classes, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    head = re.sub(r"(?<=[=_])(?=\w)", "<wbr>", line(table.header, "th"))  # so that long names may wrap
    body = "\n".join(line(row, "td") for row in table.rows).replace("± ", "±&nbsp;")
    return f'<div class="scroll"><table><thead>{head}</thead><tbody>\n{body}</tbody></table></div>'
