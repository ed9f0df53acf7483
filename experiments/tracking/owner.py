"""The id that says which runs on a shared server are an output folder's."""

import json
import os
import platform
import uuid
from pathlib import Path
from typing import Any

from experiments.config.hashing import digest
from mltoolkit.core.files import write_atomically

_FILE = "mlflow-owner.json"


def owner_ids(folder: Path) -> list[str]:
    """The folder's id, then those that earlier releases gave it. A move keeps them; a copy gets a new one."""
    account = digest([platform.node(), os.path.expanduser("~")])  # noqa: PTH111  (Path.home may raise)
    stored, here = _read(folder), {"path": str(folder), "inode": folder.stat().st_ino, "account": account}
    is_near = stored.get("inode") == here["inode"] or stored.get("account") == account
    was = Path(stored.get("path", folder))
    is_copy = not is_near or (_read(was).get("id") == stored["id"] and not folder.samefile(was))
    owner = ({"id": uuid.uuid4().hex, "former": {}} if is_copy else stored) | here
    if owner != stored:
        write_atomically(folder / _FILE, json.dumps(owner).encode())
    return [owner["id"], *owner["former"]]


def _read(folder: Path) -> dict[str, Any]:
    try:
        return json.loads((folder / _FILE).read_bytes())
    except (OSError, ValueError):
        return {}
