"""The toolkit's runs in one experiment: finding them, and retiring them without losing what users wrote."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from experiments.config.annotations import is_logged
from experiments.config.hashing import digest
from experiments.tracking import owner

SETTING, CONTENT = "mltoolkit.setting", "mltoolkit.content"
REPORT = "mltoolkit.report"
# The name that we last gave a run, and our part of its description. What differs from them is a user's.
NAME, DESCRIPTION = "mltoolkit.name", "mltoolkit.description"
# On a retired run: a hash of the annotations that it has handed on.
_RETIRED = "mltoolkit.retired"
_RUN_NAME = "mlflow.runName"
NOTE, MAX_NOTE = "mlflow.note.content", 8000
# Before the hash of a tag's name: the hash of the text that the config last gave it.
GIVEN = "mltoolkit.given."


def search(client: Any, experiment: str, key: str | None = None) -> list[Any]:
    """The live runs of one key or of all, whoever logged them, the newest first."""
    condition, token = f"tags.`{SETTING}` " + (f"= '{key}'" if key else "!= ''"), None
    found = []
    while True:
        page = client.search_runs([experiment], condition, page_token=token)
        found += page
        if not (token := page.token):
            return sorted(found, key=owner.logged_at, reverse=True)


def users_tags(tags: dict[str, str]) -> dict[str, str]:
    """`tags` without our part of the description."""
    if DESCRIPTION not in tags or NOTE not in tags:
        return tags
    parts = (part.strip() for part in tags[NOTE].split(tags[DESCRIPTION]))
    note = "\n\n".join(filter(None, parts))
    return {key: text for key, text in (tags | {NOTE: note}).items() if key != NOTE or note}


def described(tags: dict[str, str], text: str) -> dict[str, str]:
    """The tags that put `text` below the user's note, if it is not there yet and there is room."""
    if tags.get(DESCRIPTION) == text and text in tags.get(NOTE, ""):
        return {}
    note = "\n\n".join(filter(None, [users_tags(tags).get(NOTE), text]))
    return {NOTE: note, DESCRIPTION: text} if len(note) <= MAX_NOTE else {}


def is_whole(run: Any) -> bool:
    """Whether it was logged to its end. One that a user has reopened is RUNNING, but has an end time."""
    return bool(run.info.end_time) and run.info.status != "KILLED"


def retire(client: Any, runs: Iterable[Any], successor: str) -> None:
    """Move runs to the deleted ones. The users' notes, tags and names go on to the successor."""
    for run in runs:
        annotations = _annotations(run)
        if run.data.tags.get(_RETIRED) != digest(annotations):
            if annotations:
                _hand_on(client, run.info.run_id, annotations, successor)
            client.set_tag(run.info.run_id, _RETIRED, digest(annotations))
        client.delete_run(run.info.run_id)


def tidy(client: Any, experiment: str, me: owner.Owner, restored: bool) -> None:
    """Retire the runs that a kill left half logged, and the superseded ones that a restore brought back.

    Restoring an experiment revives everybody's runs, so the one who `restored` it sees to them all.
    """
    groups = defaultdict(list)
    for run in search(client, experiment):
        mine, tags = me.owns(run), run.data.tags
        if mine and not run.info.end_time:  # we log only under the lock, which the caller holds
            client.set_terminated(run.info.run_id, "KILLED")
            run = client.get_run(run.info.run_id)
        if (mine or restored) and run.info.end_time:
            is_model = CONTENT not in tags and run.data.params  # its URI must go on working
            key = run.info.run_id if is_model else tags[SETTING]
            groups[mine or tags.get(owner.TAG), key].append(run)
    for runs in groups.values():
        newest = next((run for run in runs if is_whole(run) and _RETIRED not in run.data.tags), None)
        if newest:
            retire(client, [run for run in runs if run is not newest], newest.info.run_id)
            continue
        for run in runs:  # an annotated one waits for a successor
            if not (annotations := _annotations(run)) or run.data.tags.get(_RETIRED) == digest(annotations):
                client.delete_run(run.info.run_id)


def _annotations(run: Any) -> dict[str, str]:
    tags = users_tags(run.data.tags).items()
    found = {key: text for key, text in tags if key == NOTE or key.startswith(GIVEN) or not is_logged(key)}
    renamed = run.info.run_name != run.data.tags.get(NAME, run.info.run_name)
    return found | {_RUN_NAME: run.info.run_name} if renamed else found


def _hand_on(client: Any, source: str, annotations: dict[str, str], successor: str) -> None:
    present = users_tags(client.get_run(successor).data.tags)
    for key, text in annotations.items():
        if key not in present or (key == _RUN_NAME and present[key] == present.get(NAME)):
            client.set_tag(successor, key, text)
        elif key == NOTE and text not in present[key]:
            if len(joined := f"{present[key]}\n\n{text}") <= MAX_NOTE:
                client.set_tag(successor, key, joined)
            else:
                client.log_text(successor, text, f"note_{source}.md")
