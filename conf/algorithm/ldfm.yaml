_target_: mltoolkit.LDFM
_title_: LDFM
lam: 1.0
max_iter: 10
_tuning_:
  grid:
    lam: ${lambda_grid.lams}
    max_iter: ${lambda_grid.iterations}
