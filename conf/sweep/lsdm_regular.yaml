# @package _global_
# The LSDM paper's Table 3.
hydra:
  sweeper:
    params:
      dataset: cal500,emotions,genbase,medical,langlog,enron,image,scene,yeast,slashdot
      algorithm: lsdm,lift,br,mlknn,cc,ecc
