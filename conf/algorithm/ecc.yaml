_target_: mltoolkit.EnsembleOfChains
n_chains: 50
subsample: 0.5
