_target_: mltoolkit.MLSF
_title_: MLSF
_tuning_:  # ours, as the authors' is unknown
  grid:
    gamma: [0.01, 1.0]
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
