_target_: mltoolkit.RandomSelector
