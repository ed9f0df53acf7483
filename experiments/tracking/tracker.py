"""The frames in MLflow: one experiment per sweep, and one current run per setting and output folder."""

import time
from pathlib import Path
from statistics import mode
from typing import Any

import numpy as np
import pandas as pd

from experiments.config.hashing import digest
from experiments.naming.keys import swept_groups
from experiments.naming.names import Names
from experiments.store.frames import Frames, read_sweeps
from experiments.tracking import content, database, tags, uploads, views
from experiments.tracking.experiment import Experiment, is_current
from mltoolkit.core.files import write_atomically


def _places(algorithms: pd.Series, lines: dict[str, str]) -> dict[str, tuple[int, int]]:
    """By setting, its algorithm's place and its line's. An algorithm's first line shares its place."""
    firsts = {algorithm: lines[id_] for id_, algorithm in algorithms.drop_duplicates().items()}
    order = {line: place for place, line in enumerate(dict.fromkeys([*firsts.values(), *lines.values()]))}
    return {id_: (order[firsts[algorithm]], order[lines[id_]]) for id_, algorithm in algorithms.items()}


class Tracker:
    """`settings` is the frame of all the sweep's settings, on which the runs' names and the views depend.

    A run calls `update` and `finish`, which never raise: they leave the last attempt's `error`.
    """

    def __init__(self, output_dir: Path, sweep: str, settings: pd.DataFrame) -> None:
        self._output_dir, self._sweep = output_dir, sweep
        self._settings = {setting.Index: setting for setting in settings.itertuples()}
        names = Names(settings)
        self._names, self._axes = names.setting, swept_groups(settings) | names.keys.axes()
        self._places = _places(settings["algorithm"], names.algorithm)
        self._labelling = digest(
            [self._names, settings[["config", "notices"]].to_dict(), Path(__file__).stat().st_mtime_ns]
        )
        self._has_views, self._paused_until = False, 0.0
        self.error: str | None = None

    def update(self, frames: Frames) -> None:
        """Show settings that have ended while the sweep goes on. `finish` makes up for any that fail."""
        if time.monotonic() >= self._paused_until:
            self.finish(frames)

    def finish(self, frames: Frames, report: Path | None = None, *, always: bool = False) -> None:
        """Sync the `frames` if anything has changed, or `always`, and attach the folder of a `report`."""
        began, last = time.monotonic(), self._output_dir / "logs" / f"tracked-{digest(self._sweep)}"
        for pause in (0, 1):  # MLflow itself never repeats a refused request that creates something
            time.sleep(pause)
            try:
                # Opening MLflow takes as long as all the rest of a finished sweep's rerun.
                may_skip = not always and not database.remote_uri() and last.exists()
                if not may_skip or last.read_bytes() != self._state(frames):
                    self._sync(frames)
                if report:
                    uploads.attach_report(self._output_dir, self._sweep, report, f"report of {self._sweep}")
                write_atomically(last, b"" if database.remote_uri() else self._state(frames))
                self.error = None
                break
            except Exception as error:  # MLflow is only a view, so nothing it raises may stop the work
                # A server that stays down thus gets a tenth of the sweep's time at most.
                self.error, self._paused_until = str(error)[:600], began + 10 * (time.monotonic() - began)

    def _state(self, frames: Frames) -> bytes:
        """A hash of what a sync to the folder's own store depends on. SQLite's header counts its writes."""
        files = sorted(self._output_dir.glob("mlflow.db*"))
        store = [
            (str(path), path.stat().st_mtime_ns, np.fromfile(path, "u1", 100).tolist()) for path in files
        ]
        return digest([content.fingerprints(frames), self._labelling, store]).encode()

    def _sync(self, frames: Frames) -> None:
        """Make this folder's runs match `frames`. It can be cut off anywhere, and then be repeated."""
        # Reading all runs for each setting that ends would take quadratic time.
        only = frames.settings.index[0] if self._has_views and len(frames.settings) == 1 else None
        # Only all settings tell which are outdated. A metric that they have stored costs nothing.
        metric = mode(name for each in self._settings.values() for name in each.config["metrics"])
        whole = frames if only else read_sweeps(self._output_dir, [self._sweep], [metric])
        notices = content.notices(whole)
        with (experiment := Experiment(self._output_dir, self._sweep)).lock:
            found: dict[str, list[Any]] = {key: [] for key in ([only] if only else self._settings)}
            for run in experiment.search(only):
                found.setdefault(run.data.tags[tags.SETTING], []).append(run)
            for key, fingerprint in content.fingerprints(frames).items():
                current, config = list(filter(is_current, found[key])), self._settings[key].config
                mine = list(filter(experiment.owns, current))[:1]
                # Another's run with our fingerprint shows these very files, so a copy doubles nothing.
                shown = mine or [run for run in current if not tags.from_config(config, run.data.tags)]
                if all(run.data.tags.get(tags.CONTENT) != fingerprint for run in shown):
                    found[key].insert(0, self._log(experiment, frames.only([key])))
                elif mine and tags.CHARTED not in mine[0].data.tags:  # the first release logged less
                    found[key][found[key].index(mine[0])] = self._log(experiment, frames.only([key]), mine[0])
            runs = [run for its in found.values() for run in its]
            for key, run in experiment.retire_superseded(runs).items():
                if key in self._settings:
                    self._label(experiment, run, self._settings[key], notices.get(key, {}))
            if not only:
                views.save_results(experiment, runs, list(content.valid_keys(self._axes).values()))
                self._has_views = True

    def _log(self, experiment: Experiment, frames: Frames, run: Any = None) -> Any:
        """Log the results of the one setting in `frames` as a new run, or add to a `run` what it lacks."""
        (setting,), client, entities = frames.settings.itertuples(), experiment.client, experiment.entities
        (start, duration), ours = content.times(setting, frames), content.run_tags(setting, frames)
        if run is None:
            run = experiment.start(self._names[setting.Index], "run", ours, start)
            for name, text in content.files(setting, frames).items():
                client.log_text(run.info.run_id, text, name)
        points, end = [] if setting.failure else list(content.points(frames)), run.info.start_time + duration
        keys = content.valid_keys(name for name, _, _ in points)
        metrics = [entities.Metric(keys[name], value, end, step) for name, value, step in points]
        client.log_batch(run.info.run_id, [each for each in metrics if each.key not in run.data.metrics])
        client.log_inputs(run.info.run_id, [entities.DatasetInput(content.dataset(entities, setting), [])])
        experiment.write(run, {tags.CHARTED: ours[tags.CHARTED], "mlflow.source.name": "experiments.run"})
        return experiment.end(run, "FAILED" if setting.failure else "FINISHED", end)

    def _label(self, experiment: Experiment, run: Any, setting: Any, notices: content.Notices) -> None:
        """Write what follows from the config and the sweep. A run that is in order costs no request."""
        name = self._names[setting.Index][: tags.MAX_NAME]
        new = tags.from_config(setting.config, run.data.tags)
        new |= tags.described(run.data.tags | new, content.description(setting, notices))
        new |= {tags.NOTICES: ", ".join(notices)} if notices or tags.NOTICES in run.data.tags else {}
        new |= {} if tags.is_renamed(run) else {tags.NAME: name, tags.OUR_NAME: name}
        new |= views.colour(run, *self._places[setting.Index])
        experiment.write(run, new, content.params(setting, self._axes))
