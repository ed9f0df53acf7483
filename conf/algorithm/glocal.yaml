_target_: mltoolkit.GLOCAL
_title_: GLOCAL
_tuning_:
  budget: 15  # a seeded sample of the 750 settings; null tries them all
  grid:
    lam3: [0.0001, 0.001, 0.01, 0.1, 1.0]
    lam4: [0.0001, 0.001, 0.01, 0.1, 1.0]
    n_groups: [4, 8, 16, 32, 64]
    rank: [5, 10, 15, 20, 25, 30]
