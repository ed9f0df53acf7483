_target_: mltoolkit.IterativeStratification
folds: 10
repeats: 1
