# @package _global_
# The LSDM paper's Table 4.
hydra:
  sweeper:
    params:
      dataset: corel5k,rcv1s1,rcv1s2,bibtex,corel16k1,corel16k2,eurlex_sm,eurlex_dc,tmc2007,mediamill
      algorithm: lsdm,lift,br,mlknn,cc,ecc
