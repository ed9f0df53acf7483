# @package _global_
# Skipping unknown cells, against reading them as negative. docs/imperfect-labels.md says where the files come from.
metrics: [macro_auc, precision_at_1, precision_at_3, average_precision, micro_f1]
per_dataset:
  tox21: {folds: 3, metric: macro_auc}
  bibtex_xc: {unknown: 0.8, metric: precision_at_1}
split:
  folds: ${oc.select:per_dataset.${hydra:runtime.choices.dataset}.folds,null}
protocol:
  unknown: ${oc.select:per_dataset.${hydra:runtime.choices.dataset}.unknown,0.0}
  metrics: ["${oc.select:per_dataset.${hydra:runtime.choices.dataset}.metric,average_precision}"]
hydra:
  sweeper:
    params:
      dataset: tox21,bibtex_xc
      algorithm: lsdm_plus,br,leml
      protocol: tuning
      protocol.unknown_as: null,negative
      protocol.budget: 6
      protocol.inner_split: "{_target_:mltoolkit.evaluation.splits.HoldOut,repeats:1,train_share:0.75}"
