_target_: mltoolkit.RFS
_title_: RFS
_tuning_:
  grid:
    gamma: [0.001, 0.01, 0.1, 1.0, 10.0, 100.0, 1000.0]
