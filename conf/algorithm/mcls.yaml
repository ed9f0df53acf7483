_target_: mltoolkit.MCLS
_tuning_:
  grid:
    k: [3, 5, 7, 10, 15]
