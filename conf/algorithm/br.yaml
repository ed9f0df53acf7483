_target_: mltoolkit.BinaryRelevance
