_target_: mltoolkit.LSDM
betas: ${beta_grid.betas}
