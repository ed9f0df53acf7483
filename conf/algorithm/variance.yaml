_target_: mltoolkit.VarianceSelector
