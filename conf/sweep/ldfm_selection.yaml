# @package _global_
# The LDFM paper's Fig. 3 to 6: tuned selectors after PCA, and also without it.
hydra:
  sweeper:
    params:
      dataset: scene,emotions,reference,computers
      algorithm: ldfm,glocal,mcls,mssl,variance,random,ldfm_shuffled
      protocol: tuned_curve
      protocol.pca: 0.95,null
