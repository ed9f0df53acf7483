_target_: mltoolkit.evaluation.protocol.Classification
record: [betas_, separability_, n_centres_]
