# @package _global_
# Each training row keeps one of its labels.
hydra:
  sweeper:
    params:
      dataset: image,scene,yeast
      algorithm: lsdm_plus_positive,lsdm_plus,br
      split.folds: 5
      protocol: tuning
      protocol.single_positive: true
      protocol.inner_split: "{_target_:mltoolkit.evaluation.splits.HoldOut,repeats:1,train_share:0.75}"
