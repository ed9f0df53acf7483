# Any scikit-learn multi-label classifier works. This one has only predict_proba, so it scores p - 1/2.
_target_: sklearn.ensemble.ExtraTreesClassifier
_title_: Extra trees
n_estimators: 200
_tuning_:
  grid:
    max_features: [sqrt, 0.3]
    min_samples_leaf: [1, 3, 10]
