"""The keys of a run's config. conf/config.yaml holds the defaults."""

from dataclasses import dataclass, field
from typing import Any

from omegaconf import MISSING


@dataclass
class DatasetConfig:
    name: str | None = None
    path: str | None = None
    test_path: str | None = None
    labels: Any = None
    scaling: str = "none"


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
