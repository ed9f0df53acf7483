"""The keys of a run's config. conf/config.yaml holds the defaults."""

import re
from dataclasses import dataclass, field
from typing import Any

from omegaconf import MISSING

GROUPS = ("dataset", "algorithm", "protocol", "split", "encoder", "beta_grid", "lambda_grid")
BUILT = ("algorithm", "protocol", "split", "encoder")
"""The groups that name a `_target_`. A group besides these and `dataset` acts only through `${…}`."""
TUNING = "algorithm._tuning_"
"""An algorithm's grid, which acts only where a protocol refers to it."""
TITLE = "_title_"
"""An algorithm's name in reports."""
NOTES = {"_tuning_", TITLE}
"""Keys that say something about an algorithm. They reach neither its constructor nor its results' key."""
PATHS = {"output_dir", "data_dir", "dataset.path", "dataset.test_path"}
TF_IDF = {"_target_": "mltoolkit.encoders.TfIdf"}
DINOV2 = {"_target_": "mltoolkit.encoders.ImageEncoder"}
MAX_TEXT = 4000
"""Of a note or a tag: half of MLflow's limit, which leaves room for escapes."""


@dataclass
class DatasetConfig:
    """A key that `planning.components` does not name is passed to `load`, unless it is None."""

    name: str | None = None
    path: str | None = None
    test_path: str | None = None
    labels: Any = None
    scaling: Any = None
    image_shape: list[int] | None = None
    vectorizer: dict[str, Any] = field(default_factory=lambda: dict(TF_IDF))
    groups: Any = None
    text: Any = None
    images: Any = None
    drop: Any = None
    tag_separator: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: Any = None
    sheet: Any = None
    encoding: str | None = None
    unknown: Any = None
    blank: str | None = None
    weak_labels: Any = None


@dataclass
class BetaGrid:
    betas: list[float] = MISSING


@dataclass
class LambdaGrid:
    lams: list[float] = MISSING
    iterations: list[int] = MISSING


@dataclass
class Config:
    dataset: DatasetConfig = field(default_factory=DatasetConfig)
    # These four are checked against the signature of their `_target_`.
    algorithm: dict[str, Any] = field(default_factory=dict)
    protocol: dict[str, Any] = field(default_factory=dict)
    split: dict[str, Any] = field(default_factory=dict)
    encoder: dict[str, Any] = field(default_factory=lambda: dict(DINOV2))
    beta_grid: BetaGrid = field(default_factory=BetaGrid)
    lambda_grid: LambdaGrid = field(default_factory=LambdaGrid)
    metrics: list[str] = MISSING
    seed: int = MISSING
    n_jobs: int = MISSING
    output_dir: str = MISSING
    data_dir: str | None = None
    experiment: str | None = None
    report: bool = False
    dry_run: bool = False
    force: bool = False
    reuse_stale: bool = False
    split_jobs: bool = False
    debug: bool = False
    note: str | None = None
    tags: dict[str, Any] = field(default_factory=dict)
    per_dataset: dict[str, Any] = field(default_factory=dict)  # a sweep's table, which its keys refer to


def is_logged(tag: str) -> bool:
    """Whether MLflow or the toolkit sets this tag."""
    plain = ("code", "data_checksum", "failure")
    return tag in plain or tag.startswith(("mlflow.", "mltoolkit.", "version."))


def check_annotations(note: str | None, tags: dict[str, Any]) -> None:
    """MLflow would refuse these only after the run."""
    for name, value in tags.items():
        if is_logged(name) or name == "note":
            raise ValueError(f"the tag '{name}' is set by the toolkit or by MLflow; choose another name")
        if not re.fullmatch(r"\w[\w\-. ]{0,199}", name):
            raise ValueError(f"a tag's name has up to 200 letters, digits, spaces and _ - . but got {name!r}")
        if isinstance(value, dict | list):
            raise ValueError(f"tags.{name} must be one text or number, got {value!r}")
    for key, text in {"note": note, **{f"tags.{name}": value for name, value in tags.items()}}.items():
        if len(str(text)) > MAX_TEXT:
            raise ValueError(f"{key} has {len(str(text)):,} characters, but may have {MAX_TEXT:,}")
