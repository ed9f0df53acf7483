# @package _global_
# False labels among the training rows' true ones. A set that is not listed here keeps its own labels.
per_dataset: {emotions: 3, birds: 3, medical: 5, image: 2, yeast: 7}
protocol:
  candidates: ${oc.select:per_dataset.${hydra:runtime.choices.dataset},null}
hydra:
  sweeper:
    params:
      dataset: emotions,birds,medical,image,yeast
      algorithm: lsdm_plus_candidates,lsdm_plus,pmlni,br
      split.folds: 5
      protocol: tuning
      protocol.inner_split: "{_target_:mltoolkit.evaluation.splits.HoldOut,repeats:1,train_share:0.75}"
