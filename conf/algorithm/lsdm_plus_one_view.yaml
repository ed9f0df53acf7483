defaults:
  - lsdm_plus
  - _self_

second_view: false
