_target_: mltoolkit.RAkEL
_title_: RAkEL
_tuning_:
  grid:
    soft_ranking: [false, true]
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
