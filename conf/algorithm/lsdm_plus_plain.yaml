defaults:
  - lsdm_plus
  - _self_

geometry: plain
