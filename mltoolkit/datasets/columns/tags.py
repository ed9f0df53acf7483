"""The grammar of a cell of tags, and the labels that a column of them gives. No cell is run as code.

    cell   = object | list | tags
    object = {"choices": list} | {"oak": 1, "wet": 0}
    list   = items as JSON, Python, NumPy, R or PostgreSQL print them | <oak><wet>
    tags   = items between the column's one delimiter | #oak #wet
    item   = a tag | a name with its value, as in oak:1 or oak-0 | one place of a 0/1 vector

Whatever one cell leaves open, such as the delimiter or the kind of the items, the whole column decides.
"""

import ast
import json
import re
import warnings
from collections import Counter, defaultdict
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import DataError, file_error, listed, shown
from mltoolkit.datasets._table import Hints
from mltoolkit.datasets.columns.cells import UNKNOWN, Cells, cell_text, is_missing, is_typed_number, truth
from mltoolkit.datasets.columns.label_values import MIXED, meaning
from mltoolkit.datasets.columns.nominals import folded

_Lists: TypeAlias = list[tuple[Any, ...] | None]  # the items of each distinct cell; None if it is unknown
_Values: TypeAlias = list[dict[str, float]]

_DELIMITERS = ";|,\n"
_OTHER_DELIMITERS = " \t/+&:#\\，、；"
_NAME_IT = "Give `tag_separator`: what stands between two tags, or ';' if each cell is one tag."
_BIT = re.compile(r"[+-]?[01](?:\.0*)?|True|False|None|nan|NaN|NA|\?")
_PUNCTUATION = re.compile(r"""[\s\[\](){}<>'"`.,;|?\-–—]+""")
_BEFORE_HASH = re.compile(r"(?<=\s)(?=[#＃])|(?<=\w)(?=[#＃]\w)")
_NAMED = re.compile(r"(?is)(.+?)([:=-]) *+([+-]?(?:\d*+\.)?\d++|yes|no|true|false|[yntf?]|none|nan?|null)")
_OBJECTS = 'which holds objects or lists, not tags. Keep only the names of the tags, as in ["oak", "wet"].'

_QUOTED = r"""u?(?:'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+")"""
_NUMBER = r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?"
_CONSTANTS = {"nan": None} | {spell(v): v for v in (True, False, None) for spell in (str, json.dumps)}
_LITERAL = rf"{_QUOTED}|{_NUMBER}|{'|'.join(_CONSTANTS)}"
_ITEM = re.compile(rf"(?:({_LITERAL})|np\.\w++\(({_LITERAL})\))(?:\s*+[,;|]\s*+|\s++|$)", re.DOTALL)
_CALL = re.compile(
    r"(?:array|frozenset|set|list|c|character(?=\(0\)$))\((.*?)(?:,\s*dtype=[^,]*)?\)", re.DOTALL
)
_ANGLED = re.compile(r"(?:<[^<>]++>\s*+)++")
_NESTING = re.compile(rf"""[\[{{]|\(\s*+['"\d]|{_QUOTED}\s*+:|{_NUMBER}:\s""")  # or an object's first key
_MIXED_ITEM = re.compile(rf"\s*+(?:({_QUOTED})\s*+|([^,'\"][^,]*+))(?:,|$)", re.DOTALL)


def holds_tags(cells: Cells) -> bool:
    """Whether a lone label column is more than one binary label, or a column of plain numbers."""
    if cells.is_typed:
        return False
    if any(mark in text for text in cells.texts for mark in _DELIMITERS):
        return True
    return not cells.mostly(
        ~np.isnan(cells.readings["."]) | [truth(text) is not None for text in cells.texts]
    )


def holds_several(cells: Cells) -> bool:
    """Whether its cells are made for several tags. One that is not may hold a tag like `Home, Garden`."""
    return any(re.search(r"[;|\n]|^[\[{<]|^c?\(.*\)$|^#.+#", text) for text in cells.texts) or any(
        _combinations(cells.texts, ",", set())
    )


