_target_: mltoolkit.VarianceSelector
_title_: Variance
