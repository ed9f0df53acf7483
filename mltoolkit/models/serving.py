"""The loader that `mlflow.pyfunc.load_model` calls. Logged models name this module, so it stays."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mltoolkit.core.validation import check_choice
from mltoolkit.datasets.readers.sheet.table import column_name
from mltoolkit.models.named import NamedModel
from mltoolkit.models.storage import load_model

_OUTPUTS = {"scores": "decision_function", "probabilities": "predict_proba", "labels": "predict"}
_CSV = "mltoolkit.csv"


@dataclass
class _Served:
    model: NamedModel

    def __post_init__(self) -> None:
        self.model = replace(self.model)
        self.model._opens_files = False

    def predict(self, model_input: Any, params: Any = None) -> pd.DataFrame:
        """A column per label, of what the parameter `output` names."""
        output = (params or {}).get("output", "scores")
        try:
            check_choice("output", output, _OUTPUTS)
            if output == "probabilities" and not hasattr(self.model.pipeline, "predict_proba"):
                raise ValueError(
                    "this model has no probabilities; train it with algorithm=auto or calibrated"
                )
            rows = self._as_sent(_rows(model_input))
            answer = getattr(self.model, _OUTPUTS[output])(rows)
        except ValueError as error:
            raise _for_the_client(error) from error
        return pd.DataFrame(
            answer, rows.index if isinstance(rows, pd.DataFrame) else None, self.model.label_names
        )

    def _as_sent(self, rows: Any) -> Any:
        """A CSV request with its blank rows, and with the text of nominal and text columns as it was sent."""
        if (text := getattr(rows, "attrs", {}).get(_CSV)) is None:
            return rows
        names = {*self.model._raw_columns, *(each.name for each in self.model.columns if each.levels)}
        as_text = [name for name in rows.columns if column_name(name) in names]
        text = text.lstrip("\r\n") if rows.shape[1] == 1 else text.strip("\r\n")
        read = partial(pd.read_csv, skip_blank_lines=False)
        frame = read(io.StringIO(text))
        frame[as_text] = read(io.StringIO(text), dtype=str, na_filter=False)[as_text]
        return frame


@dataclass
class _KeepingTheText:
    """MLflow's parser of CSV, whose frame also carries the request. Other models get what they always did.

    MLflow reads `01` as 1 and `NA` as a gap before a model is called. No signature prevents the second, and
    it offers no hook.
    """

    parse: Callable[..., pd.DataFrame]

    def __call__(self, csv_input: Any, schema: Any = None) -> pd.DataFrame:
        text = csv_input.read() if hasattr(csv_input, "read") else Path(csv_input).read_bytes()
        text = text if isinstance(text, str) else text.decode()
        frame = self.parse(io.StringIO(text), schema)
        frame.attrs[_CSV] = text
        return frame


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
    """Whoever serves the model says what is trusted. The logged files have no say."""
    from mlflow.pyfunc import scoring_server

    if not isinstance(scoring_server.parse_csv_input, _KeepingTheText):
        scoring_server.parse_csv_input = _KeepingTheText(scoring_server.parse_csv_input)
    trusted = os.environ.get("MLTOOLKIT_TRUSTED", "").replace(",", " ").split()
    pickle = os.environ.get("MLTOOLKIT_PICKLE", "").lower() in ("true", "1")
    return _Served(NamedModel.of(load_model(path, trusted=trusted, pickle=pickle)))
