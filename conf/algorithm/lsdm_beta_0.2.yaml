_target_: mltoolkit.LSDM
_title_: LSDM (β=0.2)
betas: [0.2]
_tuning_:
  grid:
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
