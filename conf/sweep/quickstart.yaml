# @package _global_
# Needs no download.
hydra:
  sweeper:
    params:
      dataset: digits
      algorithm: lsdm,lift,br,ldfm
