"""Why splits that have a stored result are computed again."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from experiments.planning.setting import Setting
from experiments.store.result_files import Record, read_result

_ACCEPT = "reuse_stale=true accepts the stored results"
_MOST_NAMED = 4


def why_redone(setting: Setting, stored: Iterable[Path]) -> str | None:
    """How the newest of the `stored` results differs from what the setting would give, if it does."""
    for path in sorted((each for each in stored if each.exists()), key=lambda each: -each.stat().st_mtime):
        with suppress(ValueError):  # damage has a notice of its own
            return _difference(setting, read_result(path).record)
    return None


def _difference(setting: Setting, record: Record) -> str | None:
    if record.data_checksum != setting.dataset.checksum:
        return f"the content of {setting.dataset_name} has changed"
    if setting.config.reuse_stale:  # the missing splits are new ones
        return None
    if not record.code_parts:
        return f"an earlier release computed them; {_ACCEPT}"
    now, then = setting.code_parts(), record.code_parts
    changed = sorted(name for name in now.keys() & then.keys() if now[name] != then[name])
    if changed := changed or sorted(now.keys() ^ then.keys()):
        more = f" and {len(changed) - _MOST_NAMED} more" if len(changed) > _MOST_NAMED else ""
        return f"the code has changed in {', '.join(changed[:_MOST_NAMED])}{more}; {_ACCEPT}"
    if lacking := sorted(set(getattr(setting.protocol, "record", ())) & set(record.unrecorded)):
        return f"they do not hold {', '.join(lacking)}"
    return None