def tag_columns(
    cells: Cells, taken: set[str], hints: Hints, notices: list[str]
) -> tuple[list[str], sparse.csc_array]:
    """The labels' names, and their matrix with NaN where they are unknown.

    Tags are sorted, and one that is named like a feature gets the column's name in front.
    """
    lists = tag_lists(cells, hints, notices)
    texts = [[tag for tag in map(cell_text, items or ()) if tag] for items in lists]
    if (values := _vectors(cells, lists, texts, hints)) is not None:
        labels = hints.label_names or [*{name: None for row in values for name in row}]
        names = dict(zip(labels, labels, strict=True))
    else:
        known = {label.removeprefix(f"{cells.name}="): label for label in hints.label_names}
        values = _named_values(cells, texts, known, hints) or [dict.fromkeys(tags, 1.0) for tags in texts]
        names = {
            tag: known.get(usual, f"{cells.name}={usual}" if usual in taken else usual)
            for tag, usual in _spellings(cells, values, known, notices).items()
        }
        labels = sorted({*hints.label_names, *names.values()})
    if not labels:
        raise file_error(cells.path, f"{shown(cells.name)} holds no tag. Check `labels`.")
    _limits.check_values(cells.path, len(labels) * len(cells.codes), "label values")
    positions = {label: j for j, label in enumerate(labels)}
    marks = sparse.lil_array((len(lists), len(labels)))
    for place, tags in enumerate(values):
        row = {positions[names[tag]]: value for tag, value in tags.items() if value}
        row = dict.fromkeys(positions.values(), np.nan) if lists[place] is None else row
        marks.rows[place], marks.data[place] = list(row), list(row.values())
    is_unknown = np.array([items is None for items in lists])[cells.codes]
    is_empty = np.array([not tags for tags in values])[cells.codes] & ~is_unknown
    for rows, verdict in ((is_empty, "no label"), (is_unknown, "unknown labels")):
        if count := rows.sum():
            notices.append(
                f"{count} row(s) have nothing in {shown(cells.name)}, and are taken to have {verdict}."
            )
    return labels, marks.tocsr()[cells.codes].tocsc()


def tag_lists(cells: Cells, hints: Hints, notices: list[str]) -> _Lists:
    known = set(hints.label_names)
    parsed = [(text,) if text in known else _parsed(cells, place) for place, text in enumerate(cells.texts)]
    # Label Studio writes a row's only choice bare, and several as an object.
    is_bare = any(text.startswith('{"choices"') for text in cells.texts)
    plain = [each if isinstance(each, str) else "" for each in parsed]
    given = hints.reading.tag_separator
    if given and not any(plain) and any(wrong := [any(given in str(i) for i in each) for each in parsed]):
        raise cells.error(wrong, "a list, whose items `tag_separator` does not split. Leave the option out.")
    delimiter = given or ("\0" if is_bare else _delimiter(cells, plain, hints, notices))
    lists = []
    for place, each in enumerate(parsed):
        if isinstance(each, str):
            parts = each.split(None if delimiter == " " else delimiter)
            if not given and each.startswith(("#", "＃")):
                parts = [tag for part in parts for tag in _BEFORE_HASH.split(part)]
            each = tuple(tag for part in parts if (tag := part.strip()))
            if not (given or is_missing(cells.texts[place])) and (broken := [*filter(_is_broken, each)]):
                complaint = f"which would give the label {shown(broken[0])}"
                raise _error(cells, place, f"{complaint}. Correct it, or give `tag_separator`.")
        lists.append(each)
    return _without_gaps(cells, lists, hints, notices)


def _error(cells: Cells, place: int, complaint: str) -> DataError:
    return cells.error(np.arange(len(cells.distinct)) == place, complaint)


def _without_gaps(cells: Cells, lists: list[tuple[Any, ...]], hints: Hints, notices: list[str]) -> _Lists:
    """`None` and `NA` are tags if they also stand among others. If not, they mean no tag and unknown."""
    gaps = [text.lower() if is_missing(text) else None for text in cells.texts]
    others = (tag for gap, each in zip(gaps, lists, strict=True) if not gap for tag in each)
    real = {"none", "na"} & {str(tag).lower() for tag in (*hints.label_names, *others)}
    blank = None if hints.reading.blank == "unknown" else ()
    meanings = dict.fromkeys(UNKNOWN - real) | dict.fromkeys({"", "none"} - real, ()) | {"": blank}
    if any(dashes := [gap not in (None, *meanings, *real) for gap in gaps]) and not hints.reading.blank:
        raise cells.error(dashes, "which may mean no tag or unknown. Give `blank`: 'negative' or 'unknown'.")
    if "none" in gaps and "none" not in real:
        none = cells.texts[gaps.index("none")]
        notices.append(f"took {shown(none)} in {shown(cells.name)} for no tag: it stands with no other.")
    pairs = zip(gaps, lists, strict=True)
    return [each if gap is None or gap in real else meanings.get(gap, blank) for gap, each in pairs]


