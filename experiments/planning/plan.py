"""What a sweep consists of, and which of its splits are still to be computed."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from experiments.config.hashing import digest
from experiments.config.schema import TF_IDF, Resolved
from experiments.planning.earlier import EarlierResults
from experiments.planning.reasons import why_redone
from experiments.planning.setting import Setting, split_key
from experiments.store.result_files import DamagedResultError, read_result, store_own_metrics
from experiments.store.settings import DataFacts, StoredSetting
from mltoolkit.datasets import Dataset
from mltoolkit.evaluation.preprocessing import count_missing
from mltoolkit.evaluation.splits import split_notices

_log = logging.getLogger(__name__)


@dataclass
class Planned:
    setting: StoredSetting
    code: str
    missing: list[int]
    reason: str | None = None
    """Why the missing splits' stored results do not serve."""
    replaced: set[Path] = field(default_factory=set)
    """With `force`, the results to set aside first, so that a run that fails leaves none among the new."""


def plan(configs: list[Resolved], output_dir: Path) -> list[Planned]:
    """Build every setting, then load (and if need be download) each data set once. Repeats are dropped."""
    by_source = defaultdict(list)
    for setting in [Setting(config) for config in configs]:
        by_source[digest(setting.source)].append(setting)
    planned: dict[str, Planned] = {}
    earlier, has_text = EarlierResults(output_dir), False
    for group in by_source.values():
        report_missing(group[0].dataset, group[0].dataset_name)
        if not group[0].dataset.text:  # else the number of features is not yet known
            _report_no_selection(group)
        has_text |= bool(group[0].dataset.text)
        for notice in split_notices(group[0].dataset, group[0].splits()):
            _log.warning("%s: %s", group[0].dataset_name, notice)
        data = DataFacts.of(group[0].dataset, group[0].source)
        for setting in group:
            stored = setting.stored(data)
            if stored.id not in planned or len(setting.splits()) > len(planned[stored.id].setting.results):
                planned[stored.id] = _locate(setting, stored, earlier)
    if not has_text and any(config.dataset.vectorizer != TF_IDF for config in configs):
        raise ValueError("no data set has text for dataset.vectorizer; name its columns as dataset.text")
    _report_redone(list(planned.values()))
    return list(planned.values())


def report_missing(dataset: Dataset, name: str) -> None:
    if missing := count_missing(dataset.X):
        _log.warning("%s: %d missing feature values are filled in from the training rows", name, missing)


def _report_no_selection(group: list[Setting]) -> None:
    """Selectors that keep every feature all get the same metrics."""
    name, d = group[0].dataset_name, group[0].dataset.X.shape[1]
    for setting in (each for each in group if hasattr(each.protocol, "classifier")):
        kept = setting.protocol.n_features or getattr(setting.estimator, "n_features", None)
        if isinstance(kept, int) and kept >= d:
            _log.warning(
                "%s has only %d features, so the table judges all of them; protocol.n_features=N keeps fewer",
                name,
                d,
            )
            return


def _report_redone(planned: list[Planned]) -> None:
    for reason, count in Counter(each.reason for each in planned if each.reason).items():
        _log.warning("Stored results of %d setting(s) are redone: %s", count, reason)
    if mixed := sum(len({Path(path).parent for path in each.setting.results}) > 1 for each in planned):
        _log.warning("With reuse_stale, %d setting(s) have splits from different versions of the code", mixed)


def _locate(setting: Setting, stored: StoredSetting, earlier: EarlierResults) -> Planned:
    planned = Planned(stored, setting.code(), [])
    folder = earlier.output_dir / "results" / setting.result_folder() / planned.code
    for number, split in enumerate(setting.splits()):
        path = folder / f"{split_key(split)}.npz"
        found = next((each for each in _candidates(path, stored, earlier) if _serves(each, setting)), None)
        if found is None:
            planned.missing.append(number)
        elif not stored.config.dry_run:
            store_own_metrics(found, stored.config.metrics)
        stored.results.append((found or path).relative_to(earlier.output_dir).as_posix())
    wanted = [earlier.output_dir / stored.results[number] for number in planned.missing]
    if stored.config.force:
        planned.replaced = {*wanted, *(path for path in earlier.listed(stored) if path.parent == folder)}
    elif wanted:
        others = [*folder.parent.glob(f"*/{wanted[0].name}"), *earlier.listed(stored)]
        planned.reason = why_redone(setting, others)
    return planned


def _candidates(path: Path, setting: StoredSetting, earlier: EarlierResults) -> Iterator[Path]:
    if setting.config.force:
        return
    yield path
    if setting.config.reuse_stale:
        folders = {path.parents[1], *earlier.folders(setting)}
        stale = {each for folder in folders for each in folder.glob(f"*/{path.name}")} - {path}
        yield from sorted(stale, key=lambda each: -each.stat().st_mtime)


def _serves(path: Path, setting: Setting) -> bool:
    try:
        record = read_result(path).record
    except (FileNotFoundError, NotADirectoryError):
        return False
    except DamagedResultError as error:
        _log.warning("%s and will be redone", error)
        return False
    wanted = getattr(setting.protocol, "record", ())
    return setting.config.reuse_stale or not set(wanted) & set(record.unrecorded)
