defaults:
  - selection
  - _self_

_target_: mltoolkit.evaluation.selection.FeatureCurve
max_features: 100
metrics: [average_precision, macro_auc, hamming_loss, coverage, one_error, ranking_loss, micro_f1]
