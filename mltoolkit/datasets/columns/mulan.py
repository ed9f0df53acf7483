"""Mulan's XML list of labels."""

import io
import re
from pathlib import Path

from defusedxml import DefusedXmlException, ElementTree

from mltoolkit.datasets._file import File, uncompressed_name

_PART = re.compile(r"[-_.](?:train|test|sparse)$", re.IGNORECASE)
_DEEPEST = 100


def find_beside(path: Path) -> Path | None:
    """The XML that goes with a data file: `a-train-sparse.xml`, else `a-train.xml`, else `a.xml`."""
    stem, shortened = uncompressed_name(path).stem, 1
    while shortened:
        for suffix in (".xml", ".XML"):
            if (candidate := path.with_name(stem + suffix)).is_file():
                return candidate
        stem, shortened = _PART.subn("", stem)
    return None


def read_labels(file: File) -> list[str]:
    """The names of the labels at every level of the hierarchy."""
    content, names, depth = file.content().lstrip(), [], 0
    file.check_rows(content.count(b"<"), "XML tags")
    with file.parsing("XML file", "Correct it, or give `labels`."):
        try:
            for event, element in ElementTree.iterparse(io.BytesIO(content), events=("start", "end")):
                depth += 1 if event == "start" else -1
                file.check_limit(depth, _DEEPEST, "levels of nesting")
                if event == "start" and element.tag.rpartition("}")[2].lower() == "label":
                    names.append(element.get("name", ""))
        except DefusedXmlException as error:
            raise file.error("declares XML entities, which are not expanded. Write them out.") from error
    if not names or "" in names:
        raise file.error('is not a Mulan label file. List each label as <label name="..."/>.')
    return list(dict.fromkeys(names))
