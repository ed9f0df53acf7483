"""The frames in MLflow: one experiment per sweep, and one current run per setting and output folder."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from experiments.config.hashing import digest
from experiments.naming.keys import Keys, swept_groups
from experiments.naming.names import Names
from experiments.store.frames import Frames
from experiments.tracking import content, database, tags, views
from experiments.tracking.experiment import Experiment, is_current, open_experiment
from experiments.tracking.uploads import attach_report

_PAUSE = 10
"""After a failure, updates pause for this many times as long as it took: a dead server costs little."""


class Tracker:
    """`settings` is the frame of all the sweep's settings, on which the runs' names and the views depend.

    A run calls `update` and `finish`, which never raise: they leave the last attempt's `error`.
    """

    def __init__(self, output_dir: Path, sweep: str, settings: pd.DataFrame) -> None:
        self._output_dir, self._sweep = output_dir, sweep
        self._settings = {setting.Index: setting for setting in settings.itertuples()}
        self._names, self._axes = Names(settings).setting, swept_groups(settings) | Keys(settings).axes()
        self._algorithms = list(settings["algorithm"].unique())
        self._has_views, self._paused_until = False, 0.0
        self.error: str | None = None

    def update(self, frames: Frames) -> None:
        """Show settings that have ended while the sweep goes on. `finish` makes up for any that fail."""
        if time.monotonic() >= self._paused_until:
            with self._surviving():
                self.sync(frames)

    def finish(self, frames: Frames, report: Path | None = None) -> None:
        """Sync all of a command's settings, and attach the folder of its `report`."""
        # Opening MLflow would take longer than all the rest of a finished sweep's rerun.
        last = self._output_dir / "logs" / f"tracked-{digest(self._sweep)}"
        with self._surviving():
            if database.remote_uri() or not last.exists() or last.read_bytes() != self._state(frames):
                self.sync(frames)
            if report:
                attach_report(self._output_dir, self._sweep, report, f"report of {self._sweep}")
            if not database.remote_uri():
                last.parent.mkdir(exist_ok=True)
                last.write_bytes(self._state(frames))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        began, self.error = time.monotonic(), None
        try:
            yield
        except Exception as error:  # MLflow is only a view, so nothing it raises may stop the work
            self.error = str(error)[:600]
            self._paused_until = time.monotonic() + _PAUSE * (time.monotonic() - began)

    def _state(self, frames: Frames) -> bytes:
        """A hash of all that a sync to the folder's own store depends on."""
        configs = [(self._names[key], setting.config) for key, setting in self._settings.items()]
        code = [path.stat().st_mtime_ns for path in sorted(Path(__file__).parent.glob("*.py"))]
        return digest(
            [content.fingerprints(frames), configs, code, database.state(self._output_dir)]
        ).encode()

    def sync(self, frames: Frames) -> None:
        """Make this folder's runs match `frames`. It can be cut off anywhere, and then be repeated."""
        # Reading all runs for each setting that ends would take quadratic time.
        only = frames.settings.index[0] if self._has_views and len(frames.settings) == 1 else None
        with open_experiment(self._output_dir, self._sweep) as experiment:
            found = defaultdict(list)
            for run in experiment.search(only):
                found[run.data.tags[tags.SETTING]].append(run)
            for key, fingerprint in content.fingerprints(frames).items():
                found[key] = self._with_results(experiment, found[key], frames, key, fingerprint)
            runs = [run for key in self._settings | found for run in found[key]]
            for key, run in experiment.retire_superseded(runs).items():
                if key in self._settings:
                    self._label(experiment, run, self._settings[key])
            runs = [run for run in runs if is_current(run) and tags.CONTENT in run.data.tags]
            if runs and not only:
                views.save_results(experiment, runs, list(content.valid_keys(self._axes).values()))
                self._has_views = True

    def _with_results(
        self, experiment: Experiment, runs: list[Any], frames: Frames, key: str, fingerprint: str
    ) -> list[Any]:
        """A setting's `runs`, the newest first, once one of them shows its results."""
        current, config = list(filter(is_current, runs)), self._settings[key].config
        mine = list(filter(experiment.owns, current))[:1]
        # Another's run with our fingerprint shows these very files, so a copied folder doubles nothing.
        candidates = mine or [run for run in current if not tags.from_config(config, run.data.tags)]
        if all(run.data.tags.get(tags.CONTENT) != fingerprint for run in candidates):
            return [self._log(experiment, frames.only([key]), fingerprint), *runs]
        if mine and tags.CHARTED not in mine[0].data.tags:  # the first release logged less
            runs[runs.index(mine[0])] = self._log(experiment, frames.only([key]), fingerprint, mine[0])
        return runs

    def _log(self, experiment: Experiment, frames: Frames, fingerprint: str, run: Any = None) -> Any:
        """Log the one setting in `frames` as a new run, or add to a `run` what it lacks."""
        (setting,), client = frames.settings.itertuples(), experiment.client
        (start, duration), entities = content.times(setting, frames), database.import_mlflow().entities
        if run is None:
            ours = {tags.SETTING: setting.Index, tags.CONTENT: fingerprint} | content.provenance(
                setting, frames
            )
            run = experiment.start(self._names[setting.Index], "run", ours, start)
            with tempfile.TemporaryDirectory() as folder:
                for name, text in content.files(setting, frames).items():
                    Path(folder, name).write_text(text, "utf-8")
                client.log_artifacts(run.info.run_id, folder)
        points, end = [] if setting.failure else list(content.points(frames)), run.info.start_time + duration
        keys = content.valid_keys(name for name, _, _ in points)
        metrics = [entities.Metric(keys[name], value, end, step) for name, value, step in points]
        client.log_batch(run.info.run_id, [each for each in metrics if each.key not in run.data.metrics])
        client.log_inputs(run.info.run_id, [content.dataset(entities, setting)])
        shown = {tags.CHARTED: content.charted(setting, frames), "mlflow.source.name": "experiments.run"}
        experiment.write(run, shown, self._params(setting))
        return experiment.end(run, "FAILED" if setting.failure else "FINISHED", end)

    def _label(self, experiment: Experiment, run: Any, setting: Any) -> None:
        """Update what may change while the results stay. A run that is as it should be costs no request."""
        new, name = (
            tags.from_config(setting.config, run.data.tags),
            self._names[setting.Index][: tags.MAX_NAME],
        )
        new |= tags.described(run.data.tags | new, content.description(setting))
        new |= {} if tags.is_renamed(run) else {tags.NAME: name, tags.OUR_NAME: name}
        new |= views.colour(run, self._algorithms.index(setting.algorithm))
        experiment.write(run, new, self._params(setting))

    def _params(self, setting: Any) -> dict[str, str]:
        swept = {key: values[setting.Index] for key, values in self._axes.items() if setting.Index in values}
        return content.params(setting, swept)
