"""ARFF's quoting, comments and separators, as the header and the rows share them."""

import re

QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
MISSING = "?"
# Stands for a quoted '?', which is text. It cannot clash with a real value: files with NUL are refused.
LITERAL_MARK = "\0?"

# A quote opens only at the start of a value, so that the apostrophe of a bare O'Neil is a letter.
_OPENING = r"(?<![^\s,{])"
_CODE = re.compile(rf"(?:{_OPENING}(?:{QUOTED})|[^%])*+")
_FIELD = re.compile(rf"(?:{_OPENING}(?:{QUOTED})|[^,])*+")
_WORD = re.compile(rf"(?:{_OPENING}(?:{QUOTED})|\S)++")
_QUOTED = re.compile(QUOTED)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


class LineError(ValueError):
    """A fault in a line. The caller, who knows the file and the line, reports it."""


def without_comment(line: str) -> str:
    if "%" not in line:
        return line
    return _CODE.findall(line)[0].rstrip()


def fields(text: str) -> list[str]:
    """The pieces between commas, still quoted. Trailing commas are dropped."""
    text = text.rstrip(", \t")
    if not _has_quotes(text):
        pieces = text.split(",")
        return [piece.strip() for piece in pieces] if " " in text or "\t" in text else pieces
    pieces, start = [], 0
    while start <= len(text) and (match := _FIELD.match(text, start)):
        pieces.append(match[0].strip())
        start = match.end() + 1
    return pieces


def words(text: str) -> list[str]:
    """The pieces between white space, still quoted."""
    return _WORD.findall(text)


def values(text: str) -> list[str]:
    """The values of a list that is separated by commas or, if it has none, by white space."""
    pieces = fields(text)
    if len(pieces) == 1:
        pieces = words(pieces[0])
    return list(map(value, pieces)) if _has_quotes(text) else pieces


def value(piece: str) -> str:
    text = unquoted(piece)
    return LITERAL_MARK if text == MISSING != piece else text


def unquoted(piece: str) -> str:
    if not piece.startswith(("'", '"')):
        return piece
    if not _QUOTED.fullmatch(piece):
        raise LineError("a quote does not end where its value does. Close it; write \\' for a quote inside.")
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), piece[1:-1])


def _has_quotes(text: str) -> bool:
    return "'" in text or '"' in text
