"""What the run of one setting holds. A `setting` is a row of `Frames.settings`, from `itertuples`."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import yaml

from experiments.config.cli import shell_line
from experiments.config.hashing import digest
from experiments.naming.keys import with_singulars
from experiments.store.frames import Frames
from experiments.tracking import tags

Notices = dict[str, list[str]]
"""What a reader should know about a setting's results, by its kind."""

_HEADINGS = {"left out": "Left out", "warnings": "Warnings of the fits", "data": "Decisions about the data"}
_OUTDATED = "Reports leave this setting out, since others ran with newer code. Run it again."
_MAX_KEY, _MAX_NOTICES = 250, 4000


def valid_keys(names: Iterable[str]) -> dict[str, str]:
    """A key for each name that MLflow accepts, and no two alike. One bad key would lose the whole batch."""
    keys = {name: _valid_key(name) for name in names}
    uses = Counter(keys.values())
    return {
        name: key if key == name or uses[key] == 1 else f"{key[: _MAX_KEY - 17]}_{digest(name)}"
        for name, key in keys.items()
    }


def _valid_key(name: str) -> str:
    """MLflow wants few characters, and a relative path in normal form."""
    key = re.sub(r"[^\w\-. /]|(?<=/)/|^/|^\.(?=\.)", "_", name)[:_MAX_KEY]
    key = "/".join("_" * len(part) if part in (".", "..") else part for part in key.split("/"))
    return key[: _MAX_KEY - 1] + "_" if key.endswith("/") or not key else key


def fingerprints(frames: Frames) -> dict[str, str]:
    """For each setting that has ended: a hash that changes when its run would. Stored runs carry it."""
    columns, found = frames.values.groupby(["setting", "metric"])["value"].agg(list).to_dict(), {}
    for setting in (each for each in frames.settings.itertuples() if each.complete or each.failure):
        splits = frames.details(setting.Index).to_dict("records")
        values = {name: columns.get((setting.Index, name)) for name in setting.config["metrics"] if splits}
        stored = [split["values"] for split in splits]  # in these, a whole number is no float
        values |= {name: [each[name] for each in stored if name in each] for name in set().union(*stored)}
        found[setting.Index] = digest([[split["created"] for split in splits], values, setting.failure])
    return found


def params(setting: Any, axes: dict[str, dict[str, Any]]) -> dict[str, str]:
    swept = {key: values[setting.Index] for key, values in axes.items() if setting.Index in values}
    named = {"dataset": setting.dataset, "algorithm": setting.algorithm, "splits": setting.splits}
    values = swept | with_singulars(setting.choices | named | setting.recipe)
    return {key: str(values[name])[:6000] for name, key in valid_keys(values).items()}


def points(frames: Frames) -> Iterator[tuple[str, float, int]]:
    """The metrics of the one setting in `frames`, each as its name, value and step."""
    for row in frames.summary.reset_index().itertuples():
        yield from [(row.metric, row.mean, 0), (f"{row.metric}_std", row.std, 0)]
        if row.metric in frames.settings["config"].iloc[0]["metrics"]:
            yield f"Mean/{row.metric}", row.mean, 0  # Compare sorts by name, with capitals first
        if row.left_out:
            yield f"left_out/{row.metric}", row.left_out, 0
    yield from ((f"split/{row.metric}", row.value, row.split) for row in frames.values.itertuples())
    yield from ((row.curve, row.value, row.step) for row in frames.mean_curves.itertuples())
    shares = frames.choices.groupby("choice")["value"].value_counts(normalize=True)
    yield from ((f"{name}_share/{value}", share, 0) for (name, value), share in shares.items())


def run_tags(setting: Any, frames: Frames) -> dict[str, str]:
    """What produced the results of the one setting in `frames`, and which of them get a chart."""
    splits = frames.details(setting.Index)
    errors = [name for names in splits.get("errors", []) for name in names]
    charted = {"metrics": setting.config["metrics"], "curves": frames.curves["curve"], "errors": errors}
    found = {
        tags.SETTING: setting.Index,
        tags.CONTENT: fingerprints(frames)[setting.Index],
        tags.CHARTED: json.dumps({kind: [*dict.fromkeys(names)][:30] for kind, names in charted.items()}),
        "data_checksum": setting.checksum,
        "failure": (setting.failure or "")[:4000],
        "code": next(iter(splits.get("code", [])), ""),
        **{f"version.{name}": version for name, version in setting.versions.items()},
    }
    return {key: text for key, text in found.items() if text}


def notices(frames: Frames) -> dict[str, Notices]:
    """By the setting's id, those that a report leaves out included."""
    found = {}
    for settings, left_out in ((frames.outdated, [_OUTDATED]), (frames.settings, [])):
        for each in settings.itertuples():
            warned = [f"{line} ({count} of {each.finished} splits)" for line, count in each.warnings.items()]
            kinds = {"left out": left_out, "warnings": warned, "data": each.notices}
            found[each.Index] = {kind: lines for kind, lines in kinds.items() if lines}
    return found


def description(setting: Any, notices: Notices) -> str:
    """With the command that runs the setting alone, which the first release did not store."""
    said = "\n\n".join(
        "\n- ".join([f"**{_HEADINGS[kind]}**\n", *(tags.as_markdown(" ".join(x.split())) for x in lines)])
        for kind, lines in notices.items()
    )
    if len(said) > _MAX_NOTICES:
        said = f"{said[:_MAX_NOTICES]} …\n\nThe report has the rest."
    line = shell_line(["python", "-m", "experiments.run", *setting.config["arguments"]])
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", line))])
    command = f"{fence}\n{line}\n{fence}" if setting.config["arguments"] else ""
    hint = (
        "Each metric is a mean over the splits. `split/*` has a step for each split, so view it as a chart."
    )
    return "\n\n".join(filter(None, [said, command, hint]))


def times(setting: Any, frames: Frames) -> tuple[int | None, int]:
    """When the first split began, and how long all took together, in ms."""
    timed = frames.values[frames.values["metric"].str.endswith("_seconds")].groupby("split")["value"].sum()
    splits = list(frames.details(setting.Index).itertuples())
    seconds = [split.seconds or timed.get(split.Index, 0) for split in splits]  # the first release had none
    starts = [int(1000 * (split.created - took)) for split, took in zip(splits, seconds, strict=True)]
    return min(starts, default=None), round(1000 * sum(seconds))


def dataset(entities: Any, setting: Any) -> Any:
    source = json.dumps({"uri": setting.source["name_or_path"]})
    profile = json.dumps({"num_rows": setting.rows, "features": setting.features, "labels": setting.labels})
    return entities.Dataset(setting.dataset[:500], setting.checksum[:8], "local", source, None, profile)


def files(setting: Any, frames: Frames) -> dict[str, str]:
    """The run's text files, by name. A detail that is a list of names gets its own."""
    splits = dict(frames.details(setting.Index).get("details", {}).items())
    details = {"label_names": setting.label_names, "results": setting.results, "splits": [*splits.values()]}
    strict = json.loads(json.dumps(details), parse_constant=lambda _: None)  # the UI's viewer refuses NaN
    return {
        "config.yaml": yaml.safe_dump(setting.config, sort_keys=False, allow_unicode=True),
        "details.json": json.dumps(strict, ensure_ascii=False),
    } | {
        f"{name}_{split}.txt": "\n".join(value) + "\n"
        for split, found in splits.items()
        for name, value in found.items()
        if name.isidentifier() and isinstance(value, list) and {type(item) for item in value} == {str}
    }
