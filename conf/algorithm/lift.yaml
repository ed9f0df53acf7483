_target_: mltoolkit.LIFT
beta: 0.1
