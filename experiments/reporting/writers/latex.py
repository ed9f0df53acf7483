"""Tables and figures as LaTeX floats, which need only booktabs and graphicx.

A label holds the name of its `report`, so that one paper can take the floats of several.
"""

import re
import unicodedata

from experiments.reporting import mathematics
from experiments.reporting.captions import divided
from experiments.reporting.parts import Best, Heading, Number, Picture, Table, mark_of
from experiments.reporting.writers.layout import AFTER_WRAPPED, LEADING, LINE, Panel, layout, width

_GREEK = "αβγδεζηθικλμνξπρστυφχψω"
_ESCAPES = (
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {letter: f"$\\{unicodedata.name(letter).split()[-1].lower()}$" for letter in _GREEK}
    | {
        "λ": r"$\lambda$",  # Unicode spells it without the b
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
        "≤": r"$\leq$",
        "≥": r"$\geq$",
        "↑": r"$\uparrow$",
        "↓": r"$\downarrow$",
        "•": r"$\bullet$",
        "◦": r"$\circ$",
    }
)
_WAITING_FLOATS = 12
"""LaTeX can hold only so many floats back."""
_CAPTION_WORD = 150.0


def _escaped(text: str, size: int, room: float) -> str:
    """A word that is wider than `room` may break anywhere, and best after a separator."""

    def word(letters: str) -> str:
        pieces = [_ESCAPES.get(letter, letter) for letter in letters]
        if width(letters, size) > room:
            breaks = (r"\linebreak[0]" if each in "_=,/." else r"\penalty900{}" for each in letters)
            pieces = [piece + after for piece, after in zip(pieces[:-1], breaks, strict=False)] + pieces[-1:]
        return "".join(pieces)

    escaped = re.sub("-(?=-)", "-{}", " ".join(mathematics.written(each, word) for each in text.split()))
    return re.sub(r"(?<![\w$])-(?=\d)", "$-$", escaped) if isinstance(text, Number) else escaped


def _cell(text: str, size: int, room: float, numeric: bool, anchor: str) -> str:
    escaped = _escaped(text, size, room)
    escaped = rf"\textbf{{{escaped}}}" if isinstance(text, Best) else escaped
    if (mark := mark_of(text)) is not None:
        escaped += rf"\makebox[.7em][r]{{{_ESCAPES.get(mark, '')}}}"
    if width(text, size) <= room:
        return escaped
    side = r"\raggedleft" if numeric else r"\raggedright"
    return rf"\parbox[{anchor}]{{{room:.1f}pt}}{{{side}\strut\hspace{{0pt}}{escaped}\strut}}"


def _tabular(panel: Panel, size: int) -> list[str]:
    def line(row: list[str], anchor: str) -> str:
        if isinstance(row[0], Heading):
            return rf"\multicolumn{{{len(row)}}}{{c}}{{\itshape {_escaped(row[0], size, LINE)}}} \\"
        cells = zip(row, panel.widths, panel.numeric, strict=True)
        return " & ".join(_cell(text, size, room, numeric, anchor) for text, room, numeric in cells) + r" \\"

    columns = "".join("r" if numeric else "l" for numeric in panel.numeric)
    lines = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule", line(panel.header, "b"), r"\midrule"]
    for place, row in enumerate(panel.rows):
        is_ruled = place > 0 and (place == panel.rule_at or isinstance(row[0], Heading))
        if is_ruled or r"\parbox" in lines[-1]:
            lines.append(r"\midrule" if is_ruled else rf"\addlinespace[{AFTER_WRAPPED}pt]")
        lines.append(line(row, "t"))
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def _label(kind: str, report: str, name: str) -> str:
    """A character that a label cannot hold goes by its number, so that no two reports become one."""
    scope = re.sub(r"[^A-Za-z0-9_+=/-]", lambda its: f".{ord(its[0]):x}.", report)
    return f"{kind}:{scope}:{name}"


def _caption(part: Table | Picture, label: str) -> tuple[str, str]:
    """The caption with its label, and the note that goes below the float."""
    caption, rest = divided(part.caption)
    caption, note = (_escaped(text, 9, _CAPTION_WORD) for text in (caption, f"{rest} {part.notes}"))
    note = note and rf"\par\smallskip\parbox{{\linewidth}}{{\fontsize{{8}}{{9.5}}\selectfont {note}}}"
    return rf"\caption{{{caption}}}\label{{{label}}}", note


def table(table: Table, report: str) -> str:
    """One float, or several if it is longer than a page. The note follows the first."""
    fitted, label, lines = layout(table.with_headings()), _label("tab", report, table.name), []
    caption, note = _caption(table, label)
    for number, panels in enumerate(fitted.pages, start=1):
        lines += [r"\begin{table}[!htbp]", r"\centering\sloppy"]
        lines.append(caption if number == 1 else rf"\tablename~\ref{{{label}}}, continued.\par")
        lines.append(rf"\fontsize{{{fitted.size}}}{{{LEADING[fitted.size]:g}}}\selectfont")
        for panel in panels:
            lines += [
                rf"\par\medskip\setlength{{\tabcolsep}}{{{panel.gap / 2:.2f}pt}}",
                *_tabular(panel, fitted.size),
            ]
        lines += (
            [note] * (number == 1 and note != "")
            + [r"\end{table}"]
            + [r"\clearpage"] * (number % _WAITING_FLOATS == 0)
        )
    return "\n".join([*lines, ""])


def figure(picture: Picture, report: str) -> str:
    """At the size at which it was drawn, unless the line is shorter."""
    # The PDF beside this file comes first: on the \graphicspath, another report may have one of its name.
    file = f"{picture.name}.pdf"
    beside = rf"\csname CurrentFilePath\endcsname/{file}"
    image = rf"\IfFileExists{{{beside}}}{{\includegraphics{{{beside}}}}}{{\includegraphics{{{file}}}}}"
    fitted = rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{{image}}}"
    caption = _caption(picture, _label("fig", report, picture.name))
    return "\n".join([r"\begin{figure}[!htbp]", r"\centering\sloppy", fitted, *caption, r"\end{figure}", ""])


def document(names: list[str]) -> str:
    opening = [
        r"\documentclass{article}",
        r"\usepackage{amsmath,amssymb,booktabs,graphicx}",
        r"\begin{document}",
    ]
    return "\n".join(
        [*opening, *(rf"\input{{{name}.tex}}\clearpage" for name in names), r"\end{document}", ""]
    )
