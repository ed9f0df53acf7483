defaults:
  - lsdm_plus
  - _self_

_title_: LSDM+ (one view)
second_view: false
