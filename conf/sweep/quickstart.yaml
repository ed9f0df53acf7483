# @package _global_
# Needs no download.
report: true
hydra:
  sweeper:
    params:
      dataset: digits
      algorithm: lsdm,lift,br,ldfm
      protocol.n_features: 32  # LDFM keeps half of the pixels
