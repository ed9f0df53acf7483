"""MLflow's own web application, with `views.js` in its page. `experiments.ui` runs it in uvicorn."""

import os
from pathlib import Path
from typing import Any

STORE = "MLFLOW_BACKEND_STORE_URI"
# Unwrapped, the command in a run's description would push the run's details off the screen.
_STYLE = ".note-view-outer-container pre { white-space: pre-wrap; overflow-wrap: anywhere }"


def create_app() -> Any:
    from mlflow.server import app, constants, fastapi_app

    # What `mlflow ui` hands to its workers.
    os.environ[constants.BACKEND_STORE_URI_ENV_VAR] = os.environ[STORE]
    os.environ[constants.SERVE_ARTIFACTS_ENV_VAR] = "true"
    os.environ[constants.ARTIFACT_ROOT_ENV_VAR] = "mlflow-artifacts:/"
    os.environ[constants.ARTIFACTS_DESTINATION_ENV_VAR] = "./mlartifacts"
    script = Path(__file__).with_name("views.js").read_text("utf-8")
    page = Path(str(app.static_folder), "index.html").read_text("utf-8")
    ours = f"<script>{script}</script><style>{_STYLE}</style></head>"
    app.view_functions["serve"] = lambda: page.replace("</head>", ours, 1)
    return fastapi_app.app
