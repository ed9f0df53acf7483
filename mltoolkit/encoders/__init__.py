"""Raw text as features."""

from mltoolkit.encoders.tfidf import TfIdf

__all__ = ["TfIdf"]
