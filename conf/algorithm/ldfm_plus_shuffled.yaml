_target_: mltoolkit.ShuffledLabels
selector:
  _target_: mltoolkit.LDFMPlus
