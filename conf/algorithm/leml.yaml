_target_: mltoolkit.LEML
_title_: LEML
_tuning_:
  grid:
    rank: [0.4, 1.0]
    lam: [0.1, 0.3, 1.0, 3.0, 10.0]
    fit_intercept: [false, true]
