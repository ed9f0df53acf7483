_target_: mltoolkit.BinaryRelevance
_title_: Random forests
estimator:  # one for each label
  _target_: sklearn.ensemble.RandomForestClassifier
  n_estimators: 100
_tuning_:
  grid:
    estimator__min_samples_leaf: [1, 3, 10]
