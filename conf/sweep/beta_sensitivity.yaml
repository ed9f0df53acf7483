# @package _global_
# LSDM and LIFT at each fixed β, beyond the paper's grid.
hydra:
  sweeper:
    params:
      dataset: emotions,medical,enron,image,scene,yeast
      algorithm: lsdm,lift
      algorithm.betas: "[0.01],[0.05],[0.1],[0.2],[0.4]"
      algorithm.beta: 0.01,0.05,0.1,0.2,0.4
