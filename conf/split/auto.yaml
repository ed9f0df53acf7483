# Ten-fold below 5,000 rows, else ten half splits. Selectors get the files' own split, if there is one.
_target_: mltoolkit.evaluation.splits.Auto
folds: 10
repeats: null  # of the half splits; null: 10. To repeat folds, use split=kfold
