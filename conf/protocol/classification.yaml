_target_: mltoolkit.evaluation.protocol.Classification
record: []  # fitted attributes to store besides the estimator's own diagnostics
