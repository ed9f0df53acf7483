_target_: mltoolkit.MLkNN
_title_: ML-kNN
k: 10
_tuning_:
  grid:
    k: [3, 5, 7, 10, 13, 16, 20, 25, 30, 40]
