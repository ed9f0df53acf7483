"""Tokens for every script. Saved vocabularies rely on them, so a change needs a new name."""

import re
import unicodedata

import regex

# Python's `re` knows no scripts, and takes a combining mark, such as a Hindi vowel, for the end of a word.
_UNSPACED = r"[\p{L}&&[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]]"
_TOKEN = regex.compile(
    rf"{_UNSPACED}\p{{M}}*|[[\p{{L}}\p{{N}}\p{{M}}]--{_UNSPACED}]+|\p{{Regional_Indicator}}{{2}}|\S", regex.V1
)
_PAIR = regex.compile(rf"(?:{_UNSPACED}\p{{M}}*){{2}}", regex.V1)
_ASCII_TOKEN = re.compile(r"[a-zA-Z0-9]+|\S")
_INVISIBLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_WORD = regex.compile(r"[\p{L}\p{N}\p{So}]")


def normalised(text: str, lowercase: bool = True) -> str:
    """NFKC, without invisible characters such as soft hyphens, and with the case folded."""
    if text.isascii():
        return text.lower() if lowercase else text
    text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text.replace("\u200b", " ")))
    # Turkish pairs İ with i and I with ı. All four become i, since the language is not known.
    return text.casefold().replace("i\u0307", "i").replace("ı", "i") if lowercase else text


def tokens(text: str) -> list[str]:
    """Words, emoji and punctuation marks; in a script without spaces, characters and pairs of them."""
    if text.isascii():
        return _ASCII_TOKEN.findall(text)
    return _TOKEN.findall(text) + _PAIR.findall(text, overlapped=True)


def is_word(term: str) -> bool:
    """Whether a term has a letter, a digit or an emoji."""
    return _WORD.search(term) is not None
