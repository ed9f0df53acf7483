_target_: mltoolkit.evaluation.selection.Selection
classifier:
  _target_: mltoolkit.MLkNN  # with its default, k = 10
n_features: null  # null: the selector's own, 100 unless set
pca: null
