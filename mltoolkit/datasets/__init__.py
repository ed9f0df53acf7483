"""Multi-label data sets, from the catalogue or from your own files."""

from mltoolkit.datasets._dataset import Dataset
from mltoolkit.datasets._load import load
from mltoolkit.datasets.catalogue.benchmarks import CATALOGUE
from mltoolkit.datasets.catalogue.download import fetch

__all__ = ["CATALOGUE", "Dataset", "fetch", "load"]
