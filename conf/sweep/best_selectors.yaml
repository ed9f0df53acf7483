# @package _global_
# Our selector, at its defaults, against the tuned rivals and the controls.
seed: 1  # not the seed on which the methods were designed
hydra:
  sweeper:
    params:
      dataset: emotions,scene,reference,computers,yeast,image,enron
      algorithm: ldfm_plus,ldfm,glocal,mcls,mssl,variance,random,ldfm_plus_shuffled
      protocol: tuned_curve
      protocol.sizes: "[10,20,50]"
