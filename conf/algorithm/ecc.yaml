_target_: mltoolkit.EnsembleOfChains
_title_: ECC
n_chains: 50
subsample: 0.5
_tuning_:
  grid:
    C: [0.01, 0.1, 1.0, 10.0, 100.0]
