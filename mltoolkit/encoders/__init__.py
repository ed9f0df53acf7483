"""Raw text and pictures as features."""

from mltoolkit.encoders.pretrained import ImageEncoder, TextEncoder
from mltoolkit.encoders.tfidf import TfIdf

__all__ = ["ImageEncoder", "TextEncoder", "TfIdf"]
