# @package _global_
# Every selector, tuned on at most ten points and judged by ML-kNN on its top 1 to 50 features.
# algorithm=NAME adds yours. PPT is undefined on cal500, so that set is left out.
seed: 4  # folds that played no part in any method's design
hydra:
  sweeper:
    params:
      dataset: flags,emotions,birds,genbase,medical,plant_pseaac,image,scene,yeast,langlog,enron,slashdot
      algorithm: ldfm_plus,ldfm,glocal,mcls,mssl,mdfs,grro,rfs,pmu,scls,ppt,variance,random
      split: kfold
      split.folds: 3
      protocol: tuned_curve
      protocol.budget: 10
      protocol.max_features: 50
