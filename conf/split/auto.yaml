# Ten-fold below 5,000 rows, else ten half splits. A test file is the split, and selectors get a set's own.
_target_: mltoolkit.evaluation.splits.Auto
folds: null  # a number asks for that many folds, at any size
repeats: null  # of the half splits (10), or of the folds (1)
