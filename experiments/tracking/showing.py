"""How a setting's run presents itself: its name, description, data set, source, colour and times.

All of this can be added to a run in place, so those of earlier releases get it without being logged again.
"""

import json
import re
import shlex
import zlib
from typing import Any

from experiments.store.result_files import Record
from experiments.store.settings import StoredSetting
from experiments.store.table import Results
from experiments.tracking.content import valid_keys
from experiments.tracking.runs import NAME

SHOWN = "mltoolkit.shown"
"""What a run has to show, as JSON: its `metrics`, `curves` and `errors`."""
COLOUR = "mlflow.runColor"
# Okabe and Ito's, which the colour-blind can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#b8ad00")


def source(command: str) -> dict[str, str]:
    return {"mlflow.source.name": f"experiments.{command}", "mlflow.source.type": "LOCAL"}


def tags(results: Results) -> dict[str, str]:
    """Of the one setting in `results`."""
    (setting,) = results.settings
    records = results.records[setting.id].values()
    curves = [name for record in records for name in record.curves]
    errors = [name for record in records for name in record.declared.errors]
    shown = {"metrics": setting.config.metrics, "curves": curves, "errors": errors}
    return source("run") | {
        SHOWN: json.dumps({key: [*dict.fromkeys(names)][:30] for key, names in shown.items()})
    }


def named(run: Any, kind: str) -> list[str]:
    """The keys of a run's `metrics`, `curves` or `errors`."""
    names = json.loads(run.data.tags.get(SHOWN, "{}")).get(kind, [])
    return [key for key in valid_keys(names).values() if key in run.data.metrics]


def colour(place: int) -> str:
    return _COLOURS[place] if place < len(_COLOURS) else f"#{zlib.crc32(bytes(place)) & 0xBFBFBF:06x}"


def description(setting: StoredSetting) -> str:
    text = "Metrics are means over the splits, but for `split/*` tables show only the last split."
    if not setting.config.arguments:  # the manifest is of an earlier release
        return text
    line = shlex.join(["python", "-m", "experiments.run", *setting.config.arguments])
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", line))])
    return f"{fence}\n{line}\n{fence}\n\n{text}"


def times(records: list[Record]) -> tuple[int, int]:
    """When the first split began, and how long all took together, in ms."""
    began = min(record.created - _seconds(record) for record in records)
    return int(began * 1000), round(sum(map(_seconds, records)) * 1000)


def _seconds(record: Record) -> float:
    return record.seconds or sum(value for name, value in record.values.items() if name.endswith("_seconds"))


def dataset(entities: Any, setting: StoredSetting) -> Any:
    data = setting.data
    profile = {"num_rows": data.rows, "features": data.features, "labels": data.labels}
    where = json.dumps({"uri": data.source["name_or_path"]})
    found = entities.Dataset(
        setting.dataset[:500], data.checksum[:8], "local", where, None, json.dumps(profile)
    )
    return entities.DatasetInput(found, [])


def has_given_name(run: Any, setting: StoredSetting) -> bool:
    """Whether no user has renamed it. Earlier releases did not note the name, so its form must tell."""
    if NAME in run.data.tags:
        return run.info.run_name == run.data.tags[NAME]
    form = r" on ".join(rf"{re.escape(name)}( \(\S+=.*\))?" for name in (setting.algorithm, setting.dataset))
    return bool(re.fullmatch(form, run.info.run_name))
