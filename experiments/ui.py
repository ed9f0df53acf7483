"""Open the MLflow UI on the stored runs."""

import builtins
import os
import socket
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from experiments.config.cli import absolute, parse_options, run_command
from experiments.store.manifests import sweep_names
from experiments.tracking import server
from experiments.tracking.database import connect, import_mlflow, remote_uri
from experiments.tracking.views import links

HOST = "127.0.0.1"


@dataclass
class Options:
    """python -m experiments.ui [output_dir=outputs] [port=5000]

    Serves the MLflow UI on this machine only. Ctrl-C stops it."""

    output_dir: str = "outputs"
    port: int = 5000


def main(arguments: list[str]) -> None:
    options = parse_options(Options, arguments)
    output_dir, remote = absolute(options.output_dir), remote_uri()
    if remote and remote.startswith("http"):
        print(f"MLFLOW_TRACKING_URI is set, so the runs are at {remote}")
        mlflow = import_mlflow()
        try:
            found = map(mlflow.MlflowClient(remote).get_experiment_by_name, sweep_names(output_dir))
            _print_links(remote.rstrip("/"), filter(None, found))
        except mlflow.MlflowException as error:
            raise OSError(f"cannot ask the server for the sweeps' links: {error}") from error
        return
    if not remote and not (output_dir / "mlflow.db").exists():
        raise ValueError(
            f"there are no runs in {output_dir}; start with python -m experiments.run +sweep=quickstart"
        )
    check_free(options.port)
    client = connect(output_dir)  # the server inherits the settings that this makes
    address = f"http://{HOST}:{options.port}"
    print(f"Starting the MLflow UI at {address} (Ctrl-C stops it)")
    _print_links(address, client.search_experiments(filter_string="name != 'Default'"))
    sys.stdout.flush()
    os.environ |= {server.STORE: client.tracking_uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    line = [sys.executable, "-Wignore", "-m", "uvicorn", f"{server.__name__}:create_app", "--factory"]
    line += [f"--host={HOST}", f"--port={options.port}", "--no-access-log"]  # or the links scroll away
    # Under %run, this process is the user's session. On Windows, execv would leave the server behind.
    if hasattr(builtins, "__IPYTHON__") or os.name == "nt":
        sys.exit(subprocess.call(line))
    os.execv(sys.executable, line)


def _print_links(address: str, experiments: Iterable[Any]) -> None:
    for experiment in experiments:
        print(experiment.name)
        for name, link in links(address, experiment).items():
            print(f"  {name + ':':8}{link}")


def check_free(port: int) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except (OSError, OverflowError) as error:
        raise ValueError(f"cannot serve on port {port} ({error}); choose another with port=N") from error


if __name__ == "__main__":
    run_command(main)
