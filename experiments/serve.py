"""Serve a saved model on this machine, with MLflow's scoring server."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from experiments.config.cli import absolute, class_names, parse_options, run_command
from experiments.tracking.database import import_mlflow
from experiments.tracking.uploads import save_pyfunc
from experiments.ui import HOST, check_free


@dataclass
class Options:
    """python -m experiments.serve model=FILE [port=5001] [trusted=MODULE.CLASS,...] [pickle=true]

    Answers requests to /invocations, on this machine only. Ctrl-C stops it."""

    model: str
    port: int = 5001
    trusted: str = ""
    pickle: bool = False


def main(arguments: list[str]) -> None:
    options, mlflow = parse_options(Options, arguments), import_mlflow()
    import uvicorn
    from mlflow.pyfunc import scoring_server

    from mltoolkit import load_model
    from mltoolkit.models.named import NamedModel

    check_free(options.port)
    path, trusted = absolute(options.model), class_names(options.trusted)
    labels = NamedModel.of(load_model(path, trusted=trusted, pickle=options.pickle)).label_names
    os.environ.update(MLTOOLKIT_TRUSTED=",".join(trusted), MLTOOLKIT_PICKLE=str(options.pickle))
    with tempfile.TemporaryDirectory() as scratch:
        save_pyfunc(Path(scratch, "model"), path, labels)
        app = scoring_server.init(mlflow.pyfunc.load_model(str(Path(scratch, "model"))))
    print(f"Serving {path} at http://{HOST}:{options.port}/invocations (Ctrl-C stops it)", flush=True)
    uvicorn.run(app, host=HOST, port=options.port, log_level="warning")


if __name__ == "__main__":
    run_command(main)
