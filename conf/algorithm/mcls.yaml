_target_: mltoolkit.MCLS
_title_: MCLS
_tuning_:
  grid:
    k: [3, 5, 7, 10, 15]
