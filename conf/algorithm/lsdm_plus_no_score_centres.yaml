defaults:
  - lsdm_plus
  - _self_

score_centres: false
