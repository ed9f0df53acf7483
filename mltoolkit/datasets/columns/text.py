"""Signs that a column is raw text."""

import re

import numpy as np

from mltoolkit.datasets.columns.identifiers import words_of

_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(r"(?<!\S)(?!\S*(?:://|www\.|@\w+\.))[^\s]*?([^\W\d_])\S*")
_PATH = re.compile(r"([A-Z]:[\\/]|\\\\|[~.]*/\w+/\w).*|\S*[/\\].*\.\w{2,4}|.*\.(jpe?g|png|wav)|\w+://\S*")
_STREET = re.compile(
    r"^\d+\w?,? ((\S+ ){1,3}(street|st|road|rd|avenue|ave|lane|ln|drive|blvd)\b\.?(,|$)|(rue|avenue|bd) )"
    r"|^(\S+ )?\S*(stra(ß|ss)e|str\.|weg|platz) \d|[市区县].*[路街道]\d+号|[都道府県].*[市区].*\d",
    re.IGNORECASE,
)
_PARTICLES = re.compile(r" (van|von|de[lnr]?|d[aiu]|dos|l[ae]|bin|al|y)(?= )")
_HEADING = re.compile(r"(.* )?(title|headline|subject|text|body|summary|description|comment|message)")
_PERSON = re.compile(r".*name|(.* )?(author|speaker|patient|person|user|customer|city)|.*(姓名|名称|氏名)")
_PLACE = re.compile(r"(.* )?(addr|add?resse?|street|path|file|filename|url|id)( \d)?|.*(地址|住所)")
_SAMPLE, _START = 1000, 200
_FEWEST_WORDS, _FEWEST_CHARACTERS, _LONGEST_NAME, _LONGEST_ADDRESS = 3, 6, 4, 12


def is_prose(name: str, texts: np.ndarray) -> bool:
    """Whether the median text has three words, or six characters of a script without spaces."""
    words, starts = words_of(name), _starts(texts)
    weight = _FEWEST_WORDS / _FEWEST_CHARACTERS
    lengths = [len(_WORD.findall(_UNSPACED.sub(" ", t))) + weight * len(_UNSPACED.findall(t)) for t in starts]
    longest = _LONGEST_NAME if _PERSON.fullmatch(words) else _FEWEST_WORDS - 1
    if not starts or np.median(lengths) < 1 + (_LONGEST_ADDRESS if _PLACE.fullmatch(words) else longest):
        return False
    return bool(_HEADING.fullmatch(words)) or 2 * sum(map(_is_name_or_place, starts)) <= len(starts)


def has_words(texts: np.ndarray) -> bool:
    """A lower bar, for a file that has nothing else to learn from. Identifiers and dates still fail it."""
    starts = _starts(texts)
    wordy = [text for text in starts if not text.isascii() or len(_WORD.findall(text)) > 1]
    return 2 * sum(not _PATH.fullmatch(text) for text in wordy) > len(starts)


def sample(texts: np.ndarray, most: int) -> np.ndarray:
    filled = texts[texts != ""]
    return filled[:: len(filled) // most + 1]


def _starts(texts: np.ndarray) -> list[str]:
    return [" ".join(text[:_START].split()) for text in sample(texts, _SAMPLE)]


def _is_name_or_place(text: str) -> bool:
    """Names are capitalised throughout. So are addresses and dates, which are longer and hold a number."""
    initials = _WORD.findall(_PARTICLES.sub("", text))
    if len(initials) <= _LONGEST_ADDRESS and (_PATH.fullmatch(text) or _STREET.search(text)):
        return True
    if text.isupper() or text.endswith(("!", "?")) or _UNSPACED.search(text):
        return False
    longest = _LONGEST_ADDRESS if re.search(r"\d", text) else _LONGEST_NAME
    return len(initials) <= longest and all(map(str.isupper, initials))
