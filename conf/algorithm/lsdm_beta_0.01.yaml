_target_: mltoolkit.LSDM
betas: [0.01]
