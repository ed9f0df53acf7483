# @package _global_
# The LSDM paper's Table 3 with its own learner, on the folds of lsdm_regular. The cheapest sets come first.
hydra:
  sweeper:
    params:
      dataset: emotions,genbase,medical,image,cal500,scene,langlog,enron,yeast,slashdot
      algorithm: lsdm,lift,br,cc
      learner: libsvm
