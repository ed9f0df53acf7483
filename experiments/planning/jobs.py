"""The jobs that a sweep still needs."""

import hashlib
import logging
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from experiments.config.hashing import digest
from experiments.config.setting import Setting
from experiments.planning.components import Components, check_encoders
from experiments.planning.reuse import StoredResults
from experiments.store.manifests import DataFacts, Entry, Store, merged
from experiments.store.recipes import describe
from experiments.store.result_files import store_own_metrics
from mltoolkit.encoders.choice import encode_ahead
from mltoolkit.evaluation.preprocessing import count_missing
from mltoolkit.evaluation.protocol import check_suits
from mltoolkit.evaluation.splits import Split, split_notices

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Job:
    """Some splits of one setting, to be fitted with the `code` that was there when it was planned."""

    entry: Entry
    code: dict[str, str]
    results: list[Path]
    missing: dict[Path, int | None] = field(default_factory=dict)
    """The `results` to write, each with the time of the file in its place, such as a damaged one."""

    def remaining(self) -> list[Path]:
        """What is still to be written. A job that is started again goes on from here."""
        return [path for path, before in self.missing.items() if _modified(path) == before]


def _modified(path: Path) -> int | None:
    return path.stat().st_mtime_ns if path.exists() else None


def missing(settings: list[Setting], store: Store) -> list[Job]:
    """Give `store` an entry for each distinct setting, and return jobs for the splits that it lacks.

    With `debug`, stored splits are fitted too, so that a breakpoint is always reached.
    """
    whole = _whole_jobs(settings, store.folder)
    store.entries = merged([job.entry for job in whole])
    stored, jobs, reasons = StoredResults(store), list[Job](), Counter[str | None]()
    for job in whole:
        entry, setting = job.entry, job.entry.setting
        found = {path: None if setting["force"] else stored.find(entry, path) for path in job.results}
        entry.results = [(found[path] or path).relative_to(store.folder).as_posix() for path in job.results]
        for path in filter(None, () if setting["dry_run"] else found.values()):
            store_own_metrics(path, setting["metrics"])
        wanted = [path for path in job.results if not found[path]]
        if setting["force"]:
            store.replaced |= {*wanted, *(p for p in stored.listed(entry) if p.parent == wanted[0].parent)}
        elif wanted:
            reasons[stored.why_redone(entry, wanted[0], job.code)] += 1
        fitted = job.results if setting["debug"] else wanted
        for part in filter(None, [[path] for path in fitted] if setting["split_jobs"] else [fitted]):
            # A forced result will have been set aside by then.
            times = {path: None if setting["force"] else _modified(path) for path in part if not found[path]}
            jobs.append(replace(job, results=part, missing=times))
    for reason in filter(None, reasons):
        _log.warning("Stored results of %d setting(s) are redone: %s", reasons[reason], reason)
    if mixed := sum(len({Path(path).parent for path in entry.results}) > 1 for entry in store.entries):
        _log.warning("With reuse_stale, %d setting(s) have splits from different versions of the code", mixed)
    return jobs


def fill_caches(jobs: list[Job]) -> None:
    """Run the pretrained encoders here, with all cores, or the first job would while the others wait."""
    frozen = (job for job in jobs if any(part.startswith("the encoder ") for part in job.code))
    for job in {(job.entry.data.checksum, digest(job.code)): job for job in frozen}.values():
        encode_ahead((built := Components(job.entry.setting)).dataset._raw, [*built.encoders.values()])


def _whole_jobs(settings: list[Setting], folder: Path) -> list[Job]:
    """Build every setting, then load (and if need be download) each data set once."""
    by_source, jobs, now = defaultdict(list), dict[str, Job](), time.time()
    for built in [Components(setting) for setting in settings]:
        by_source[digest(built.source)].append(built)
    for group in by_source.values():
        first, data = group[0], DataFacts.of(group[0].dataset, group[0].source)
        notices = [*data_notices(first), *split_notices(first.dataset, first.splits())]
        for notice in dict.fromkeys([*notices, *(text for built in group for text in _no_selection(built))]):
            _log.warning("%s: %s", first.setting.dataset_name, notice)
        for built in group:
            job = _whole_job(built, data, folder)
            job.entry.planned = now
            job.entry.notices = [*first.dataset._origin.notices, *notices, *_no_selection(built)]
            identity = job.entry.identity(job.entry.defaults)
            jobs[identity] = max(jobs.get(identity, job), job, key=lambda each: len(each.results))
    check_encoders([built for group in by_source.values() for built in group])
    return list(jobs.values())


def _whole_job(built: Components, data: DataFacts, folder: Path) -> Job:
    setting, defaults = built.setting, built.defaults
    recipe = built.recipe | {"split": (split := describe(built.splitter, defaults))}
    for node in (split, defaults[split["class"]]):
        node.pop("repeats", None)  # more of them extend a setting, and do not make another
    entry = Entry(setting, setting.dataset_name, setting["choices.algorithm"], recipe, defaults, data, [])
    for name, metric in (built.metrics | built.protocol_metrics).items():
        if "." in name:
            metric.check(built.dataset.label_rows())
            entry.own_metrics[name] = {"title": metric.title, "higher_is_better": metric.higher_is_better}
    check_suits(built.protocol, built.estimator, built.dataset, splits := built.splits())
    place = folder / "results" / built.key / digest(code := built.code())
    return Job(entry, code, [place / f"{split_key(each)}.npz" for each in splits])


def split_key(split: Split) -> str:
    return hashlib.sha256(b"|".join(np.asarray(rows, "<i8").tobytes() for rows in split)).hexdigest()[:16]


def data_notices(built: Components) -> list[str]:
    count = count_missing(built.dataset.X)
    return [f"{count} missing feature values are filled in from the training rows"] if count else []


def _no_selection(built: Components) -> list[str]:
    """Selectors that keep every feature all get the same metrics. Raw columns have no features yet."""
    if not hasattr(built.protocol, "classifier") or built.dataset._raw:
        return []
    kept = built.protocol.n_features or getattr(built.estimator, "n_features", None)
    count = built.dataset.X.shape[1]
    text = f"it has only {count} features, so the table judges all of them; protocol.n_features=N keeps fewer"
    return [text] if isinstance(kept, int) and kept >= count else []
