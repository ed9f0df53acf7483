_target_: mltoolkit.BinaryRelevance
_title_: BR
_tuning_:
  grid:
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
