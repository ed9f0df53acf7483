_target_: mltoolkit.PMU
_title_: PMU
_tuning_:
  grid:
    n_bins: [2, 3, 5, 10]
