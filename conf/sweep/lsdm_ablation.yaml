# @package _global_
# LSDM with one part changed at a time.
hydra:
  sweeper:
    params:
      dataset: cal500,emotions,genbase,medical,langlog,enron,image,scene,yeast,slashdot
      algorithm: lsdm,lsdm_distances,lsdm_weights,lsdm_summed,lsdm_unsquared,lsdm_beta_0.01,lsdm_beta_0.05,lsdm_beta_0.1,lsdm_beta_0.2
