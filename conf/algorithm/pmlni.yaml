_target_: mltoolkit.PMLNI
_title_: PML-NI
_tuning_:  # only a β above γ = 0.5 lets it model false labels
  grid:
    lam: [0.1, 1.0, 10.0, 100.0]
    beta: [0.5, 2.0, 8.0]
