# @package _global_
# LSDMPlus with one ingredient left out at a time.
seed: 2  # folds that played no part in the design
hydra:
  sweeper:
    params:
      dataset: cal500,emotions,genbase,medical,langlog,enron,image,scene,yeast,slashdot,birds,flags
      algorithm: lsdm_plus,lsdm_plus_one_view,lsdm_plus_no_correction,lsdm_plus_no_score_centres,lsdm_plus_plain
