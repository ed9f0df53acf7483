_target_: mltoolkit.evaluation.splits.KFold
folds: 10
repeats: 1
