"""Tables and figures as LaTeX floats, which need only booktabs and graphicx."""

import re
import unicodedata

from experiments.reporting.parts import Best, Number, Picture, Table, mark_of, one_line
from experiments.reporting.writers.layout import Panel, layout, width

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

    escaped = re.sub("-(?=-)", "-{}", " ".join(map(word, one_line(text).split(" "))))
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
        cells = zip(row, panel.widths, panel.numeric, strict=True)
        return " & ".join(_cell(text, size, room, numeric, anchor) for text, room, numeric in cells) + r" \\"

    columns = "".join("r" if numeric else "l" for numeric in panel.numeric)
    lines = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", r"\toprule", line(panel.header, "b"), r"\midrule"]
    for place, row in enumerate(panel.rows):
        lines += [r"\midrule"] * (0 < place == panel.rule_at) + [line(row, "t")]
    return [*lines, r"\bottomrule", r"\end{tabular}"]


def _caption(part: Table | Picture, label: str) -> list[str]:
    return [rf"\caption{{{_escaped(part.full_caption, 9, _CAPTION_WORD)}}}", rf"\label{{{label}}}"]


def table(table: Table) -> str:
    """One float, or several if it is longer than a page. Its label is ``tab:`` and its name."""
    fitted, label, lines = layout(table), f"tab:{table.name}", []
    for number, panels in enumerate(fitted.pages, start=1):
        lines += [r"\begin{table}[!htbp]", r"\centering\sloppy"]
        lines += _caption(table, label) if number == 1 else [rf"\tablename~\ref{{{label}}}, continued.\par"]
        lines.append(rf"\fontsize{{{fitted.size}}}{{{fitted.size + 2}}}\selectfont")
        for panel in panels:
            lines += [
                rf"\par\medskip\setlength{{\tabcolsep}}{{{panel.gap / 2:.2f}pt}}",
                *_tabular(panel, fitted.size),
            ]
        lines += [r"\end{table}"] + [r"\clearpage"] * (number % _WAITING_FLOATS == 0)
    return "\n".join([*lines, ""])


def figure(picture: Picture) -> str:
    """At the size at which it was drawn, unless the line is shorter. Its label is ``fig:`` and its name."""
    image = rf"\includegraphics{{{picture.name}.pdf}}"
    fitted = rf"\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{{image}}}"
    caption = _caption(picture, f"fig:{picture.name}")
    return "\n".join([r"\begin{figure}[!htbp]", r"\centering\sloppy", fitted, *caption, r"\end{figure}", ""])


def document(names: list[str]) -> str:
    opening = [r"\documentclass{article}", r"\usepackage{booktabs,graphicx}", r"\begin{document}"]
    return "\n".join(
        [*opening, *(rf"\input{{{name}.tex}}\clearpage" for name in names), r"\end{document}", ""]
    )
