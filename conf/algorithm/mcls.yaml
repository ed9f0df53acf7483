_target_: mltoolkit.MCLS
