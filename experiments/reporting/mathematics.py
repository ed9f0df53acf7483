r"""Mathematics in a name that the user gave as `math($\beta$-LSDM)`. A dollar sign in any other name is text.

Names pass through many strings on their way into captions, cells and legends. So a formula travels as a
stand-in, its letters between two invisible marks, and each writer puts its own form in that place.
"""

import html
import re
import unicodedata
from collections.abc import Callable
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from matplotlib.figure import Figure
from matplotlib.mathtext import MathTextParser
from matplotlib.text import Text

_OPEN, _CLOSE = "\u206a", "\u206b"
_STAND_IN = re.compile(f"({_OPEN}[\\w\n]*{_CLOSE}[{_CLOSE}\n]*(?<!\n))")  # a figure may wrap it anywhere
_formulas: dict[str, str] = {}
"""By their stand-ins. Only `marked` adds to it, so no text from a data file can pass for a formula."""


def marked(name: str) -> str:
    """`name` as it is, unless it has the form `math(…)`."""
    if not (given := re.fullmatch(r"math\((.*)\)", name)):
        return name
    pieces = given[1].split("$")
    if len(pieces) < 3 or len(pieces) % 2 == 0:
        raise ValueError(rf"names: put each formula between two $, as in math($\beta$-LSDM); got {name}")
    return "".join(_stand_in(piece.strip()) if place % 2 else piece for place, piece in enumerate(pieces))


def _stand_in(formula: str) -> str:
    try:
        if not formula.isascii() or re.search(r"(?<!\\)[%#&]", formula):
            raise ValueError(r"write \beta for β, and \%, \# or \& for those signs")
        MathTextParser("path").parse(f"${formula}$")
        letters = unicodedata.normalize("NFKC", "".join(_mathml(formula).itertext()))
    except Exception as error:  # the two parsers share no kind
        cause = str(error).strip().rpartition("\n")[2] or type(error).__name__
        raise ValueError(f"names: cannot set the formula ${formula}$: {cause}") from error
    stand_in = _OPEN + re.sub(r"\W|_", "", letters) + _CLOSE
    while _formulas.setdefault(stand_in, formula) != formula:
        stand_in += _CLOSE
    return stand_in


def _mathml(formula: str) -> Element:
    root: Element = convert_to_element(formula)
    for node in root.iter():
        node.text = html.unescape(node.text or "")
    return root


def written(
    text: str, words: Callable[[str], str] = str, formula: Callable[[str], str] = "${}$".format
) -> str:
    """`text` with `formula` applied to the LaTeX source of each one, and `words` to all that lies between."""
    pieces = ((piece, _formulas.get(piece.replace("\n", ""))) for piece in _STAND_IN.split(text))
    return "".join(formula(source) if source else words(piece) for piece, source in pieces)


def in_page(page: str) -> str:
    """HTML with its formulas as MathML. In a tag's attributes, their letters stay."""
    pieces = re.split("(<[^<>]*>)", page)
    pieces[::2] = (
        written(text, formula=lambda its: tostring(_mathml(its), "unicode")) for text in pieces[::2]
    )
    return "".join(pieces)


def in_figure(figure: Figure) -> None:
    """Matplotlib parses only the texts that hold a formula, and in those no other dollar sign."""

    def mathtext(text: Text) -> str:
        return written(text.get_text(), lambda words: words.replace("$", r"\$"))

    if not _formulas:
        return
    for axis in (each for axes in figure.axes for each in (axes.xaxis, axes.yaxis)):
        if any(_OPEN in label.get_text() for label in axis.get_ticklabels()):  # drawing would restore them
            labels = [tick.label1 for tick in axis.get_major_ticks()]
            axis.set_ticklabels([*map(mathtext, labels)], parse_math=True)
    for text in figure.findobj(Text):
        if _OPEN in text.get_text():
            text.set(text=mathtext(text), parse_math=True)
