_target_: mltoolkit.SCLS
_title_: SCLS
_tuning_:
  grid:
    n_bins: [2, 3, 5, 10]
