"""The loader that `mlflow.pyfunc.load_model` calls. Logged models name this module, so it stays."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mltoolkit.models.storage import load_model


@dataclass
class _Served:
    model: Any

    def predict(self, model_input: Any, params: Any = None) -> pd.DataFrame:
        """A column of scores per label; positive means relevant."""
        try:
            model_input = _rows(model_input)
            scores = self.model.decision_function(model_input)
        except ValueError as error:
            raise _for_the_client(error) from error
        index = model_input.index if isinstance(model_input, pd.DataFrame) else None
        return pd.DataFrame(scores, index, self.model.label_names)


def _for_the_client(error: ValueError) -> Exception:
    """MLflow's server tells its client the message of MLflow's own exceptions only."""
    from mlflow.exceptions import MlflowException

    class InputError(MlflowException, ValueError):
        pass

    return InputError.invalid_parameter_value(str(error))


def _rows(payload: Any) -> Any:
    """MLflow's server turns named `instances` and `inputs` into a dict of arrays, or a list of such dicts."""
    if isinstance(payload, dict):
        return pd.DataFrame({name: _plain(np.atleast_1d(column)) for name, column in payload.items()})
    if isinstance(payload, list) and payload and all(isinstance(row, dict) for row in payload):
        return pd.DataFrame([dict(zip(row, _plain(row.values()), strict=True)) for row in payload])
    return payload


def _plain(values: Any) -> list[Any]:
    """Each JSON value may come wrapped in an array of its own."""
    return [np.asarray(value).item() for value in values]


def _load_pyfunc(path: str) -> _Served:
    """Whoever serves the model names the trusted classes. The logged files have no say."""
    trusted = os.environ.get("MLTOOLKIT_TRUSTED", "").replace(",", " ").split()
    return _Served(load_model(path, trusted=trusted))
