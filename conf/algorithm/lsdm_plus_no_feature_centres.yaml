defaults:
  - lsdm_plus
  - _self_

feature_centres: false
