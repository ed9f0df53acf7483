_target_: mltoolkit.PPT
_title_: PPT
_tuning_:
  grid:
    n_bins: [2, 3, 5, 10]
    prune: [0, 2, 5]
