_target_: mltoolkit.IterativeStratification
folds: 10
# split.repeats=5 repeats it. The key is left out, so that another _target_ need not take it.
