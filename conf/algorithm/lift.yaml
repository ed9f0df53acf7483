_target_: mltoolkit.LIFT
_title_: LIFT
beta: 0.1
_tuning_:
  grid:
    beta: ${beta_grid.betas}
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
