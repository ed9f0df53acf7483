defaults:
  - lsdm
  - _self_

features: weights