def _named_values(
    cells: Cells, texts: list[list[str]], known: dict[str, str], hints: Hints
) -> _Values | None:
    """Each cell's names with their 0 or 1, if its items are such pairs and not tags like `type-1`."""
    matches = {tag: _NAMED.fullmatch(tag) for tag in set().union(*texts)}
    pairs = {tag: (match[1].strip(), match[3]) for tag, match in matches.items() if match}
    if not pairs or len(pairs) < len(matches) or pairs.keys() & known.keys():
        return None
    rows = [dict(map(pairs.__getitem__, tags)) for tags in texts]
    names, sizes = set(map(folded, set().union(*rows))), [len(row) for row in rows if row]
    has_dash = any(match and match[2] == "-" for match in matches.values())
    if has_dash and not np.median(sizes) == len(names) > 1:
        return None
    values = {value for _, value in pairs.values()}
    if 2 * sum(truth(v) is not None or is_missing(v) or "0." in v[:2] for v in values) <= len(values):
        return None  # such as year:2020
    # Parquet gives every row all the names, with null for those that its object did not have.
    absent = set() if 0 in map(truth, values) else {"None"}
    if any(twice := [len(row) < len(set(tags)) for row, tags in zip(rows, texts, strict=True)]):
        raise cells.error(twice, "which gives one name two values. Remove one.")
    return _meanings(cells, [{k: "no" if v in absent else v for k, v in row.items()} for row in rows], hints)


def _meanings(cells: Cells, rows: list[dict[str, str]], hints: Hints) -> _Values:
    """Each cell's names with 1, 0 or NaN in place of the value as it was written."""
    found = {text: meaning(text, hints.reading.unknown) for row in rows for text in set(row.values())}
    if any(wrong := [any(found[text] is None for text in row.values()) for row in rows]):
        raise cells.error(wrong, "but each name needs 0 or 1, not a score. Correct it.")
    if hints.reading.unknown is None and {0, -1} <= set(found.values()):
        minus = [any(found[text] == -1 for text in row.values()) for row in rows]
        raise cells.error(minus, f"so the labels mix 0 and -1. {MIXED}")
    marks = {text: float(value == 1) if value in (1, 0, -1) else np.nan for text, value in found.items()}
    return [{name: marks[text] for name, text in row.items()} for row in rows]


def _spellings(cells: Cells, rows: _Values, known: dict[str, str], notices: list[str]) -> dict[str, str]:
    """Each tag in the training file's letter case, or else in its commonest one."""
    counts: Counter[str] = Counter()
    codes: set[str] = set()  # such as the chords Am and AM, which one row has both of
    for tags, count in zip(rows, np.bincount(cells.codes, minlength=len(rows)).tolist(), strict=True):
        counts.update(dict.fromkeys(tags, count))
        codes.update(tag for tag, n in Counter(folded(t) for t in tags if len(t) < 3).items() if n > 1)
    usual = {folded(tag): tag for tag in [*sorted(counts, key=lambda tag: (counts[tag], tag)), *known]}
    spellings = {tag: tag if tag in known or folded(tag) in codes else usual[folded(tag)] for tag in counts}
    if others := [tag for tag in counts if spellings[tag] != tag]:
        notices.append(f"took the tags {listed(others)} for {listed([spellings[tag] for tag in others])}.")
    return spellings


def _parsed(cells: Cells, place: int) -> tuple[Any, ...] | str:
    value = cells.distinct[place]
    try:
        items = value if isinstance(value, tuple) else _parse(cells.texts[place])
    except ValueError as error:
        raise _error(cells, place, f"{error}. Write it in full, or as tags with ; between them.") from None
    if isinstance(items, tuple) and any(isinstance(i, bytes | dict | list | tuple | set) for i in items):
        raise _error(cells, place, _OBJECTS)
    return items


