# @package _global_
# Our classifier against the strong control and the LSDM paper's methods.
seed: 1  # not the seed on which the methods were designed
hydra:
  sweeper:
    params:
      dataset: cal500,emotions,genbase,medical,langlog,enron,image,scene,yeast,slashdot,birds,flags
      algorithm: lsdm_plus,kernel_ridge,lsdm,lift,br,mlknn,ecc
