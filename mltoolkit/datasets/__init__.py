"""Multi-label data sets, from the catalogue or from your own files."""

from mltoolkit.datasets._catalogue import CATALOGUE
from mltoolkit.datasets._dataset import Dataset
from mltoolkit.datasets._download import fetch
from mltoolkit.datasets._load import load

__all__ = ["CATALOGUE", "Dataset", "fetch", "load"]
