_target_: mltoolkit.LSDM
_title_: LSDM (β=0.01)
betas: [0.01]
_tuning_:
  grid:
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
