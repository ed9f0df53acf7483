"""The keys of a run's config. conf/config.yaml holds the defaults."""

from dataclasses import dataclass, field
from typing import Any, Self

from omegaconf import MISSING

from experiments.config.annotations import check_annotations

GROUPS = ("dataset", "algorithm", "protocol", "split", "beta_grid", "lambda_grid")
BUILT = ("algorithm", "protocol", "split")
"""The groups that name a `_target_`. A group besides these and `dataset` acts only through `${…}`."""
TUNING = "algorithm._tuning_"
"""An algorithm's grid, which acts only where a protocol refers to it."""
TITLE = "_title_"
"""An algorithm's name in reports."""
NOTES = {"_tuning_", TITLE}
"""Keys that say something about an algorithm. They reach neither its constructor nor its results' key."""


TF_IDF = {"_target_": "mltoolkit.encoders.TfIdf"}


@dataclass
class DatasetConfig:
    name: str | None = None
    path: str | None = None
    test_path: str | None = None
    labels: Any = None
    scaling: Any = None
    image_shape: list[int] | None = None
    vectorizer: dict[str, Any] = field(default_factory=lambda: dict(TF_IDF))
    groups: Any = None
    text: Any = None
    drop: Any = None
    tag_separator: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: Any = None
    sheet: Any = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        self.scaling = self.scaling or ("auto" if self.path else "none")
        if self.groups is not None and not isinstance(self.groups, bool):
            self.groups = str(self.groups)  # a column may be named by a number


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
    # These three are checked against the signature of their `_target_`.
    algorithm: dict[str, Any] = field(default_factory=dict)
    protocol: dict[str, Any] = field(default_factory=dict)
    split: dict[str, Any] = field(default_factory=dict)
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


@dataclass
class Resolved(Config):
    """The config of one setting, with every value in place."""

    choices: dict[str, str] = field(default_factory=dict)
    """The option of each config group."""
    declared: dict[str, list[str]] = field(default_factory=dict)
    """The options that the sweep's file lists."""
    arguments: list[str] = field(default_factory=list, compare=False)
    """Those of `experiments.run` that run this setting alone."""

    def __post_init__(self) -> None:
        check_annotations(self.note, self.tags)

    @classmethod
    def of(cls, plain: dict[str, Any]) -> Self:
        parts = {"dataset": DatasetConfig, "beta_grid": BetaGrid, "lambda_grid": LambdaGrid}
        return cls(**plain | {name: kind(**plain[name]) for name, kind in parts.items()})
