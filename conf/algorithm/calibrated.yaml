_target_: mltoolkit.Calibrated
_title_: Calibrated
estimator:
  _target_: mltoolkit.LSDM
threshold: half  # or f1, cardinality
at_least_one: false
_tuning_:
  grid:
    estimator__C: [0.01, 0.1, 1.0, 10.0, 100.0]
