"""A config's note and tags on a run, beside what users typed in MLflow's UI."""

import itertools
import re
from typing import Any

from experiments.config.hashing import digest
from experiments.config.schema import Resolved
from experiments.tracking.runs import GIVEN, MAX_NOTE, NOTE, users_tags


def pending(config: Resolved, present: dict[str, str]) -> dict[str, str]:
    """The tags that a run with those `present` has yet to get. Each is written once, so later edits stand."""
    wanted = {name: str(value) for name, value in config.tags.items() if value is not None}
    if config.note is not None:  # the description is shown as Markdown, and the tag as it is
        wanted |= {"note": config.note, NOTE: re.sub(r"[\\`*_\[\]<>#|~&$]", r"\\\g<0>", config.note)}
    return {name: text for name, text in wanted.items() if present.get(GIVEN + digest(name)) != digest(text)}


def annotate(client: Any, run: str, config: Resolved) -> None:
    if config.note is None and not config.tags:
        return
    present = users_tags(client.get_run(run).data.tags)
    for name, text in pending(config, present).items():
        mark, before, shown = GIVEN + digest(name), present.get(name), text
        if before and before != text and digest(before) != present.get(mark):  # a user typed it
            if name != NOTE:
                spare = (f"{name}.earlier{number}" for number in itertools.count(1))
                client.set_tag(run, next(key for key in spare if key not in present | config.tags), before)
            elif len(joined := f"{before}\n\n{text}") <= MAX_NOTE:
                shown = joined
            else:
                client.log_text(run, before, f"note_{digest(before)}.md")
        client.set_tag(run, name, shown)
        client.set_tag(run, mark, digest(text))
