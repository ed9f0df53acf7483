defaults:
  - lsdm_plus
  - _self_

correction: false
