_target_: mltoolkit.evaluation.splits.KFold
folds: 10
