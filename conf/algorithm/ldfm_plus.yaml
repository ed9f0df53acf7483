_target_: mltoolkit.LDFMPlus
_title_: LDFM+
lam: 0.5
_tuning_:
  grid:
    lam: [0.03, 0.1, 0.5, 2.0, 8.0]
