_target_: mltoolkit.AutoClassifier
_title_: Auto
metric: micro_f1
verbose: false  # a run shows its own progress; experiments.train turns this on
