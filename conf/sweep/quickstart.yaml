# @package _global_
# Needs no download.
report: true
hydra:
  sweeper:
    params:
      dataset: digits
      algorithm: lsdm,lift,br,ldfm
