defaults:
  - lsdm_plus
  - _self_

_title_: LSDM+ (no correction)
correction: false
