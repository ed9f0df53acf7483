# @package _global_
# The LDFM paper's Fig. 7. With the top 20, as the top 100 are all that PCA leaves of two sets.
hydra:
  sweeper:
    params:
      dataset: scene,emotions,reference,computers
      algorithm: ldfm
      algorithm.max_iter: 100  # for the convergence curves
      protocol: sensitivity
      protocol.pca: 0.95,null
      protocol.n_features: 20
