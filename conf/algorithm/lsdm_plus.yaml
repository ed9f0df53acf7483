_target_: mltoolkit.LSDMPlus
