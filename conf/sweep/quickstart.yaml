# @package _global_
# The papers' methods, our best one, and a sweep of ML-kNN's k. It needs no download.
report: true
hydra:
  sweeper:
    params:
      dataset: digits
      algorithm: lsdm,lift,br,ldfm,lsdm_plus,mlknn
      algorithm.k: 5,10,20
      protocol.n_features: 32  # LDFM keeps half of the pixels
