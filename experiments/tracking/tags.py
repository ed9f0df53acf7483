"""The tags by which the toolkit knows its runs, and what users wrote among them.

Stored runs carry these names and hashes, so their form must stay. The functions only return the tags to set.
"""

import itertools
import re
from typing import Any

from experiments.config.hashing import digest
from experiments.config.schema import is_logged

Tags = dict[str, str]

SETTING = "mltoolkit.setting"  # what a run is of: a setting's id, or the hash of a report's or model's name
CONTENT = "mltoolkit.content"  # on a setting's run: the fingerprint of its results
REPORT = "mltoolkit.report"
CHARTED = "mltoolkit.shown"  # as JSON: the `metrics`, `curves` and `errors` that get a chart
NOTICES = "mltoolkit.notices"  # for the table: what the description has to say
OWNER = "mltoolkit.owner"  # on a shared server: the output folder's id
LOGGED_AT = "mltoolkit.logged"  # in ms; a run's start is that of its computation
RETIRED = "mltoolkit.retired"  # on a superseded run: a hash of what it has handed on
# What the toolkit last wrote. Whatever differs from these is a user's.
OUR_NAME, OUR_DESCRIPTION, OUR_TAGS = "mltoolkit.name", "mltoolkit.description", "mltoolkit.tags"
FROM_CONFIG = "mltoolkit.given."  # with the hash of a tag's name: the hash of the config's text for it

NAME, NOTE, COLOUR = "mlflow.runName", "mlflow.note.content", "mlflow.runColor"
MAX_NAME, MAX_TEXT = 250, 8000


def as_markdown(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>#|~&$]", r"\\\g<0>", text)


def users_tags(tags: Tags) -> Tags:
    """`tags` without our part of the description."""
    parts = tags.get(NOTE, "").split(tags.get(OUR_DESCRIPTION, "\0"))
    note = parts[0] if len(parts) == 1 else "\n\n".join(filter(None, map(str.strip, parts)))
    return {key: text for key, text in (tags | {NOTE: note}).items() if key != NOTE or note}


def described(tags: Tags, text: str) -> Tags:
    """Put `text` below the user's note, if it is not there yet and there is room."""
    is_there = tags.get(OUR_DESCRIPTION) == text and text in tags.get(NOTE, "")
    note = "\n\n".join(filter(None, [users_tags(tags).get(NOTE), text]))
    return {} if is_there or len(note) > MAX_TEXT else {NOTE: note, OUR_DESCRIPTION: text}


def is_renamed(run: Any) -> bool:
    """Whether a user chose its name. The first release did not record its own, so the form must tell."""
    tags, names = run.data.tags, [run.data.params.get(key, "") for key in ("algorithm", "dataset")]
    form = " on ".join(rf"{re.escape(name)}( \(\S+=.*\))?" for name in names) + "|report of .*"
    return tags[NAME] != tags[OUR_NAME] if OUR_NAME in tags else not re.fullmatch(form, tags[NAME])


def annotations(run: Any) -> Tags:
    """The note, tags and name that a user or a config gave a run."""
    tags = users_tags(run.data.tags)

    def is_ours(key: str) -> bool:
        if key.startswith(("mlflow.", "mltoolkit.")):
            return not (key == NOTE or key.startswith(FROM_CONFIG) or (key == NAME and is_renamed(run)))
        return digest([key, tags[key]]) in tags[OUR_TAGS] if OUR_TAGS in tags else is_logged(key)

    return {key: text for key, text in tags.items() if not is_ours(key)}


def handed_on(run: Any, successor: Any) -> Tags:
    """Give the `successor` a run's annotations. Where both have a text, its own keeps the place."""
    present, new = users_tags(successor.data.tags), Tags()
    for key, text in annotations(run).items():
        if key not in present or (key == NAME and not is_renamed(successor)):
            new[key] = text
        elif not key.startswith(FROM_CONFIG):
            new |= _both(present | new, key, text, replace=False)
    return new


def from_config(config: dict[str, Any], tags: Tags) -> Tags:
    """The config's note and tags that a run has yet to get. Each is written once, so later edits stand."""
    wanted = {key: str(value) for key, value in config["tags"].items() if value is not None}
    if config["note"] is not None:  # the description is shown as Markdown, and the tag as it is
        wanted |= {"note": config["note"], NOTE: as_markdown(config["note"])}
    present, new = users_tags(tags), Tags()
    for key, text in wanted.items():
        if present.get(mark := FROM_CONFIG + digest(key)) != digest(text):
            is_typed = present.get(key) and digest(present[key]) != present.get(mark)
            new |= _both(wanted | present | new, key, text, replace=True) if is_typed else {key: text}
            new[mark] = digest(text)
    return new


def _both(tags: Tags, key: str, text: str, replace: bool) -> Tags:
    """Keep two texts for one key. Notes are joined; otherwise one of the two goes to a spare tag."""
    if text == tags[key] or (key == NOTE and text in tags[key]):
        return {}
    if key == NOTE and len(joined := f"{tags[key]}\n\n{text}") <= MAX_TEXT:
        return {key: joined}
    kept, moved = (text, tags[key]) if replace else (tags[key], text)
    stem = {NOTE: "note", NAME: "name"}.get(key, key[:230])
    spares = (f"{stem}.earlier{number}" for number in itertools.count(1))
    return {key: kept, next(name for name in spares if tags.get(name, moved) == moved): moved}
