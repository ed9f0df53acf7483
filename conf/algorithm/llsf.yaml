_target_: mltoolkit.LLSF
_title_: LLSF
_tuning_:  # it spans the values that the authors ship; they search α and β from 2⁻¹⁰ to 2¹⁰
  grid:
    alpha: [0.03125, 1024.0]
    beta: [0.125, 1.0, 32.0]
    rho: [0.1, 1.0, 10.0]
