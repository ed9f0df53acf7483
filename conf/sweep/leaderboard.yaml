# @package _global_
# Every classifier on every set of under 5,000 rows, tuned on at most ten points. algorithm=NAME adds yours.
seed: 4  # folds that played no part in any method's design
hydra:
  sweeper:
    params:
      dataset: flags,emotions,birds,genbase,medical,plant_pseaac,image,scene,yeast,langlog,enron,slashdot,cal500
      algorithm: lsdm_plus,kernel_ridge,camel,lsdm,lsdm_alternative,lift,llsf,mlsf,br,cc,ecc,rakel,mlknn,forests,extra_trees_sqrt,auto
      split: kfold
      split.folds: 5
      protocol: tuning
      protocol.budget: 10
      protocol.inner_split: "{_target_:mltoolkit.evaluation.splits.HoldOut,repeats:1,train_share:0.75}"
