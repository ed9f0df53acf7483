_target_: mltoolkit.ClassifierChain
_title_: CC
_tuning_:
  grid:
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
