"""The items in each cell of tags. What one cell leaves open, such as the delimiter, the column decides."""

import re
from collections import defaultdict
from typing import Any, TypeAlias

import numpy as np

from mltoolkit.datasets._errors import shown
from mltoolkit.datasets.cells.column import Cells
from mltoolkit.datasets.cells.literals import NAMED, parse
from mltoolkit.datasets.columns.spelling import UNKNOWN, is_missing, truth

Lists: TypeAlias = list[tuple[Any, ...] | None]  # the items of each distinct cell; None if it is unknown

BIT = re.compile(r"[+-]?[01](?:\.0*)?|True|False|None|nan|NaN|NA|\?")
_DELIMITERS = ";|,\n"
_OTHER_DELIMITERS = " \t/+&:#\\，、；"
_PUNCTUATION = re.compile(r"""[\s\[\](){}<>'"`.,;|?\-–—]+""")
_BEFORE_HASH = re.compile(r"(?<=\s)(?=[#＃])|(?<=\w)(?=[#＃]\w)")


def holds_tags(cells: Cells) -> bool:
    """Whether a lone label column is more than one binary label, or a column of plain numbers."""
    if cells.is_typed:
        return False
    is_value = ~np.isnan(cells.readings["."]) | [truth(text) is not None for text in cells.texts]
    return any(mark in text for text in cells.texts for mark in _DELIMITERS) or not cells.mostly(is_value)


def holds_several(cells: Cells) -> bool:
    """Whether its cells are made for several tags. One that is not may hold a tag like `Home, Garden`."""
    is_marked = any(re.search(r"[;|\n]|^[\[{<]|^c?\(.*\)$|^#.+#", text) for text in cells.texts)
    return is_marked or any(_combinations(cells.texts, ",", set()))


def tag_lists(cells: Cells) -> Lists:
    known, given = set(cells.source.label_names), cells.source.reading.tag_separator
    parsed = [(text,) if text in known else _parsed(cells, place) for place, text in enumerate(cells.texts)]
    # Label Studio writes a row's only choice bare, and several as an object.
    is_bare = any(text.startswith('{"choices"') for text in cells.texts)
    plain = [each if isinstance(each, str) else "" for each in parsed]
    if given and not any(plain):
        wrong = [any(given in str(item) for item in each) for each in parsed]
        cells.refuse(wrong, "a list, whose items `tag_separator` does not split. Leave the option out.")
    delimiter = given or ("\0" if is_bare else _delimiter(cells, plain, known))
    lists = []
    for place, each in enumerate(parsed):
        if isinstance(each, str):
            parts = each.split(None if delimiter == " " else delimiter)
            if not given and each.startswith(("#", "＃")):
                parts = [tag for part in parts for tag in _BEFORE_HASH.split(part)]
            each = tuple(tag for part in parts if (tag := part.strip()))
            if not (given or is_missing(cells.texts[place])) and (broken := [*filter(_is_broken, each)]):
                complaint = f"which would give the label {shown(broken[0])}"
                raise cells.error(place, f"{complaint}. Correct it, or give `tag_separator`.")
        lists.append(each)
    return _without_gaps(cells, lists)


def _parsed(cells: Cells, place: int) -> tuple[Any, ...] | str:
    value = cells.distinct[place]
    try:
        items = value if isinstance(value, tuple) else parse(cells.texts[place])
    except ValueError as error:
        raise cells.error(place, f"{error}. Write it in full, or as tags with ; between them.") from None
    if isinstance(items, tuple) and any(isinstance(i, bytes | dict | list | tuple | set) for i in items):
        remedy = 'Keep only the names of the tags, as in ["oak", "wet"].'
        raise cells.error(place, f"which holds objects or lists, not tags. {remedy}")
    return items


def _is_broken(tag: str) -> bool:
    """Whether it is nothing but punctuation, or a piece that was cut out of brackets."""
    is_unbalanced = any(tag.count(left) != tag.count(right) for left, right in ("()", "[]", "{}"))
    is_cut = is_unbalanced and any(map(str.isalpha, tag)) and not re.match(r"\w{1,3}\) ", tag)
    return is_cut or bool(_PUNCTUATION.fullmatch(tag) or re.search(r"\]\s*\[|>\s*<", tag))


def _delimiter(cells: Cells, plain: list[str], known: set[str]) -> str:
    used = [mark for mark in _DELIMITERS if any(mark in text for text in plain)]
    for mark in used[1:]:
        complaint = f"but other tags are separated by {used[0]!r}. Use one, or give it as `tag_separator`."
        cells.refuse([mark in text for text in plain], complaint)
    if used:
        return used[0]
    words = {word for text in plain for word in text.split()}
    if all(map(BIT.fullmatch, words)) or all(NAMED.fullmatch(w) and re.search("[:=]", w) for w in words):
        return " "
    plain = ["" if text.startswith(("#", "＃")) or is_missing(text) else text for text in plain]
    remedy = "Give `tag_separator`: what stands between two tags, or ';' if each cell is one tag."
    for mark in _OTHER_DELIMITERS:
        cells.refuse(_combinations(plain, mark, known), f"which may be one tag or several. {remedy}")
    joined = [text for text in plain if any(mark in text for mark in _OTHER_DELIMITERS)]
    if joined and not known:
        cells.source.note(f"took {shown(joined[0])} for one tag, like every cell. `tag_separator` splits it.")
    return ";"


def _combinations(texts: list[str], mark: str, known: set[str]) -> list[bool]:
    """The texts whose parts behave as tags do: they occur alone, or in changing places."""
    parts = [[part.strip() for part in text.split(mark) if part.strip()] for text in texts]
    alone = {each[0] for each in parts if len(each) == 1} | known
    several = [p if len(p) > 1 and text not in known else [] for p, text in zip(parts, texts, strict=True)]
    places = defaultdict(set)
    for each in several:
        for place, part in enumerate(each):
            places[part].add(place)
    moving = [any(len(places[part]) > 1 for part in each) for each in several]
    if sum(moving) >= max(3, 0.75 * sum(map(bool, several))):
        return moving
    return [bool(each) and set(each) <= alone for each in several]


def _without_gaps(cells: Cells, lists: list[tuple[Any, ...]]) -> Lists:
    """`None` and `NA` are tags if they also stand among others. If not, they mean no tag and unknown."""
    source, gaps = cells.source, [text.lower() if is_missing(text) else None for text in cells.texts]
    others = (tag for gap, each in zip(gaps, lists, strict=True) if not gap for tag in each)
    real = {"none", "na"} & {str(tag).lower() for tag in (*source.label_names, *others)}
    blank = None if source.reading.blank == "unknown" else ()
    meanings = dict.fromkeys(UNKNOWN - real) | dict.fromkeys({"", "none"} - real, ()) | {"": blank}
    if not source.reading.blank:
        dashes = [gap not in (None, *meanings, *real) for gap in gaps]
        cells.refuse(dashes, "which may mean no tag or unknown. Give `blank`: 'negative' or 'unknown'.")
    if "none" in gaps and "none" not in real:
        none = cells.texts[gaps.index("none")]
        source.note(f"took {shown(none)} in {shown(cells.name)} for no tag: it stands with no other.")
    pairs = zip(gaps, lists, strict=True)
    return [each if gap is None or gap in real else meanings.get(gap, blank) for gap, each in pairs]
