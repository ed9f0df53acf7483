"""The loader that `mlflow.pyfunc.load_model` calls. Logged models name this module, so it stays."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from mltoolkit.models.storage import load_model


@dataclass
class _Served:
    model: Any

    def predict(self, model_input: Any, params: Any = None) -> pd.DataFrame:
        """A column of scores per label; positive means relevant."""
        scores = self.model.decision_function(model_input)
        index = model_input.index if isinstance(model_input, pd.DataFrame) else None
        return pd.DataFrame(scores, index, self.model.label_names)


def _load_pyfunc(path: str) -> _Served:
    return _Served(load_model(path))
