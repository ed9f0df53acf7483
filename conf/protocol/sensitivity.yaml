defaults:
  - selection
  - _self_

_target_: mltoolkit.evaluation.selection.Sensitivity
grid: ${oc.select:algorithm._tuning_.grid,{}}
budget: ${oc.select:algorithm._tuning_.budget,null}
metrics: [average_precision, macro_auc, hamming_loss, coverage, one_error, ranking_loss, micro_f1]
_for_classifiers_:  # the class that takes the place of the selectors'
  Sensitivity: mltoolkit.evaluation.sensitivity.ClassifierSensitivity
