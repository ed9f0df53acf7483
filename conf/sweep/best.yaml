# @package _global_
# Our classifier against the strong control and the LSDM paper's methods.
seed: 2  # folds that played no part in the design
hydra:
  sweeper:
    params:
      dataset: cal500,emotions,genbase,medical,langlog,enron,image,scene,yeast,slashdot,birds,flags
      algorithm: lsdm_plus,kernel_ridge,lsdm,lift,br,mlknn,ecc