def _is_broken(tag: str) -> bool:
    """Whether it is nothing but punctuation, or a piece that was cut out of brackets."""
    is_unbalanced = any(tag.count(left) != tag.count(right) for left, right in ("()", "[]", "{}"))
    return bool(_PUNCTUATION.fullmatch(tag) or re.search(r"\]\s*\[|>\s*<", tag)) or (
        is_unbalanced and any(map(str.isalpha, tag)) and not re.match(r"\w{1,3}\) ", tag)
    )


def _delimiter(cells: Cells, plain: list[str], hints: Hints, notices: list[str]) -> str:
    used = [mark for mark in _DELIMITERS if any(mark in text for text in plain)]
    if len(used) > 1:
        complaint = f"but other tags are separated by {used[0]!r}. Use one, or give it as `tag_separator`."
        raise cells.error([used[1] in text for text in plain], complaint)
    if used:
        return used[0]
    words = {word for text in plain for word in text.split()}
    if all(map(_BIT.fullmatch, words)) or all(_NAMED.fullmatch(w) and re.search("[:=]", w) for w in words):
        return " "
    plain = ["" if text.startswith(("#", "＃")) or is_missing(text) else text for text in plain]
    for mark in _OTHER_DELIMITERS:
        if any(doubtful := _combinations(plain, mark, set(hints.label_names))):
            raise cells.error(doubtful, f"which may be one tag or several. {_NAME_IT}")
    joined = [text for text in plain if any(mark in text for mark in _OTHER_DELIMITERS)]
    if joined and not hints.label_names:
        notices.append(f"took {shown(joined[0])} for one tag, like every cell. `tag_separator` splits it.")
    return ";"


def _combinations(texts: list[str], mark: str, known: set[str]) -> list[bool]:
    """The texts whose parts behave as tags do: they occur alone, or in changing places."""
    parts = [[part.strip() for part in text.split(mark) if part.strip()] for text in texts]
    alone = {each[0] for each in parts if len(each) == 1} | known
    several = [
        each if len(each) > 1 and text not in known else [] for each, text in zip(parts, texts, strict=True)
    ]
    places = defaultdict(set)
    for each in several:
        for place, part in enumerate(each):
            places[part].add(place)
    moving = [any(len(places[part]) > 1 for part in each) for each in several]
    if sum(moving) >= max(3, 0.75 * sum(map(bool, several))):
        return moving
    return [bool(each) and set(each) <= alone for each in several]


def _vectors(cells: Cells, lists: _Lists, texts: list[list[str]], hints: Hints) -> _Values | None:
    """Each cell's places with their values, if it has one for every label and is no list of tags."""
    widths = {len(items) for items in lists if items is not None}
    unknown = hints.reading.unknown or ()
    are_bits = [all(_BIT.fullmatch(text) or text.lower() in unknown for text in items) for items in texts]
    repeats = [len(set(items)) < len(items) for items in texts]
    if hints.label_names:
        is_vector = hints.label_names[0] == f"{cells.name}[0]"
    else:
        is_vector = all(are_bits) and (any(repeats) or (widths == {2} and len(lists) > 1))
    if not is_vector:
        if any(gaps := [any(item is None or item != item for item in items or ()) for items in lists]):
            raise cells.error(
                gaps, "which has a gap among its tags. Remove it, or write ? for the whole cell."
            )
        _check_no_scores(cells, [items or () for items in lists], repeats)
        return None
    names = [f"{cells.name}[{j}]" for j in range(len(hints.label_names) or max(widths))]
    fits = np.array(are_bits) & [len(items) == len(names) for items in texts]
    if (wrong := ~fits & [items is not None for items in lists]).any():
        raise cells.error(
            wrong, f"but the labels are vectors of {len(names)} values, each 0 or 1. Correct it."
        )
    return _meanings(cells, [dict(zip(names, items, strict=False)) for items in texts], hints)


