defaults:
  - selection
  - _self_

missing: 0.2
meaning: hide_positives  # or read_as_positive
metrics: [average_precision, macro_auc, hamming_loss, coverage, one_error, ranking_loss, micro_f1]
_for_classifiers_:  # the class that takes the place of the selectors'
  Selection: mltoolkit.evaluation.protocol.Classification
