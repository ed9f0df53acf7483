defaults:
  - lsdm
  - _self_

features: distances
