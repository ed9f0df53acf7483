_target_: mltoolkit.IterativeStratification
folds: 10
