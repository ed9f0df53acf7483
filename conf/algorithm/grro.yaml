_target_: mltoolkit.GRRO
_title_: GRRO
_tuning_:  # the paper's
  grid:
    alpha: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]
    beta: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]
