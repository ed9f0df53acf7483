_target_: mltoolkit.evaluation.splits.HoldOut
repeats: 10
train_share: 0.5
