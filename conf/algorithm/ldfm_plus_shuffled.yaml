_target_: mltoolkit.ShuffledLabels
_title_: LDFM+ (shuffled labels)
selector:
  _target_: mltoolkit.LDFMPlus
_tuning_:  # the grid of ldfm_plus, which it is the control for
  grid:
    selector__lam: [0.03, 0.1, 0.5, 2.0, 8.0]
