"""The steps, under the module name that programs written for 0.1 import."""

from mltoolkit.evaluation.steps import MEANINGS, check_variations, validation_part, with_missing, with_pca

__all__ = ["MEANINGS", "check_variations", "validation_part", "with_missing", "with_pca"]
