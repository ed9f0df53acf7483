_target_: mltoolkit.Calibrated
estimator:
  _target_: mltoolkit.LSDM
threshold: half  # or f1, cardinality
at_least_one: false
