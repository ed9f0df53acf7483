_target_: mltoolkit.evaluation.splits.Files
