_target_: mltoolkit.MDFS
_title_: MDFS
_tuning_:  # the paper's
  grid:
    beta: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]
    gamma: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]
