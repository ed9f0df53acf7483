# @package _global_
# The reading of LSDM that recovers the paper's values, with one half split of the last four sets.
seed: 3  # splits that played no part in the search for it
hydra:
  sweeper:
    params:
      dataset: cal500,emotions,genbase,medical,langlog,enron,image,scene,yeast,slashdot,bibtex,corel5k,rcv1s1,rcv1s2
      algorithm: lsdm_alternative,lsdm,lift
      split.repeats: 1
