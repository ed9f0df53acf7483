_target_: mltoolkit.LDFMPlus
lam: 0.5
