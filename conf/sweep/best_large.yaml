# @package _global_
# `best` on one half split of the large sets. It shares results with lsdm_large.
hydra:
  sweeper:
    params:
      dataset: corel5k,rcv1s1,rcv1s2,bibtex,corel16k1,corel16k2,tmc2007
      algorithm: lsdm_plus,kernel_ridge,lsdm,lift,br,mlknn,ecc
      split.repeats: 1
