"""Mulan's XML list of labels."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from mltoolkit.datasets import _limits
from mltoolkit.datasets._errors import file_error
from mltoolkit.datasets._streams import read_bytes, uncompressed_name

_PART = re.compile(r"[-_.](?:train|test|sparse)$", re.IGNORECASE)


def find_beside(path: Path) -> Path | None:
    """The XML that goes with a data file: `a-train-sparse.xml`, else `a-train.xml`, else `a.xml`."""
    stem = uncompressed_name(path).stem
    shortened = 1
    while shortened:
        for suffix in (".xml", ".XML"):
            if (candidate := path.with_name(stem + suffix)).is_file():
                return candidate
        stem, shortened = _PART.subn("", stem)
    return None


def read_labels(path: Path) -> list[str]:
    """The names of the labels at every level of the hierarchy."""
    names = list(dict.fromkeys(_names(path)))
    if not names or "" in names:
        raise file_error(path, 'is not a Mulan label file. List each label as <label name="..."/>.')
    return names


def _names(path: Path) -> Iterator[str]:
    depth = 0
    for event, tag, name in _events(path):
        depth += 1 if event == "start" else -1
        _limits.check_limit(path, depth, _limits.MAX_XML_DEPTH, "levels of nesting")
        if event == "start" and tag.rpartition("}")[2].lower() == "label":
            yield name


def _events(path: Path) -> Iterator[tuple[str, str, str]]:
    content = read_bytes(path).lstrip()
    _limits.check_rows(path, content.count(b"<"), "XML tags")
    try:
        for event, element in ElementTree.iterparse(io.BytesIO(content), events=("start", "end")):
            yield event, element.tag, element.get("name", "")
    except DefusedXmlException as error:
        raise file_error(path, "declares XML entities, which are not expanded. Write them out.") from error
    except (ElementTree.ParseError, LookupError, ValueError) as error:  # the last two: a bad encoding
        raise file_error(path, f"is not valid XML ({error}). Correct it, or give `labels`.") from error
