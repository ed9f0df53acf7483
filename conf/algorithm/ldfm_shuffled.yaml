_target_: mltoolkit.ShuffledLabels
_title_: LDFM (shuffled labels)
selector:
  _target_: mltoolkit.LDFM
_tuning_:  # the grid of ldfm, which it is the control for
  grid:
    selector__lam: ${lambda_grid.lams}
    selector__max_iter: ${lambda_grid.iterations}
