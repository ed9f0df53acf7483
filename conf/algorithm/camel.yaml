_target_: mltoolkit.CAMEL
_title_: CAMEL
_tuning_:  # the paper's
  grid:
    alpha: [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1.0]
    lam2: [0.001, 0.002, 0.01, 0.02, 0.1, 0.2, 1.0]
