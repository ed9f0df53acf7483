_target_: mltoolkit.MLkNN
k: 10
