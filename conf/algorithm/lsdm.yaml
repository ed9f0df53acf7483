_target_: mltoolkit.LSDM
_title_: LSDM
betas: ${beta_grid.betas}
_tuning_:  # β is chosen per label, by sLDA
  grid:
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
