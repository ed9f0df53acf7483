"""Fill MLflow from the result files."""

import time
from dataclasses import dataclass
from pathlib import Path

from experiments.config.cli import absolute, parse_options, run_command


@dataclass
class Options:
    """python -m experiments.sync [output_dir=outputs] [sweep=NAME] [rebuild=true]

    Brings MLflow (the store in output_dir, or MLFLOW_TRACKING_URI) in line with the result files, for one
    sweep or all. rebuild=true sets the local store aside, under a dated name, and fills a new one."""

    output_dir: str = "outputs"
    sweep: str | None = None
    rebuild: bool = False


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    from experiments.store.frames import read
    from experiments.store.manifests import read_manifest, sweep_names
    from experiments.tracking.database import remote_uri, store_lock, tracking_uri
    from experiments.tracking.tracker import Tracker

    output_dir = absolute(options.output_dir)
    names = [options.sweep] if options.sweep else sweep_names(output_dir)
    if not names and not (output_dir / "mlflow.db").exists():
        raise ValueError(f"there are no sweeps in {output_dir}")
    if options.rebuild and (options.sweep or remote_uri()):
        raise ValueError("rebuild=true makes the whole local store anew: drop sweep= and MLFLOW_TRACKING_URI")
    manifests = {name: read_manifest(output_dir, name) for name in names}
    if options.rebuild and (output_dir / "mlflow.db").exists():
        with store_lock(output_dir):
            print(f"The old store is kept as {_set_aside(output_dir / 'mlflow.db')}")
        print("Logged models and attached reports stay there: give it as the tracking URI to load them")
    tracking_uri(output_dir)  # a moved folder is repaired even if it holds only models
    for name, settings in manifests.items():
        frames = read(output_dir, settings)
        tracker = Tracker(output_dir, name, frames.settings)
        tracker.finish(frames, always=True)
        if tracker.error is not None:
            raise OSError(f"MLflow was not updated: {tracker.error}")
        print(f"{name}: {frames.settings['complete'].sum()} of {len(settings)} settings are finished")


def _set_aside(database: Path) -> Path:
    """Rename the store, so that a new one is built. It may hold notes that no result file has."""
    kept = database.with_name(f"mlflow-{time.strftime('%Y%m%d-%H%M%S')}.db")
    if (journal := Path(f"{database}-journal")).exists():
        journal.replace(f"{kept}-journal")
    return database.replace(kept)


if __name__ == "__main__":
    run_command(main)