def _check_no_scores(cells: Cells, lists: list[tuple[Any, ...]], repeats: list[bool]) -> None:
    """Equally long lists of counts or of shares are no lists of labels' numbers."""
    items = [item for each in lists for item in each]
    if len({len(each) for each in lists}) > 1 or len(lists[0]) < 2:
        return
    if all(isinstance(item, _Numeral) or is_typed_number(item) for item in items):
        shares = [any(0 < abs(float(item)) < 1 for item in each) for each in lists]
        if any(wrong := np.logical_or(repeats, shares)):
            raise cells.error(wrong, "which is neither a list of tags nor a vector of 0 and 1. Make it one.")


def _parse(text: str) -> tuple[Any, ...] | str:
    """The items of a list; or the text that remains to be split, without the brackets of `[oak, wet]`.

    Raises ValueError for a list that is cut short or malformed.
    """
    if _ANGLED.fullmatch(text):
        return tuple(re.findall(r"<([^<>]+)>", text))
    if text.endswith(")") and (call := _CALL.fullmatch(text)):
        inner = "" if text == "character(0)" else call[1].strip()
        if not inner or inner[0] in "[{'\"" or inner[0].isdigit():
            text = inner if inner[:1] in ("[", "{") else f"[{inner}]"
    ends = text[:1] + text[-1:]
    if ends in ("''", '""') and (items := _literals(text)) is not None:
        return items
    if ends not in ("[]", "{}", "()"):
        if re.match(r"""[\[({]\s*u?['"{]""", text):
            raise ValueError("a list that does not end")
        return text
    inner = text[1:-1].strip()
    if (items := _literals(inner)) is not None:
        return items
    if _NESTING.match(inner):
        return _object(text)
    if re.search(r"(?:^|[\s,])\.\.\.(?:[\s,]|$)", inner):
        raise ValueError("a list that was shortened for printing")
    if re.search(r"""(?:^|,)\s*u?['"]""", inner):
        return _mixed(inner)
    closes_early = ends[1] in inner.partition(ends[0])[0]  # as in [a];[b]
    return text if closes_early or (ends == "()" and "," not in inner) else inner


def _object(text: str) -> tuple[Any, ...]:
    """The items of the one list in an object, or else its names with their values."""
    try:
        value = _evaluated(text)
    except ValueError:
        return ([text],)
    if isinstance(value, list) and all(isinstance(v, list | tuple) and len(v) == 2 for v in value):
        value = {key: each for key, each in value if isinstance(key, str)} or value  # a map of Parquet's
    if not isinstance(value, dict):
        return (value,)
    if "choices" in value or len(value) == 1:
        inner = value.get("choices", next(iter(value.values())))
        if isinstance(inner, list | tuple) or value == {"choices": None}:
            return tuple(inner or ())
    items = tuple(f"{name}:{cell_text(each)}" for name, each in value.items())
    is_large = any(isinstance(each, int | float) and abs(each) > 1 for each in value.values())
    return items if all(map(_NAMED.fullmatch, items)) and not is_large else (value,)


def _literals(text: str) -> tuple[Any, ...] | None:
    items, start = [], 0
    while start < len(text):
        if not (match := _ITEM.match(text, start)):
            return None
        items.append(_value(match[1] or match[2]))
        start = match.end()
    return tuple(items)


def _mixed(text: str) -> tuple[Any, ...]:
    """Items between commas, of which only those that need it are quoted."""
    items, start = [], 0
    while start < len(text):
        if not (match := _MIXED_ITEM.match(text, start)):
            raise ValueError("a list whose quotes do not match")
        items.append(_value(match[1]) if match[1] else match[2])
        start = match.end()
    return tuple(items)


class _Numeral(str):
    """A number in a list, as it was written: the codes 250.0 and 250.00 are not the same tag."""


def _value(token: str) -> Any:
    if token in _CONSTANTS:
        return _CONSTANTS[token]
    if token[-1] not in "'\"":
        return _Numeral(token)
    if "\\" not in token:
        return token.removeprefix("u")[1:-1]
    return _evaluated(token)


def _evaluated(token: str) -> Any:
    with suppress(ValueError, RecursionError):
        return json.loads(token)
    try:
        with warnings.catch_warnings(action="ignore"):  # about a backslash that escapes nothing
            return ast.literal_eval(token)
    except (SyntaxError, TypeError, RecursionError, MemoryError):
        raise ValueError("a list with a broken escape") from None
